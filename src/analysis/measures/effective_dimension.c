/* The participation ratio: the square of the sum of the variances along the principal axes, over
 * the sum of their squares. Those sums are a trace and a Frobenius norm. */
#include <math.h>

#include "analysis/measures/measure.h"
#include "base/error.h"

static lw_status measure(const lw_trial_input *input, lw_pool *pool, double *values,
                         lw_error *err) {
    lw_matrix pairs = input->distances->pairs,
              products = lw_matrix_raw(pool, pairs.type, pairs.rows, pairs.rows);
    double *means = LW_NEW(pool, double, pairs.rows), trace = 0, squares = 0;
    if (pool->failed) return lw_fail_memory(err);
    lw_centred_products(pairs, products, means);
    for (int64_t i = 0; i < products.rows; i++) {
        trace += lw_matrix_get(products, i, i);
        for (int64_t j = 0; j <= i; j++)
            squares += (i == j ? 1 : 2) * pow(lw_matrix_get(products, i, j), 2);
    }
    *values = squares > 0 ? trace * trace / squares : 0;
    return LW_OK;
}

const lw_measure lw_measure_effective_dimension = {LW_NEEDS_DISTANCES | LW_NEEDS_EXACT,
                                                   .matrices = 1, .keys = {"effective_dimension"},
                                                   .of_trial = measure};
