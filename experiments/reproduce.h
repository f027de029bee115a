/* Choosing experiments, running them and writing what they found. */
#ifndef LW_EXPERIMENTS_REPRODUCE_H
#define LW_EXPERIMENTS_REPRODUCE_H

#include "data/result.h"

extern const lw_setting lw_reproduce_table[];

/* There is at least one name: an experiment's, a chapter's number, "all" or "list". After "gather",
 * the others are files of measurements, or folders that earlier runs wrote. */
lw_status lw_reproduce(const char *const *names, int count, const lw_options *options,
                       lw_result **result, lw_error *err);

#endif
