#include "simd/real/symmetric.h"

#include "simd/vector.h"

enum { TOGETHER = 4 };

LW_INLINE void some_rows(int count, lw_matrix block, const real *x_rows, const real *x_columns,
                         real *row_sums, real *column_sums) {
    const real *a = block.data;
    vec dots[TOGETHER], weights[TOGETHER];
    LW_UNROLL for (int i = 0; i < count; i++) dots[i] = splat(0), weights[i] = splat(x_rows[i]);
    int64_t j = 0;
    for (; j + LANES <= block.columns; j += LANES) {
        vec x = load(x_columns + j), sum = load(column_sums + j);
        LW_UNROLL for (int i = 0; i < count; i++) {
            vec entries = load(a + i * block.stride + j);
            dots[i] += entries * x;
            sum += entries * weights[i];
        }
        store(column_sums + j, sum);
    }
    LW_UNROLL for (int i = 0; i < count; i++) {
        row_sums[i] += vec_sum(dots[i]);
        for (int64_t k = j; k < block.columns; k++) {
            row_sums[i] += a[i * block.stride + k] * x_columns[k];
            column_sums[k] += a[i * block.stride + k] * x_rows[i];
        }
    }
}

static void both_ways(lw_matrix block, const void *x_rows, const void *x_columns, void *row_sums,
                      void *column_sums) {
    int64_t i = 0;
    for (; i + TOGETHER <= block.rows; i += TOGETHER)
        some_rows(TOGETHER, lw_matrix_rows(block, i, TOGETHER), (const real *)x_rows + i, x_columns,
                  (real *)row_sums + i, column_sums);
    for (; i < block.rows; i++)
        some_rows(1, lw_matrix_rows(block, i, 1), (const real *)x_rows + i, x_columns,
                  (real *)row_sums + i, column_sums);
}

const lw_symmetric_loops LW_SIMD_TABLE(symmetric) = {both_ways};
