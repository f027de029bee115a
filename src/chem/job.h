/* What the jobs on molecules share: how they open and end, and the columns of their results. */
#ifndef LW_CHEM_JOB_H
#define LW_CHEM_JOB_H

#include "chem/io/columns.h"

/* Makes `data->result` of this kind, with the job's settings as they stand, and reads the targets
 * of `data->set`. Fails as lw_chem_data_prepare does. */
lw_status lw_chem_open(lw_chem_data *data, const char *kind, const lw_job *job,
                       const lw_target_settings *targets, bool needs_target, lw_error *err);

/* Replaces `data->set` by a view whose records have their charge and spin, by lw_states_read. */
lw_status lw_chem_read_states(lw_chem_data *data, const lw_state_settings *settings,
                              lw_names learned, int *convention, lw_error *err);

/* Ends the job, frees the data, and hands over the result unless something failed. */
lw_status lw_chem_end(lw_job *job, lw_chem_data *data, lw_status status, lw_result **result,
                      lw_error *err);

/* The rest leave a lack of memory for lw_chem_end to report. `texts` and `values` have a row for
 * every molecule of the set, and the listed molecules' go into the array. */

/* Sets "molecules", their number, and "names". */
void lw_chem_list_names(const lw_chem_data *data);

/* Adds a column of texts; with NULL for `texts`, the molecules' names. */
void lw_chem_add_texts(lw_chem_data *data, const char *name, const char *const *texts,
                       lw_items items);

/* Adds one column of `values` as `name` and `suffix`, with a '_' for as long as that is taken. */
void lw_chem_add_numbers(lw_chem_data *data, const char *name, const char *suffix, lw_matrix values,
                         int64_t column, lw_items items);

#endif
