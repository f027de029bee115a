/* From a symmetric matrix to a band, by blocks of Householder reflections.
 * The matrix is its lower triangle, in a padded lw_matrix whose upper triangle is scratch. */
#ifndef LW_SIMD_REAL_BAND_H
#define LW_SIMD_REAL_BAND_H

#include "data/matrix.h"
#include "simd/isa.h"

/* The half-width of the band, and the width of the blocks that `multiply` takes. */
enum { LW_BAND = 16 };

typedef struct {
    /* Elements of workspace for either function, with `carried` columns of y. */
    int64_t (*workspace)(int64_t n, int64_t carried, int threads);

    /* x = a v, where v and x have LW_BAND columns and no padding. */
    void (*multiply)(lw_matrix a, const void *v, void *x, void *work, int threads);

    /* Makes the last LW_BAND rows of `a` banded by an orthogonal similarity, a = Q' a Q, and
     * replaces y by Q' y. Left of the band, those rows then hold scratch. */
    void (*reduce_last_rows)(lw_matrix a, lw_matrix y, void *work, int threads);
} lw_band_loops;

LW_SIMD_DECLARE_REAL(lw_band_loops, band)

#endif
