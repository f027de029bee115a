#include "chem/descriptors/thermometer.h"

#include <math.h>

#include "base/error.h"
#include "data/statistics.h"
#include "simd/squash.h"

#define LONGEST 1e7

bool lw_thermometer_measure(lw_thermometer *code) {
    double length = 0;
    for (int64_t k = 0; k < code->levels.columns; k++) {
        double count = lw_matrix_get(code->levels, 1, k);
        if (!(count >= 0 && count == floor(count)) || !isfinite(lw_matrix_get(code->levels, 0, k)))
            return false;
        length += count;
    }
    if (length > LONGEST) return false;
    code->length = (int64_t)length;
    return true;
}

lw_status lw_thermometer_fit(lw_matrix values, double step, int margin, lw_pool *pool,
                             lw_thermometer *code, lw_error *err) {
    *code = (lw_thermometer){step, .length = values.columns};
    if (step == 0) return LW_OK;
    code->levels = lw_matrix_new(pool, LW_FLOAT64, 2, values.columns);
    lw_statistics range = lw_statistics_of(values, pool);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < values.columns; k++) {
        double first = floor(range.least[k] / step) - margin,
               last = ceil(range.most[k] / step) + margin;
        lw_matrix_set(code->levels, 0, k, first);
        if (range.most[k] > range.least[k] || margin > 0)
            lw_matrix_set(code->levels, 1, k, last - first + 1);
    }
    if (!lw_thermometer_measure(code))
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "a granularity of %g makes more than %.0f units; raise it", step, LONGEST);
    return code->length ? LW_OK
                        : lw_fail(err, LW_ERR_DATA, "all molecules have the same descriptor");
}

void lw_thermometer_encode(const lw_thermometer *code, const double *values, float *out) {
    if (code->step > 0)
        lw_simd_squash()->thermometer(values, 1 / code->step, lw_matrix_row(code->levels, 0),
                                      lw_matrix_row(code->levels, 1), code->levels.columns, out,
                                      code->length);
    else
        for (int64_t k = 0; k < code->length; k++) out[k] = (float)values[k];
}

void lw_thermometer_encode_rows(const lw_thermometer *code, lw_matrix values, float *out) {
#pragma omp parallel for if (values.rows > 64)
    for (int64_t i = 0; i < values.rows; i++)
        lw_thermometer_encode(code, lw_matrix_row(values, i), out + i * code->length);
}

/* Each level that the value has passed adds 2 to the sum, and between levels the sum rises evenly
 * to within 1e-4 of a step. */
void lw_thermometer_decode(const lw_thermometer *code, const double *coded, double *values) {
    for (int64_t k = 0; k < code->levels.columns; k++) {
        double first = lw_matrix_get(code->levels, 0, k), count = lw_matrix_get(code->levels, 1, k);
        double sum = 0;
        for (int64_t level = 0; level < (int64_t)count; level++) sum += *coded++;
        values[k] = code->step * (first + (sum + count - 1) / 2);
    }
}
