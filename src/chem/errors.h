/* The errors of predictions, as members of a result. */
#ifndef LW_CHEM_ERRORS_H
#define LW_CHEM_ERRORS_H

#include "chem/io/columns.h"

/* Sets "molecules", and "mae" and "rmse" of one target. `predicted` has a row for every
 * molecule of the set. */
void lw_record_error(const lw_chem_data *data, lw_matrix predicted, lw_items items, int64_t target,
                     json_t *object);

/* Sets them in the result for the first target, and lists all in "targets", with their worst cases.
 */
lw_status lw_record_errors(lw_chem_data *data, lw_matrix predicted, lw_items items, lw_error *err);

#endif
