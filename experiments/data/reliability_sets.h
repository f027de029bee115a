/* The four data sets of figure C.3. Each is split into halves at random. */
#ifndef LW_EXPERIMENTS_DATA_RELIABILITY_SETS_H
#define LW_EXPERIMENTS_DATA_RELIABILITY_SETS_H

#include "experiments/replicate.h"

typedef struct {
    const char *name, *title;
    bool has_classes;
    bool stands_in; /* its target is not the thesis's, so it judges no claim */
    int64_t half;   /* training rows in a split, and test rows */
    lw_array *inputs, *labels;
} lw_reliability_set;

enum { LW_SET_OF_DIGITS, LW_SET_OF_CANCER, LW_SET_OF_NOISY, LW_SET_OF_CLEAN, LW_RELIABILITY_SETS };

lw_status lw_rep_reliability_sets(lw_replicate *rep, lw_reliability_set sets[LW_RELIABILITY_SETS],
                                  lw_error *err);

#endif
