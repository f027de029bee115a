/* Choosing a kind's settings by the error of whole runs of training on rows that they did not see.
 */
#ifndef LW_MODEL_TRAIN_CROSS_VALIDATION_H
#define LW_MODEL_TRAIN_CROSS_VALIDATION_H

#include "data/partition.h"
#include "model/kind.h"

typedef struct {
    const lw_model *model;
    lw_training *training;
    lw_partition folds;
    int64_t used; /* the first so many hold enough rows; 0 if nothing can be held out */
} lw_cross_validation;

/* Splits the labelled rows of a run that is being prepared, and keeps related rows together. */
lw_status lw_cross_validation_plan(const lw_model *model, lw_training *training,
                                   lw_cross_validation *plan, lw_error *err);

/* Trains with the model's options and `pairs` on top of them (names and values, then NULL). `error`
 * is the mean square of what the outputs miss of the standardised targets or of the classes'
 * indicators; infinite if a run diverges. Advances the job by one for each run. */
lw_status lw_cross_validate(const lw_cross_validation *plan, const char *const *pairs,
                            double *error, lw_error *err);

#endif
