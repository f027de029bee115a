#include "kernel/scaling.h"

#include <math.h>

#include "base/error.h"

enum { CHUNK = 512 };

/* So far out, every kernel is 0 already; farther, the squares would overflow float32. */
static const double FARTHEST = 1e15;

/* Welford's recurrence. Until the end, a factor holds the root of its sum of squares. */
static void measure_chunk(const lw_sample *sample, int64_t left, int64_t width,
                          const lw_scaling *scaling) {
    double values[CHUNK], *means = scaling->means + left, *roots = scaling->factors + left;
    for (int64_t i = 0; i < sample->count; i++) {
        double share = 1 / (double)(i + 1), weight = sqrt(1 - share);
        lw_cells_read(sample->cells, sample->rows[i], left,
                      lw_matrix_over(values, LW_FLOAT64, 1, width));
        for (int64_t j = 0; sample->standardize && j < width; j++)
            roots[j] = hypot(roots[j], (values[j] - means[j]) * weight);
        for (int64_t j = 0; j < width; j++) means[j] += (values[j] - means[j]) * share;
    }
}

lw_status lw_scaling_measure(const lw_sample *sample, double unit, lw_pool *pool,
                             lw_scaling *scaling, lw_error *err) {
    int64_t columns = sample->cells->array->columns;
    *scaling = (lw_scaling){LW_NEW(pool, double, columns), LW_NEW(pool, double, columns)};
    if (pool->failed) return lw_fail_memory(err);
    bool about_origin =
        sample->kernel == LW_KERNEL_LINEAR && !sample->centred && !sample->standardize;
    if (!about_origin) {
#pragma omp parallel for if (columns > CHUNK)
        for (int64_t left = 0; left < columns; left += CHUNK)
            measure_chunk(sample, left, LW_MIN(CHUNK, columns - left), scaling);
    }
    for (int64_t j = 0; j < columns; j++) {
        double scale = sample->standardize ? scaling->factors[j] / sqrt(sample->count) : unit;
        scaling->factors[j] = isfinite(1 / scale) ? 1 / scale : 0;
    }
    return LW_OK;
}

bool lw_scaling_apply(const lw_scaling *scaling, int64_t column, lw_matrix from, lw_matrix to) {
    double scaled[CHUNK], probe = 0;
    for (int64_t i = 0; i < from.rows; i++) {
        for (int64_t left = 0; left < from.columns; left += CHUNK) {
            int64_t width = LW_MIN(CHUNK, from.columns - left);
            const double *values = (const double *)lw_matrix_row(from, i) + left;
            const double *means = scaling->means + column + left,
                         *factors = scaling->factors + column + left;
#pragma omp simd reduction(+ : probe)
            for (int64_t j = 0; j < width; j++) {
                double value = (values[j] - means[j]) * factors[j];
                scaled[j] = LW_MAX(LW_MIN(value, FARTHEST), -FARTHEST);
                probe += values[j] * 0;
            }
            lw_matrix_copy(lw_matrix_block(to, i, left, 1, width),
                           lw_matrix_over(scaled, LW_FLOAT64, 1, width));
        }
    }
    return probe == 0;
}

bool lw_scaling_read(const lw_scaling *scaling, const lw_cells *cells, const int64_t *rows,
                     int64_t column, lw_matrix to) {
    bool finite = true;
#pragma omp parallel for reduction(&& : finite)
    for (int64_t i = 0; i < to.rows; i++) {
        for (int64_t left = 0; left < to.columns; left += CHUNK) {
            double values[CHUNK];
            lw_matrix raw = lw_matrix_over(values, LW_FLOAT64, 1, LW_MIN(CHUNK, to.columns - left));
            lw_cells_read(cells, rows[i], column + left, raw);
            finite = lw_scaling_apply(scaling, column + left, raw,
                                      lw_matrix_block(to, i, left, 1, raw.columns)) &&
                     finite;
        }
    }
    return finite;
}
