#include "simd/draws.h"

#include "base/philox.h"
#include "simd/vector.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

/* Each word of Philox's state lies in the low half of a lane, where the widening product wants it.
 * The high halves hold leftovers. */
typedef uint64_t wide __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));

enum {
    WIDE_LANES = LANES / 2,
    COUNTERS = LW_DRAW_BLOCK / 4,
    GROUPS = COUNTERS / WIDE_LANES,
    BLOCK_VECTORS = LW_DRAW_BLOCK / LANES,
};

LW_INLINE wide low_product(wide value, uint32_t factor) {
#if defined(__AVX512F__)
    return (wide)_mm512_mul_epu32((__m512i)value, _mm512_set1_epi64(factor));
#elif defined(__AVX2__)
    return (wide)_mm256_mul_epu32((__m256i)value, _mm256_set1_epi64x(factor));
#elif defined(__SSE2__)
    return (wide)_mm_mul_epu32((__m128i)value, _mm_set1_epi64x(factor));
#else
    return (value & UINT32_MAX) * factor;
#endif
}

LW_INLINE vec to_uniform(wide low, wide high) {
    words bits = (words)((low & UINT32_MAX) | high << 32);
    return (vec)(bits >> 9 | 0x3f800000) - (1 - 0x1p-24F);
}

/* lw_philox on COUNTERS positions at once. The first half of the block has the words
 * 0 and 1 of each position, and the second half the words 2 and 3. */
static void uniform_block(lw_random *random, vec out[BLOCK_VECTORS]) {
    wide a[GROUPS], b[GROUPS], c[GROUPS], d[GROUPS], lanes;
    LW_UNROLL for (int lane = 0; lane < WIDE_LANES; lane++) lanes[lane] = lane;
    LW_UNROLL for (int g = 0; g < GROUPS; g++) {
        a[g] = lanes + (random->position + (uint64_t)g * WIDE_LANES);
        b[g] = a[g] >> 32;
        c[g] = (wide){0} + random->stream;
        d[g] = c[g] >> 32;
    }
    wide key0 = (wide){0} + random->seed, key1 = key0 >> 32;
    LW_UNROLL for (int round = 0; round < LW_DRAW_ROUNDS; round++) {
        LW_UNROLL for (int g = 0; g < GROUPS; g++) {
            wide first = low_product(a[g], LW_PHILOX_FACTOR_0);
            wide second = low_product(c[g], LW_PHILOX_FACTOR_1);
            a[g] = second >> 32 ^ (b[g] ^ key0);
            c[g] = first >> 32 ^ (d[g] ^ key1);
            b[g] = second;
            d[g] = first;
        }
        key0 += LW_PHILOX_KEY_STEP_0;
        key1 += LW_PHILOX_KEY_STEP_1;
    }
    LW_UNROLL for (int g = 0; g < GROUPS; g++) {
        out[g] = to_uniform(a[g], b[g]);
        out[GROUPS + g] = to_uniform(c[g], d[g]);
    }
    random->position += COUNTERS;
}

LW_INLINE vec one_where(vec_mask mask) {
    return (vec)(mask & (vec_mask)splat(1));
}

/* exp(-|x|), kept clear of the subnormal numbers. On this one range it needs no special cases, so
 * it is written out: a call of SLEEF's would spill the loop's registers. With x = -n log 2 - r it
 * is 2^-n exp(r), by Taylor's series for |r| < 0.35. */
LW_INLINE vec decay(vec x) {
    const float whole = 0x1.8p23F; /* adding it rounds to an integer, left in the low bits */
    vec size = vec_abs(x);
    size = choose(size > 60, splat(60), size);
    vec shifted = whole - size * (float)M_LOG2E, n = whole - shifted;
    vec r = n * 0.693359375F - size - n * 2.12194440e-4F; /* log 2, in two parts */
    vec square = r * r; /* Estrin's scheme, since the loops wait on this chain */
    vec high = 1 / 24.F + r * (1 / 120.F) + square * (1 / 720.F);
    vec series = 1 + r + square * (1 / 2.F + r * (1 / 6.F) + square * high);
    return (vec)((words)series + ((words)shifted << 23));
}

