#include "simd/sparse.h"

#include "simd/turn.h"

/* Eight sums at a time keep the multipliers busy. */
enum {
    SUMS = 8,
    SPAN = SUMS * LANES,
    PAD_VECTORS = LW_PAD / LANES,
    TURNED = LW_MAX(SPAN, LW_STRIP)
};
_Static_assert((int)TURNED <= LW_WIDEST_TURN, "the scratch must hold a turned block");

/* The same columns of all rows. `vectors` must be a constant. */
LW_INLINE void follow(int vectors, lw_plan a, lw_matrix b, lw_matrix c, int64_t column) {
    const float *from = (const float *)b.data + column;
    const lw_term *term = a.terms;
    vec sum[SUMS];
    LW_UNROLL for (int v = 0; v < vectors; v++) sum[v] = splat(0);
    for (const lw_sum *next = a.sums; next < a.sums + a.count; next++) {
        float *out = (float *)c.data + next->row * c.stride + column;
        __asm__("" : "+r"(out));
        LW_UNROLL for (int j = 0; j < vectors * LANES; j += LW_PAD) __builtin_prefetch(out + j, 1);
        vec_mask keeps = (vec_mask){0} + next->keeps;
        LW_UNROLL for (int v = 0; v < vectors; v++) sum[v] = (vec)((vec_mask)sum[v] & keeps);
        for (const lw_term *end = term + next->terms; term < end; term++) {
            const float *row = from + term->index * b.stride;
            __asm__("" : "+r"(row)); /* loads through one register are quicker than through two */
            vec value = splat(term->value);
            LW_UNROLL for (int v = 0; v < vectors; v++) sum[v] += value * load(row + v * LANES);
        }
        LW_UNROLL for (int v = 0; v < vectors; v++) {
            store(out + v * LANES, load(out + v * LANES) + sum[v]);
        }
    }
}

static void multiply(lw_plan a, lw_matrix b, lw_matrix c) {
    int64_t j = 0, columns = lw_round_up(c.columns, LW_PAD);
    for (; j + SPAN <= columns; j += SPAN) follow(SUMS, a, b, c, j);
#define REST(pads)                                                                                 \
    if ((pads)*LW_PAD < SPAN && columns - j == (pads)*LW_PAD)                                      \
    follow(LW_MIN(SUMS, (pads)*PAD_VECTORS), a, b, c, j)
    REST(1);
    REST(2);
    REST(3);
    REST(4);
    REST(5);
    REST(6);
    REST(7);
}

/* Turning a strip of `b` as it is needed is cheaper than keeping a transposed copy up to date. */
static void multiply_transposed(lw_plan a, lw_matrix b, lw_matrix c, float *scratch) {
    const float *from = b.data;
    int64_t i = 0;
    for (; i + LW_PAD <= b.rows; i += LW_PAD)
        for (int64_t j = 0; j < b.columns; j += TURN_COLUMNS) {
            LW_UNROLL for (int part = 0; part < LW_PAD; part += TURN_ROWS) {
                turn_block(from + (i + part) * b.stride + j, b.stride,
                           scratch + j * TURNED + i + part, TURNED);
            }
        }
    for (; i < lw_round_up(b.rows, LW_PAD); i++)
        for (int64_t j = 0; j < b.columns; j++)
            scratch[j * TURNED + i] = i < b.rows ? from[i * b.stride + j] : 0;
    multiply(a, lw_matrix_over(scratch, LW_FLOAT32, b.columns, TURNED), c);
}

static void add(const float *a, float scale, const float *b, int64_t count, float *out) {
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES) store(out + j, load(a + j) + scale * load(b + j));
    for (; j < count; j++) out[j] = a[j] + scale * b[j];
}

static void contrast(const float *a, const float *b, float scale, int64_t count, float *out) {
#pragma omp simd
    for (int64_t j = 0; j < count; j++) out[j] = scale * (a[j] - b[j]);
}

static void scale_by(float *a, const float *b, int64_t count) {
#pragma omp simd
    for (int64_t j = 0; j < count; j++) a[j] *= b[j];
}

static double dot(const float *a, const float *b, int64_t count) {
    vec even = {0}, odd = {0};
    int64_t j = 0;
    for (; j + 2 * LANES <= count; j += 2 * LANES) {
        even += load(a + j) * load(b + j);
        odd += load(a + j + LANES) * load(b + j + LANES);
    }
    double sum = vec_sum(even + odd);
    for (; j < count; j++) sum += (double)a[j] * b[j];
    return sum;
}

const lw_sparse_loops LW_SIMD_TABLE(sparse) = {
    TURNED, multiply, multiply_transposed, add, contrast, scale_by, dot};
