/* The vector of the build at hand, for the sources in src/simd alone.
 *
 * The build defines LW_SIMD_SUFFIX, and LW_SIMD_DOUBLE where `real` is double. Arithmetic and
 * comparisons on `vec` are the compiler's vector extensions. */
#ifndef LW_SIMD_VECTOR_H
#define LW_SIMD_VECTOR_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#endif
#include <sleef.h>

#include "base/memory.h"

#define LW_JOIN_(a, b) a##b
#define LW_JOIN(a, b) LW_JOIN_(a, b)
#define LW_SIMD_TABLE(name) LW_JOIN(lw_##name##_, LW_SIMD_SUFFIX)

#define LW_INLINE static inline __attribute__((always_inline))
#define LW_UNROLL _Pragma("GCC unroll 32")

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define VECTOR_REGISTERS 32
#define SLEEF_FLOAT(name) Sleef_##name##f16_u10avx512f
#define SLEEF_DOUBLE(name) Sleef_##name##d8_u10avx512f
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define VECTOR_REGISTERS 16
#define SLEEF_FLOAT(name) Sleef_##name##f8_u10avx2
#define SLEEF_DOUBLE(name) Sleef_##name##d4_u10avx2
#else
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 16
#define SLEEF_FLOAT(name) Sleef_##name##f4_u10
#define SLEEF_DOUBLE(name) Sleef_##name##d2_u10
#endif

#ifdef LW_SIMD_DOUBLE
typedef double real;
typedef int64_t lane_bits;
#define REAL_EPSILON DBL_EPSILON
#define REAL_MIN DBL_MIN
#define REAL_TYPE LW_FLOAT64
#define SLEEF SLEEF_DOUBLE
#define LANES (VECTOR_BYTES / 8)
#else
typedef float real;
typedef int32_t lane_bits;
#define REAL_EPSILON FLT_EPSILON
#define REAL_MIN FLT_MIN
#define REAL_TYPE LW_FLOAT32
#define SLEEF SLEEF_FLOAT
#define LANES (VECTOR_BYTES / 4)
#endif

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_bits vec_mask __attribute__((vector_size(VECTOR_BYTES))); /* a comparison's result */
typedef real loose_vec __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real))));

/* Loads and stores need no alignment. */
LW_INLINE vec load(const real *from) {
    return *(const loose_vec *)from;
}

LW_INLINE void store(real *to, vec value) {
    *(loose_vec *)to = value;
}

/* For the last `count` elements of a row, at most LANES; the other lanes load as zero. */
LW_INLINE vec load_some(const real *from, int64_t count) {
    vec value = {0};
    memcpy(&value, from, count * sizeof(real));
    return value;
}

LW_INLINE void store_some(real *to, vec value, int64_t count) {
    memcpy(to, &value, count * sizeof(real));
}

/* A whole vector, or what is `left` of the row. */
LW_INLINE vec take(const real *from, int64_t left) {
    return left >= LANES ? load(from) : load_some(from, left);
}

LW_INLINE void put(real *to, vec value, int64_t left) {
    if (left >= LANES)
        store(to, value);
    else
        store_some(to, value, left);
}

LW_INLINE vec splat(real value) {
    return value - (vec){0};
}

LW_INLINE vec choose(vec_mask mask, vec chosen, vec otherwise) {
    return (vec)((mask & (vec_mask)chosen) | (~mask & (vec_mask)otherwise));
}

/* Bit i tells whether lane i of a comparison held. */
LW_INLINE uint32_t mask_bits(vec_mask mask) {
#if defined(__AVX512F__)
    return sizeof(real) == 4 ? _mm512_movepi32_mask((__m512i)mask)
                             : _mm512_movepi64_mask((__m512i)mask);
#elif defined(__AVX2__)
    return sizeof(real) == 4 ? _mm256_movemask_ps((__m256)mask) : _mm256_movemask_pd((__m256d)mask);
#else
    uint32_t bits = 0;
    LW_UNROLL for (int lane = 0; lane < LANES; lane++) bits |= (uint32_t)mask[lane] & 1U << lane;
    return bits;
#endif
}

LW_INLINE vec vec_abs(vec value) {
    return (vec)((vec_mask)value & ~(vec_mask)splat((real)-0.0));
}

LW_INLINE real vec_sum(vec value) {
    typedef real quarter __attribute__((vector_size(16)));
    union {
        vec whole;
        quarter parts[VECTOR_BYTES / 16];
    } split = {value};
    quarter sum = split.parts[0];
    LW_UNROLL for (int i = 1; i < VECTOR_BYTES / 16; i++) sum += split.parts[i];
#ifdef LW_SIMD_DOUBLE
    return sum[0] + sum[1];
#else
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
#endif
}

LW_INLINE vec vec_exp(vec value) {
    return SLEEF(exp)(value);
}

LW_INLINE vec vec_log(vec value) {
    return SLEEF(log)(value);
}

LW_INLINE vec vec_tanh(vec value) {
    return SLEEF(tanh)(value);
}

#endif
