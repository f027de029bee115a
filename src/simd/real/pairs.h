/* Loops over one row of a matrix of pairs: distances, their selection, and the kernel. */
#ifndef LW_SIMD_REAL_PAIRS_H
#define LW_SIMD_REAL_PAIRS_H

#include "simd/isa.h"

typedef struct {
    /* Turns products x . x_j into squared distances, given the squared norms. A distance within
     * `rounding` times the norms becomes 0; returns how many did. */
    int64_t (*to_distances)(void *row, int64_t count, double norm, const void *norms,
                            double rounding);

    /* Copies the values in [low, high] to `kept`, which has room for all, and returns their number.
     * Adds the number of those below to `*below`. */
    int64_t (*keep_between)(const void *row, int64_t count, double low, double high, double *kept,
                            int64_t *below);

    /* out = exp(factor * in), perhaps in place. */
    void (*exponential)(const void *in, int64_t count, double factor, void *out);

    void (*add)(void *row, int64_t count, double constant);
} lw_pair_loops;

LW_SIMD_DECLARE_REAL(lw_pair_loops, pairs)

#endif
