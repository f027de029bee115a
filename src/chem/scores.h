/* The errors of predictions. `predicted` has a row for every molecule of the set, and a column for
 * each target. */
#ifndef LW_CHEM_SCORES_H
#define LW_CHEM_SCORES_H

#include "chem/job.h"

typedef struct {
    int64_t molecules;
    double mae, rmse;
} lw_chem_score;

/* Of one target, on the listed molecules. */
lw_chem_score lw_chem_score_of(const lw_chem_data *data, lw_matrix predicted, lw_items items,
                               int64_t target);

/* Sets "molecules", "mae" and "rmse" in `object`. */
void lw_record_score(lw_chem_score score, json_t *object, bool *failed);

/* Sets them in the result for the first target, and lists all in "targets", with their worst cases.
 * "coverage" is null where `bars`, shaped as `predicted`, has no data. A lack of memory is left for
 * lw_chem_end to report. */
void lw_record_errors(lw_chem_data *data, lw_matrix predicted, lw_matrix bars, lw_items items);

#endif
