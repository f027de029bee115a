#include "simd/squash.h"

#include "simd/vector.h"

LW_INLINE vec squash(vec x) {
    const vec limit = splat(10);
    x = choose(x > limit, limit, choose(x < -limit, -limit, x));
    return 1 - 2 / (1 + vec_exp(2 * x));
}

static void thermometer(const double *values, double factor, const double *firsts,
                        const double *counts, int64_t features, float *out, int64_t length) {
    vec stairs;
    for (int lane = 0; lane < LANES; lane++) stairs[lane] = (float)lane;
    /* Whole vectors run over into the place of the next feature, which then writes its own. */
    for (int64_t k = 0, at = 0; k < features; at += (int64_t)counts[k++]) {
        double height = factor * values[k] - firsts[k];
        for (int64_t level = 0; level < (int64_t)counts[k]; level += LANES) {
            vec heights = (float)(height - (double)level) - stairs;
            put(out + at + level, heights, length - at - level);
        }
    }
    int64_t j = 0;
    for (; j + LANES <= length; j += LANES) store(out + j, squash(load(out + j)));
    if (j < length) store_some(out + j, squash(load_some(out + j, length - j)), length - j);
}

const lw_squash_loops LW_SIMD_TABLE(squash) = {thermometer};
