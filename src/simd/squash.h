/* The inner loop of binarisation, which a network runs on every molecule that it sees. */
#ifndef LW_SIMD_SQUASH_H
#define LW_SIMD_SQUASH_H

#include "simd/isa.h"

typedef struct {
    /* For each value, tanh(factor * value - k) at `counts` levels k from `firsts` on, `length` in
     * all. The error is absolute, that of one rounding at 1. */
    void (*thermometer)(const double *values, double factor, const double *firsts,
                        const double *counts, int64_t features, float *out, int64_t length);
} lw_squash_loops;

LW_SIMD_DECLARE(lw_squash_loops, squash)

#endif
