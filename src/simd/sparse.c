#include "simd/sparse.h"

#include "simd/vector.h"

/* Eight sums at a time keep the multipliers busy; wider vectors fill a strip with fewer. */
enum { SUMS = LW_MIN(8, LW_STRIP / LANES), SPAN = SUMS * LANES, PAD_VECTORS = LW_PAD / LANES };

static int64_t list(const float *values, int64_t count, lw_entry *entries) {
    int64_t found = 0, j = 0;
    for (; j + 64 <= count; j += 64) {
        uint64_t bits = 0;
        LW_UNROLL for (int part = 0; part < 64; part += LANES) {
            bits |= (uint64_t)mask_bits(load(values + j + part) != 0) << part;
        }
        for (; bits; bits &= bits - 1) {
            int64_t at = j + __builtin_ctzll(bits);
            entries[found++] = (lw_entry){(int32_t)at, values[at]};
        }
    }
    for (; j < count; j++) {
        entries[found] = (lw_entry){(int32_t)j, values[j]};
        found += values[j] != 0;
    }
    return found;
}

/* Part of one row of the result. `vectors` and `adds` must be constants. */
LW_INLINE void combine(int vectors, bool adds, const lw_entry *entry, const lw_entry *end,
                       float scale, const float *b, int64_t stride, float *out) {
    vec sum[SUMS];
    LW_UNROLL for (int v = 0; v < vectors; v++) sum[v] = splat(0);
    for (; entry < end; entry++) {
        const float *row = b + entry->index * stride;
        vec value = splat(entry->value);
        LW_UNROLL for (int v = 0; v < vectors; v++) sum[v] += value * load(row + v * LANES);
    }
    LW_UNROLL for (int v = 0; v < vectors; v++) {
        store(out + v * LANES, adds ? load(out + v * LANES) + sum[v] : scale * sum[v]);
    }
}

/* Up to SPAN columns of row i. */
LW_INLINE void combine_span(bool adds, lw_sparse a, int64_t i, int64_t columns, float scale,
                            const float *b, int64_t stride, float *out) {
    const lw_entry *first = a.entries + a.starts[i], *end = a.entries + a.starts[i + 1];
    if (columns > SPAN - LW_PAD) {
        combine(SUMS, adds, first, end, scale, b, stride, out);
        return;
    }
    int64_t j = 0;
    if (columns > SPAN / 2 - LW_PAD) {
        combine(SUMS / 2, adds, first, end, scale, b, stride, out);
        j = SPAN / 2;
    }
    if (j < columns) combine(PAD_VECTORS, adds, first, end, scale, b + j, stride, out + j);
}

static void multiply(lw_sparse a, float scale, lw_matrix b, lw_matrix c) {
    for (int64_t j = 0; j < c.columns; j += SPAN)
        for (int64_t i = 0; i < a.rows; i++)
            combine_span(false, a, i, c.columns - j, scale, (const float *)b.data + j, b.stride,
                         (float *)c.data + i * c.stride + j);
}

static void accumulate(lw_sparse a, lw_matrix b, lw_matrix c) {
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < c.columns; j += SPAN)
            combine_span(true, a, i, c.columns - j, 1, (const float *)b.data + j, b.stride,
                         (float *)c.data + i * c.stride + j);
}

/* Eight rows by four columns, into rows of a strip. */
LW_INLINE void turn_block(const float *from, int64_t stride, float *to) {
#if defined(__AVX2__)
    __m256 rows[4];
    LW_UNROLL for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_loadu2_m128(from + (i + 4) * stride, from + i * stride);
    }
    __m256 a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpackhi_ps(rows[0], rows[1]);
    __m256 c = _mm256_unpacklo_ps(rows[2], rows[3]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    _mm256_storeu_ps(to, _mm256_shuffle_ps(a, c, 0x44));
    _mm256_storeu_ps(to + LW_STRIP, _mm256_shuffle_ps(a, c, 0xee));
    _mm256_storeu_ps(to + 2 * LW_STRIP, _mm256_shuffle_ps(b, d, 0x44));
    _mm256_storeu_ps(to + 3 * LW_STRIP, _mm256_shuffle_ps(b, d, 0xee));
#else
    LW_UNROLL for (int j = 0; j < 4; j++) {
        LW_UNROLL for (int i = 0; i < 8; i++) to[j * LW_STRIP + i] = from[i * stride + j];
    }
#endif
}

/* Turning a strip of `b` as it is needed is cheaper than keeping a transposed copy up to date. */
static void multiply_transposed(lw_sparse a, float scale, lw_matrix b, lw_matrix c,
                                float *scratch) {
    const float *from = b.data;
    int64_t i = 0;
    for (; i + LW_PAD <= b.rows; i += LW_PAD)
        for (int64_t j = 0; j < b.columns; j += 4) {
            turn_block(from + i * b.stride + j, b.stride, scratch + j * LW_STRIP + i);
            turn_block(from + (i + 8) * b.stride + j, b.stride, scratch + j * LW_STRIP + i + 8);
        }
    for (; i < lw_round_up(b.rows, LW_PAD); i++)
        for (int64_t j = 0; j < b.columns; j++)
            scratch[j * LW_STRIP + i] = i < b.rows ? from[i * b.stride + j] : 0;
    multiply(a, scale, lw_matrix_over(scratch, LW_FLOAT32, b.columns, LW_STRIP), c);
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
    list, multiply, multiply_transposed, accumulate, add, contrast, scale_by, dot};
