#include "simd/local.h"

#include "simd/vector.h"

/* Entries stop falling at 2^-CEILING: next to nothing, and far from subnormal. */
enum { CEILING = 80, ROWS = 4 };

LW_INLINE vec capped(vec exponent) {
    return choose(exponent < (real)CEILING, exponent, splat(CEILING));
}

/* 2^-x for x in [0, CEILING], within 4e-7. This is most of the work, and SLEEF cannot be inlined.
 * Adding `shift` rounds -x to a whole number that lies in the low bits, ready for the exponent. */
LW_INLINE vec halvings(vec x) {
    const real shift = 0x1.8p23F;
    vec shifted = shift - x, rest = (shift - shifted) - x;
    vec power = rest * 1.3266971e-3F + 9.6754599e-3F;
    power = power * rest + 5.5507425e-2F;
    power = power * rest + 2.4022122e-1F;
    power = power * rest + 6.9314694e-1F;
    power = power * rest + 1;
    typedef uint32_t bits __attribute__((vector_size(VECTOR_BYTES)));
    return (vec)((bits)power + ((bits)shifted << 23));
}

static void weigh(const float *distances, int64_t size, float rate, float *weights) {
    real factor = rate * (real)M_LOG2E;
    for (int64_t j = 0; j < size; j += LANES)
        store(weights + j, halvings(capped(load(distances + j) * factor)));
}

LW_INLINE vec add_moments(vec exponent, vec moments[3]) {
    vec entry = halvings(exponent), weighted = entry * exponent;
    moments[0] += entry;
    moments[1] += weighted;
    moments[2] += weighted * exponent;
    return entry;
}

LW_INLINE void collect(const vec moments[3], double copies, double sums[3]) {
    sums[0] += copies * vec_sum(moments[0]);
    sums[1] += copies * M_LN2 * vec_sum(moments[1]);
    sums[2] += copies * M_LN2 * M_LN2 * vec_sum(moments[2]);
}

static void localise(const float *pairs, const float *distances, int64_t size, float rate,
                     float *kernel, float *diagonal, double sums[3]) {
    real factor = rate * (real)M_LOG2E;
    vec own[3] = {0};
    sums[0] = sums[1] = sums[2] = 0;
    for (int64_t j = 0; j < size; j += LANES)
        store(diagonal + j, add_moments(capped(load(distances + j) * (2 * factor)), own));
    collect(own, 1, sums);
    for (int64_t top = 0; top < size; top += ROWS) {
        int64_t length = lw_triangle_length(top);
        vec moments[3] = {0};
        for (int64_t i = top; i < top + ROWS; i++, pairs += length, kernel += length) {
            vec offset = splat(distances[i] * factor);
#pragma GCC unroll 2
            for (int64_t j = 0; j < length; j += LANES) {
                vec exponent = (load(pairs + j) + load(distances + j)) * factor + offset;
                store(kernel + j, add_moments(capped(exponent), moments));
            }
        }
        collect(moments, 2, sums);
    }
}

static void multiply(const float *kernel, const float *diagonal, int64_t size, const float *in,
                     float *out) {
    for (int64_t j = 0; j < size; j += LANES) store(out + j, load(diagonal + j) * load(in + j));
    for (int64_t top = 0; top < size; top += ROWS) {
        int64_t length = lw_triangle_length(top);
        vec sums[ROWS] = {0}, factors[ROWS];
        LW_UNROLL for (int i = 0; i < ROWS; i++) factors[i] = splat(in[top + i]);
        for (int64_t j = 0; j < length; j += LANES) {
            vec x = load(in + j), mirrored = load(out + j);
            LW_UNROLL for (int i = 0; i < ROWS; i++) {
                vec entry = load(kernel + i * length + j);
                sums[i] += entry * x;
                mirrored += entry * factors[i];
            }
            store(out + j, mirrored);
        }
        LW_UNROLL for (int i = 0; i < ROWS; i++) out[top + i] += vec_sum(sums[i]);
        kernel += ROWS * length;
    }
}

LW_INLINE real dot(const float *a, const float *b, int64_t size) {
    vec sum = {0};
    for (int64_t j = 0; j < size; j += LANES) sum += load(a + j) * load(b + j);
    return vec_sum(sum);
}

static double orthogonalise(const float *basis, int64_t count, int64_t size, float *v,
                            double *along) {
    *along = 0;
    /* The second round removes what rounding left of the large parts. */
    for (int round = 0; round < 2; round++) {
        for (int64_t i = count - 1; i >= 0; i--) {
            const float *row = basis + i * size;
            real part = dot(row, v, size);
            for (int64_t j = 0; j < size; j += LANES)
                store(v + j, load(v + j) - load(row + j) * part);
            if (i == count - 1) *along += part;
        }
    }
    return sqrt((double)dot(v, v, size));
}

const lw_local_loops LW_SIMD_TABLE(local) = {weigh, localise, multiply, orthogonalise};
