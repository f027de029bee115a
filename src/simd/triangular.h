/* The float32 products of the score, for one thread and AVX-512.
 *
 * They copy one operand where OpenBLAS packs both, and their tile of 8 rows by 3 vectors runs as
 * fast on the diagonal as off it. With 16 registers they gain nothing, so the functions of the
 * other builds are NULL. Nothing outside the matrices, or above a diagonal, is touched. */
#ifndef LW_SIMD_TRIANGULAR_H
#define LW_SIMD_TRIANGULAR_H

#include "data/matrix.h"
#include "simd/isa.h"

/* `work` is an aligned square of floats with this side. */
enum { LW_TRIANGULAR_BLOCK = 384 };

typedef struct {
    /* The lower triangle of c = alpha a a', or with `add` of c + alpha a a'. `a` has columns. */
    void (*self)(float alpha, lw_matrix a, bool add, lw_matrix c, float *work);

    /* b = b l, or b l', for the lower triangle of l. */
    void (*right)(lw_matrix l, bool transposed, lw_matrix b, float *work);

    /* b = alpha l b. */
    void (*left)(float alpha, lw_matrix l, lw_matrix b, float *work);
} lw_triangular_loops;

LW_SIMD_DECLARE(lw_triangular_loops, triangular)

#endif
