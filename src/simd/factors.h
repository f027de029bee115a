/* The inner loops of independent component analysis and of sparse coding. All on floats. */
#ifndef LW_SIMD_FACTORS_H
#define LW_SIMD_FACTORS_H

#include "data/matrix.h"
#include "simd/isa.h"

typedef struct {
    /* Replaces the values, a multiple of LW_PAD, by their tanh. Returns the sum of its squares. */
    float (*contrast)(float *values, int64_t count);

    /* Minimises |x - code D|^2 / 2 + penalty |code|_1, where `gram` is D D' with a unit diagonal
     * and `field` starts as x D'. It ends when no coefficient would move by more than `tolerance`,
     * with `field` at (x - code D) D' + code. Rows are padded with zeros. */
    void (*lasso)(lw_matrix gram, float penalty, float tolerance, float *field, float *code);

    /* out -= weights m, for a row of weights. Rows are padded with zeros. */
    void (*subtract_mixture)(const float *weights, lw_matrix m, float *out);
} lw_factor_loops;

LW_SIMD_DECLARE(lw_factor_loops, factors)

#endif
