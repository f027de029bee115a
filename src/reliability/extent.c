#include "reliability/extent.h"

#include <float.h>
#include <math.h>

lw_extent lw_extent_measure(lw_matrix x, lw_pool *pool) {
    int64_t count = x.columns;
    double *centres = LW_NEW(pool, double, count), *spreads = LW_NEW(pool, double, count);
    double *least = LW_NEW(pool, double, count), *most = LW_NEW(pool, double, count);
    if (pool->failed) return (lw_extent){0};
    double share = 1 / (double)x.rows, *ranges = most;
    for (int64_t j = 0; j < count; j++) least[j] = most[j] = lw_matrix_get(x, 0, j);
    for (int64_t i = 0; i < x.rows; i++) {
        const double *row = lw_matrix_row(x, i);
        for (int64_t j = 0; j < count; j++) {
            centres[j] += row[j] * share;
            least[j] = LW_MIN(least[j], row[j]);
            most[j] = LW_MAX(most[j], row[j]);
        }
    }
    for (int64_t j = 0; j < count; j++) {
        centres[j] = fmin(fmax(centres[j], least[j]), most[j]);
        ranges[j] = fmin(most[j] - least[j], DBL_MAX);
    }
    for (int64_t i = 0; i < x.rows; i++) {
        const double *row = lw_matrix_row(x, i);
        for (int64_t j = 0; j < count; j++) {
            double part = (row[j] - centres[j]) / LW_MAX(ranges[j], DBL_MIN);
            spreads[j] += part * part;
        }
    }
    for (int64_t j = 0; j < count; j++) spreads[j] = sqrt(spreads[j] * share) * ranges[j];
    return (lw_extent){centres, spreads, ranges};
}
