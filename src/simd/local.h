/* Loops over the localised kernel matrix of one test row, in float.
 *
 * A matrix here is a strict lower triangle of `size` rows, a multiple of LW_PAD. Its rows follow
 * one another, each padded to a multiple of LW_PAD with distances of infinity, or entries next to
 * 0. */
#ifndef LW_SIMD_LOCAL_H
#define LW_SIMD_LOCAL_H

#include "data/matrix.h"
#include "simd/isa.h"

static inline int64_t lw_triangle_length(int64_t row) {
    return (row / LW_PAD + 1) * LW_PAD;
}

/* Where a row starts, and so the room that the rows before it take. */
static inline int64_t lw_triangle_start(int64_t row) {
    int64_t length = lw_triangle_length(row);
    return length * (length - LW_PAD) / 2 + row % LW_PAD * length;
}

typedef struct {
    /* weights = exp(-rate * distances), for a multiple of LW_PAD. */
    void (*weigh)(const float *distances, int64_t size, float rate, float *weights);

    /* With e_ij = rate * (distances_i + pairs_ij + distances_j), fills `kernel` with exp(-e) and
     * `diagonal` with its diagonal. `sums` are those of exp(-e) times 1, e and e^2, over the whole
     * symmetric matrix. */
    void (*localise)(const float *pairs, const float *distances, int64_t size, float rate,
                     float *kernel, float *diagonal, double sums[3]);

    /* out = (kernel + diagonal + kernel') in. */
    void (*multiply)(const float *kernel, const float *diagonal, int64_t size, const float *in,
                     float *out);

    /* Removes from `v` its part along each of `count` orthonormal rows of `size` entries, the last
     * first. Returns the norm of what is left, and in `*along` the part along the last row. */
    double (*orthogonalise)(const float *basis, int64_t count, int64_t size, float *v,
                            double *along);
} lw_local_loops;

LW_SIMD_DECLARE(lw_local_loops, local)

#endif
