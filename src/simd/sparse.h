/* Products by a plan (simd/plans.h), and the short loops between them. All on floats. */
#ifndef LW_SIMD_SPARSE_H
#define LW_SIMD_SPARSE_H

#include "simd/plans.h"

/* A transposed operand is turned in blocks of LW_STRIP columns and up to LW_WIDEST_TURN rows. */
enum { LW_STRIP = 64, LW_WIDEST_TURN = 128 };

/* Rows of `b` and `c` are touched up to a multiple of LW_PAD columns. */
typedef struct {
    int64_t turned_rows; /* of such a block in this build: what its registers can sum */

    /* c += a b */
    void (*multiply)(lw_plan a, lw_matrix b, lw_matrix c);

    /* c += a b', where `b` is at most one block. `scratch` has room for the largest. */
    void (*multiply_transposed)(lw_plan a, lw_matrix b, lw_matrix c, float *scratch);

    /* out = a + scale b; out = scale (a - b); a *= b; and
     * the sum of a b. */
    void (*add)(const float *a, float scale, const float *b, int64_t count, float *out);
    void (*contrast)(const float *a, const float *b, float scale, int64_t count, float *out);
    void (*scale_by)(float *a, const float *b, int64_t count);
    double (*dot)(const float *a, const float *b, int64_t count);
} lw_sparse_loops;

LW_SIMD_DECLARE(lw_sparse_loops, sparse)

#endif
