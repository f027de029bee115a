#include "model/noise.h"

#include "simd/draws.h"

lw_random lw_fill_normal(lw_matrix m, double deviation, lw_random random) {
    const lw_draw_loops *draws = lw_simd_draws();
    for (int64_t i = 0; i < m.rows; i++) {
        float *row = lw_matrix_row(m, i);
        draws->normal(&random, m.columns, row);
        for (int64_t j = 0; j < m.columns; j++) row[j] *= (float)deviation;
    }
    return random;
}

lw_random lw_fill_mask(lw_matrix m, float share, float kept, lw_random random) {
    const lw_draw_loops *draws = lw_simd_draws();
    for (int64_t i = 0; i < m.rows; i++) {
        float *row = lw_matrix_row(m, i);
        draws->uniform(&random, m.columns, row);
        for (int64_t j = 0; j < m.columns; j++) row[j] = row[j] < share ? 0 : kept;
    }
    return random;
}
