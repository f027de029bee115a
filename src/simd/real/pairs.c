#include "simd/real/pairs.h"

#include "simd/vector.h"

static int64_t to_distances(void *row, int64_t count, double norm, const void *norms,
                            double rounding) {
    real *values = row;
    const real *others = norms;
    lane_bits zeros = 0;
#pragma omp simd reduction(+ : zeros)
    for (int64_t j = 0; j < count; j++) {
        real both = (real)norm + others[j], distance = both - 2 * values[j];
        lane_bits same = distance <= (real)rounding * both;
        values[j] = same ? 0 : distance;
        zeros += same;
    }
    return zeros;
}

static int64_t keep_between(const void *row, int64_t count, double low, double high, double *kept,
                            int64_t *below) {
    const real *values = row, least = (real)low, most = (real)high;
    int64_t found = 0, j = 0;
    vec_mask under = {0};
    for (; j + 32 <= count; j += 32) {
        uint32_t inside = 0;
        LW_UNROLL for (int part = 0; part < 32; part += LANES) {
            vec value = load(values + j + part);
            under -= value < least;
            inside |= mask_bits((value >= least) & (value <= most)) << part;
        }
        /* Most runs hold three or fewer, which are taken without a branch to mispredict. */
        LW_UNROLL for (int taken = 0; taken < 3; taken++) {
            kept[found] = values[j + __builtin_ctz(inside | 1U << 31)];
            found += inside != 0;
            inside &= inside - 1;
        }
        for (; inside; inside &= inside - 1) kept[found++] = values[j + __builtin_ctz(inside)];
    }
    for (int lane = 0; lane < LANES; lane++) *below += under[lane];
    for (; j < count; j++) {
        *below += values[j] < least;
        if (values[j] >= least && values[j] <= most) kept[found++] = values[j];
    }
    return found;
}

LW_INLINE vec flushed_exp(vec exponent) {
    /* Zero long before underflow, so that no product of two entries is subnormal. */
    const vec least = splat(sizeof(real) == 4 ? -40 : -300);
    vec_mask vanishes = exponent < least;
    return choose(vanishes, splat(0), vec_exp(choose(vanishes, least, exponent)));
}

static void exponential(const void *in, int64_t count, double factor, void *out) {
    const real *from = in;
    real *to = out;
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES)
        store(to + j, flushed_exp(load(from + j) * (real)factor));
    if (j < count)
        store_some(to + j, flushed_exp(load_some(from + j, count - j) * (real)factor), count - j);
}

static void add(void *row, int64_t count, double constant) {
    real *values = row;
#pragma omp simd
    for (int64_t j = 0; j < count; j++) values[j] += (real)constant;
}

const lw_pair_loops LW_SIMD_TABLE(pairs) = {to_distances, keep_between, exponential, add};
