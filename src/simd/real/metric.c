#include "simd/real/metric.h"

#include "simd/vector.h"

/* Eight sums in flight hide the latency of an addition. */
#define VECTORS (LANES == LW_PANEL ? 1 : 2)
#define ROWS (8 / VECTORS)

static void column_means(lw_matrix rows, void *means) {
    real *to = means, share = (real)1 / (real)LW_MAX(rows.rows, 1);
    memset(to, 0, rows.columns * sizeof(real));
    for (int64_t i = 0; i < rows.rows; i++) {
        const real *row = lw_matrix_row(rows, i);
#pragma omp simd
        for (int64_t k = 0; k < rows.columns; k++) to[k] += share * row[k];
    }
}

static void centre_rows(lw_matrix rows, const void *centre, lw_matrix to, void *norms) {
    const real *middle = centre;
    for (int64_t i = 0; i < rows.rows; i++) {
        const real *row = lw_matrix_row(rows, i);
        real *out = lw_matrix_row(to, i), norm = 0;
#pragma omp simd reduction(+ : norm)
        for (int64_t k = 0; k < rows.columns; k++) {
            out[k] = row[k] - middle[k];
            norm += out[k] * out[k];
        }
        ((real *)norms)[i] += norm;
    }
}

static void pack(lw_matrix rows, const void *centre, void *panel) {
    const real *middle = centre;
    real *to = panel, sums[LW_PANEL] = {0};
    if (rows.rows < LW_PANEL) memset(to, 0, rows.columns * LW_PANEL * sizeof(real));
    for (int64_t i = 0; i < rows.rows; i++) {
        const real *row = lw_matrix_row(rows, i);
        for (int64_t k = 0; k < rows.columns; k++) to[k * LW_PANEL + i] = row[k] - middle[k];
    }
    /* In the order of the tile's own sums, so that equal rows cancel exactly. */
    for (int64_t k = 0; k < rows.columns; k++, to += LW_PANEL)
        for (int i = 0; i < LW_PANEL; i++) sums[i] += to[i];
    memcpy(to, sums, sizeof sums);
}

/* Compilers do not make the one instruction from a comparison and a choice. */
LW_INLINE vec larger(vec a, vec b) {
#if defined(__AVX512F__) && defined(LW_SIMD_DOUBLE)
    return _mm512_max_pd(a, b);
#elif defined(__AVX512F__)
    return _mm512_max_ps(a, b);
#elif defined(__AVX2__) && defined(LW_SIMD_DOUBLE)
    return _mm256_max_pd(a, b);
#elif defined(__AVX2__)
    return _mm256_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

LW_INLINE void record(bool summed, bool extend, vec value, real *to, int64_t count) {
    if (count <= 0) return;
    if (extend) {
        vec before = take(to, count);
        value = summed ? before + value : larger(before, value);
    }
    put(to, value, count);
}

/* |a - b| = 2 max(a, b) - a - b takes two instructions for each feature instead of three, and they
 * go to different units. */
LW_INLINE void tile(bool summed, const real *a, const real *b, int64_t depth,
                    vec found[ROWS][VECTORS]) {
    vec total[ROWS][VECTORS];
    LW_UNROLL for (int i = 0; i < ROWS; i++) {
        LW_UNROLL for (int j = 0; j < VECTORS; j++) total[i][j] = splat(0);
    }
#pragma GCC unroll 2
    for (int64_t k = 0; k < depth; k++, a += LW_PANEL, b += LW_PANEL) {
        LW_UNROLL for (int i = 0; i < ROWS; i++) {
            LW_UNROLL for (int j = 0; j < VECTORS; j++) {
                vec left = splat(a[i]), right = load(b + j * LANES);
                total[i][j] = summed ? total[i][j] + larger(left, right)
                                     : larger(total[i][j], vec_abs(left - right));
            }
        }
    }
    LW_UNROLL for (int i = 0; i < ROWS; i++) {
        LW_UNROLL for (int j = 0; j < VECTORS; j++) {
            vec sum = total[i][j];
            found[i][j] =
                summed ? larger((sum - a[i]) + (sum - load(b + j * LANES)), splat(0)) : sum;
        }
    }
}

LW_INLINE void panels(bool summed, const real *a, const real *b, int64_t depth, bool extend,
                      int64_t diagonal, lw_matrix out) {
    for (int64_t column = 0; column < out.columns; column += VECTORS * LANES) {
        for (int64_t row = 0; row < out.rows; row += ROWS) {
            vec found[ROWS][VECTORS];
            tile(summed, a + row, b + column, depth, found);
            for (int64_t i = 0; i < LW_MIN(ROWS, out.rows - row); i++) {
                real *to = (real *)out.data + (row + i) * out.stride + column;
                int64_t count = LW_MIN(out.columns, row + i + diagonal + 1) - column;
                LW_UNROLL for (int j = 0; j < VECTORS; j++)
                    record(summed, extend, found[i][j], to + j * LANES, count - j * LANES);
            }
        }
    }
}

static void manhattan(const void *a, const void *b, int64_t depth, bool extend, int64_t diagonal,
                      lw_matrix out) {
    panels(true, a, b, depth, extend, diagonal, out);
}

static void chebyshev(const void *a, const void *b, int64_t depth, bool extend, int64_t diagonal,
                      lw_matrix out) {
    panels(false, a, b, depth, extend, diagonal, out);
}

const lw_metric_loops LW_SIMD_TABLE(metric) = {column_means, centre_rows, pack, manhattan,
                                               chebyshev};
