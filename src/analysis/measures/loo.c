/* The leave-one-out estimate of the dimension (Braun, Buhmann and Müller 2008), and its error. */
#include "analysis/measures/measure.h"
#include "analysis/measures/regression.h"
#include "base/error.h"

static lw_status measure(const lw_trial_input *input, lw_pool *pool, double *values,
                         lw_error *err) {
    lw_basis_fit best;
    (void)pool;
    LW_TRY(lw_basis_search(lw_basis_of(input->spectrum, input->method->components),
                           input->subsample->y, &input->subsample->groups, &best, err));
    values[0] = best.error;
    values[1] = (double)best.dimension;
    return LW_OK;
}

const lw_measure lw_measure_loo = {LW_NEEDS_SPECTRUM | LW_NEEDS_VECTORS, .matrices = 4,
                                   .keys = {"loo_error", "loo_dimension"}, .of_trial = measure};
