/* The jobs of `layerwise data`. */
#ifndef LW_EXPERIMENTS_DATA_FETCH_H
#define LW_EXPERIMENTS_DATA_FETCH_H

#include "data/result.h"

extern const lw_setting lw_fetch_table[], lw_data_list_table[];

/* Puts the named sets, or "all", in the folder of data sets. A file appears whole and checked or
 * not at all, and one that is there already is checked and never replaced. */
lw_status lw_data_fetch(const char *const *names, int count, const lw_options *options,
                        lw_result **result, lw_error *err);

/* The sets, and whether the folder has them. */
lw_status lw_data_list(const lw_options *options, lw_result **result, lw_error *err);

#endif
