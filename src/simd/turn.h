/* Transposing a small block in registers, for the sources in src/simd alone. */
#ifndef LW_SIMD_TURN_H
#define LW_SIMD_TURN_H

#include "simd/vector.h"

#if defined(__AVX512F__)
enum { TURN_ROWS = 16, TURN_COLUMNS = 8 };
#else
enum { TURN_ROWS = 8, TURN_COLUMNS = 4 };
#endif

/* to(j, i) = from(i, j), for TURN_ROWS by TURN_COLUMNS floats. */
LW_INLINE void turn_block(const float *from, int64_t stride, float *to, int64_t to_stride) {
#if defined(__AVX512F__)
    __m512 rows[8], pairs[8];
    LW_UNROLL for (int i = 0; i < 8; i++) {
        rows[i] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from + i * stride)),
                                     _mm256_loadu_ps(from + (i + 8) * stride), 1);
    }
    LW_UNROLL for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm512_unpacklo_ps(rows[i], rows[i + 1]);
        pairs[i + 1] = _mm512_unpackhi_ps(rows[i], rows[i + 1]);
    }
    LW_UNROLL for (int i = 0; i < 4; i++) {
        int at = i / 2 * 4 + i % 2;
        rows[2 * i] = _mm512_shuffle_ps(pairs[at], pairs[at + 2], 0x44);
        rows[2 * i + 1] = _mm512_shuffle_ps(pairs[at], pairs[at + 2], 0xee);
    }
    const vec_mask low = {0, 1, 2, 3, 16, 17, 18, 19, 8, 9, 10, 11, 24, 25, 26, 27};
    LW_UNROLL for (int j = 0; j < 4; j++) {
        store(to + j * to_stride, _mm512_permutex2var_ps(rows[j], (__m512i)low, rows[j + 4]));
        store(to + (j + 4) * to_stride,
              _mm512_permutex2var_ps(rows[j], (__m512i)(low + 4), rows[j + 4]));
    }
#elif defined(__AVX2__)
    __m256 rows[4];
    LW_UNROLL for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_loadu2_m128(from + (i + 4) * stride, from + i * stride);
    }
    __m256 a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpackhi_ps(rows[0], rows[1]);
    __m256 c = _mm256_unpacklo_ps(rows[2], rows[3]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    _mm256_storeu_ps(to, _mm256_shuffle_ps(a, c, 0x44));
    _mm256_storeu_ps(to + to_stride, _mm256_shuffle_ps(a, c, 0xee));
    _mm256_storeu_ps(to + 2 * to_stride, _mm256_shuffle_ps(b, d, 0x44));
    _mm256_storeu_ps(to + 3 * to_stride, _mm256_shuffle_ps(b, d, 0xee));
#else
    LW_UNROLL for (int j = 0; j < 4; j++) {
        LW_UNROLL for (int i = 0; i < 8; i++) to[j * to_stride + i] = from[i * stride + j];
    }
#endif
}

#endif
