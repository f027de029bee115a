/* The held-out error of a linear probe: ridge regression, at the penalty that does best. */
#include "analysis/measures/measure.h"
#include "base/error.h"
#include "kernel/ridge/held_out.h"

static lw_status measure(const lw_trial_input *input, lw_pool *pool, double *values,
                         lw_error *err) {
    const lw_targets *targets = &input->subsample->targets;
    lw_matrix predicted = lw_matrix_new(pool, LW_FLOAT64, targets->y.rows, targets->y.columns);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_held_out_linear(input->distances->pairs, targets->y, &input->subsample->groups,
                                    input->method->job, predicted, NULL, err));
    lw_targets_subtract(targets, predicted);
    *values = lw_targets_error(targets, predicted, NULL);
    return LW_OK;
}

const lw_measure lw_measure_ridge = {LW_NEEDS_DISTANCES | LW_NEEDS_EXACT, .matrices = 2,
                                     .keys = {"ridge_error"}, .of_trial = measure};
