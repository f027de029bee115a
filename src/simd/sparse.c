#include "simd/sparse.h"

#include "simd/vector.h"

/* Eight sums at a time keep the multipliers busy; wider vectors fill a strip with fewer. */
enum { SUMS = LW_MIN(8, LW_STRIP / LANES), SPAN = SUMS * LANES, PAD_VECTORS = LW_PAD / LANES };

#if defined(__AVX2__)
/* For each subset of four entries, the lanes that bring its members to the front. */
#define ENTRY(k) 2 * (k), 2 * (k) + 1
static const int32_t FRONT[16][8] __attribute__((aligned(32))) = {
    {0},
    {ENTRY(0)},
    {ENTRY(1)},
    {ENTRY(0), ENTRY(1)},
    {ENTRY(2)},
    {ENTRY(0), ENTRY(2)},
    {ENTRY(1), ENTRY(2)},
    {ENTRY(0), ENTRY(1), ENTRY(2)},
    {ENTRY(3)},
    {ENTRY(0), ENTRY(3)},
    {ENTRY(1), ENTRY(3)},
    {ENTRY(0), ENTRY(1), ENTRY(3)},
    {ENTRY(2), ENTRY(3)},
    {ENTRY(0), ENTRY(2), ENTRY(3)},
    {ENTRY(1), ENTRY(2), ENTRY(3)},
    {ENTRY(0), ENTRY(1), ENTRY(2), ENTRY(3)},
};

/* Without a branch, since which units are on cannot be predicted. */
LW_INLINE lw_entry *keep_active(__m256 four, lw_entry *entry) {
    unsigned active =
        _mm256_movemask_pd((__m256d)_mm256_cmp_ps(four, _mm256_setzero_ps(), _CMP_NEQ_UQ));
    _mm256_storeu_ps((float *)entry,
                     _mm256_permutevar8x32_ps(four, *(const __m256i *)FRONT[active]));
    return entry + __builtin_popcount(active);
}
#endif

static void list(lw_matrix block, float scale, lw_sparse list) {
    lw_entry *entry = list.entries + list.starts[0];
    for (int64_t i = 0; i < block.rows; i++) {
        const float *values = (const float *)block.data + i * block.stride;
        int32_t j = 0;
#if defined(__AVX2__)
        __m256i indices = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
        for (; j + 8 <= block.columns; j += 8) {
            __m256 scaled = _mm256_loadu_ps(values + j) * scale;
            entry = keep_active(_mm256_unpacklo_ps((__m256)indices, scaled), entry);
            entry = keep_active(_mm256_unpackhi_ps((__m256)indices, scaled), entry);
            indices = _mm256_add_epi32(indices, _mm256_set1_epi32(8));
        }
#endif
        for (; j < block.columns; j++) {
            *entry = (lw_entry){j, scale * values[j]};
            entry += values[j] != 0;
        }
        list.starts[i + 1] = entry - list.entries;
    }
}

/* Part of one row of the result. `vectors` and `adds` must be constants. The sums start from zero,
 * so that a cache miss on `out` hides behind the loop. */
LW_INLINE void combine(int vectors, bool adds, const lw_entry *entry, const lw_entry *end,
                       const float *b, int64_t stride, float *out) {
    vec sum[SUMS];
    LW_UNROLL for (int v = 0; v < vectors; v++) sum[v] = splat(0);
    for (; entry < end; entry++) {
        const float *row = b + entry->index * stride;
        vec value = splat(entry->value);
        LW_UNROLL for (int v = 0; v < vectors; v++) sum[v] += value * load(row + v * LANES);
    }
    LW_UNROLL for (int v = 0; v < vectors; v++) {
        store(out + v * LANES, adds ? load(out + v * LANES) + sum[v] : sum[v]);
    }
}

/* The same columns of all rows. With `ahead`, the result is fetched that many rows early. */
LW_INLINE void combine_rows(int vectors, bool adds, int ahead, lw_sparse a, lw_matrix b,
                            lw_matrix c, int64_t column) {
    const float *from = (const float *)b.data + column;
    float *out = (float *)c.data + column;
    for (int64_t i = 0; i < a.rows; i++, out += c.stride) {
        if (ahead && i + ahead < a.rows && a.starts[i + ahead] < a.starts[i + ahead + 1]) {
            LW_UNROLL for (int j = 0; j < vectors * LANES; j += LW_PAD) {
                __builtin_prefetch(out + ahead * c.stride + j, 1);
            }
        }
        if (adds && a.starts[i] == a.starts[i + 1]) continue;
        combine(vectors, adds, a.entries + a.starts[i], a.entries + a.starts[i + 1], from, b.stride,
                out);
    }
}

LW_INLINE void combine_all(bool adds, int ahead, lw_sparse a, lw_matrix b, lw_matrix c) {
    int64_t j = 0, columns = lw_round_up(c.columns, LW_PAD);
    for (; j + SPAN <= columns; j += SPAN) combine_rows(SUMS, adds, ahead, a, b, c, j);
    if (columns - j == 3 * LW_PAD)
        combine_rows(LW_MIN(SUMS, 3 * PAD_VECTORS), adds, ahead, a, b, c, j);
    if (columns - j == 2 * LW_PAD) combine_rows(2 * PAD_VECTORS, adds, ahead, a, b, c, j);
    if (columns - j == LW_PAD) combine_rows(PAD_VECTORS, adds, ahead, a, b, c, j);
}

static void multiply(lw_sparse a, lw_matrix b, bool adds, lw_matrix c) {
    if (adds)
        combine_all(true, 0, a, b, c);
    else
        combine_all(false, 0, a, b, c);
}

static void accumulate(lw_sparse a, lw_matrix b, lw_matrix c) {
    combine_all(true, 4, a, b, c);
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
static void multiply_transposed(lw_sparse a, lw_matrix b, bool adds, lw_matrix c, float *scratch) {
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
    lw_matrix turned = lw_matrix_over(scratch, LW_FLOAT32, b.columns, LW_STRIP);
    if (adds)
        combine_all(true, 0, a, turned, c);
    else
        combine_all(false, 0, a, turned, c);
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