LW_INLINE vec logistic_from(vec x, vec decayed) {
    return choose(x < 0, decayed, splat(1)) / (1 + decayed);
}

LW_INLINE vec logistic(vec x) {
    return logistic_from(x, decay(x));
}

static void uniform(lw_random *random, int64_t count, float *out) {
    for (int64_t j = 0; j < count; j += LW_DRAW_BLOCK) {
        vec block[BLOCK_VECTORS];
        uniform_block(random, block);
        memcpy(out + j, block, LW_MIN(LW_DRAW_BLOCK, count - j) * sizeof(float));
    }
}

/* Box and Muller's pairs. */
static void normal(lw_random *random, int64_t count, float *out) {
    for (int64_t j = 0; j < count; j += LW_DRAW_BLOCK) {
        vec block[BLOCK_VECTORS];
        uniform_block(random, block);
        for (int g = 0; g < GROUPS; g++) {
            vec radius = -2 * vec_log(block[g]);
            vec angle = (block[GROUPS + g] - 0.5F) * (float)(2 * M_PI);
            LW_UNROLL for (int lane = 0; lane < LANES; lane++) radius[lane] = sqrtf(radius[lane]);
            block[g] = radius * SLEEF(cos)(angle);
            block[GROUPS + g] = radius * SLEEF(sin)(angle);
        }
        memcpy(out + j, block, LW_MIN(LW_DRAW_BLOCK, count - j) * sizeof(float));
    }
}

static void bernoulli(lw_random *random, const float *chance, int64_t count, float *out) {
    for (int64_t j = 0; j < count;) {
        vec block[BLOCK_VECTORS];
        uniform_block(random, block);
        for (int v = 0; v < BLOCK_VECTORS && j < count; v++, j += LANES)
            put(out + j, one_where(block[v] < take(chance + j, count - j)), count - j);
    }
}

static void sigmoid(const float *field, int64_t count, float *out) {
    for (int64_t j = 0; j < count; j += LANES)
        put(out + j, logistic(take(field + j, count - j)), count - j);
}

static void sigmoid_sample(lw_random *random, const float *field, int64_t count, float *chance,
                           float *state) {
    for (int64_t j = 0; j < count;) {
        vec block[BLOCK_VECTORS];
        uniform_block(random, block);
        if (chance && count - j >= LW_DRAW_BLOCK) { /* whole vectors, whose latencies overlap */
            vec small[BLOCK_VECTORS];
            LW_UNROLL for (int v = 0; v < BLOCK_VECTORS; v++) {
                small[v] = decay(load(field + j + v * LANES));
            }
            LW_UNROLL for (int v = 0; v < BLOCK_VECTORS; v++, j += LANES) {
                vec p = logistic_from(load(field + j), small[v]);
                store(chance + j, p);
                store(state + j, one_where(block[v] < p));
            }
            continue;
        }
        for (int v = 0; v < BLOCK_VECTORS && j < count; v++, j += LANES) {
            vec p = logistic(take(field + j, count - j));
            if (chance) put(chance + j, p, count - j);
            put(state + j, one_where(block[v] < p), count - j);
        }
    }
}

/* softplus(x) = max(x, 0) + log(1 + exp(-|x|)). The logarithm is taken of a product of many such
 * factors, each between 1 and 2. */
static double softplus_sum(const float *field, int64_t count) {
    double sum = 0;
    for (int64_t j = 0; j < count;) {
        vec positive = {0}, product = splat(1);
        for (int v = 0; v < 32 && j < count; v++, j += LANES) {
            vec x = splat(-60);
            if (count - j >= LANES)
                x = load(field + j);
            else
                memcpy(&x, field + j, (count - j) * sizeof(float));
            positive += choose(x < 0, splat(0), x);
            product *= 1 + decay(x);
        }
        vec logs = vec_log(product);
        LW_UNROLL for (int lane = 0; lane < LANES; lane++) {
            sum += (double)positive[lane] + logs[lane];
        }
    }
    return sum;
}

const lw_draw_loops LW_SIMD_TABLE(draws) = {uniform, normal,         bernoulli,
                                            sigmoid, sigmoid_sample, softplus_sum};
