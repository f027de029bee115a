/* The small clothing data set of A. Grigorev and contributors, as grey pictures. */
#ifndef LW_EXPERIMENTS_DATA_PHOTOGRAPHS_H
#define LW_EXPERIMENTS_DATA_PHOTOGRAPHS_H

#include "experiments/replicate.h"

enum { LW_PHOTOGRAPH_SIDE = 64 };

/* The central squares of at most `count` JPEG files, evenly spread over clothing.tar.gz, as 8-bit
 * pictures of 64 × 64. They go to `train` and `test` in turn. */
lw_status lw_rep_photographs(lw_replicate *rep, int64_t count, lw_array **train, lw_array **test,
                             lw_error *err);

#endif
