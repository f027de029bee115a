/* From a band to a diagonal. Each step is applied to the rows of y; no eigenvector is formed. */
#ifndef LW_SIMD_REAL_CHASE_H
#define LW_SIMD_REAL_CHASE_H

#include <stdbool.h>

#include "simd/real/band.h"

/* Entry (i, j) of the band lies at lw_chase_position(i, j). A column has room for the bulge below
 * the band, and for the upper half of a diagonal block. The band and y both have LW_CHASE_MARGIN
 * columns or rows of zeros past the end, so that every block is whole. */
enum { LW_CHASE_COLUMN = 3 * LW_BAND, LW_CHASE_MARGIN = 2 * LW_BAND };

static inline int64_t lw_chase_position(int64_t i, int64_t j) {
    return j * LW_CHASE_COLUMN + LW_BAND + i - j;
}

typedef struct {
    /* Leaves one entry below the diagonal in `column`, and chases the bulge off the end. */
    void (*sweep)(void *band, int64_t column, lw_matrix y);

    /* Implicit QL on the tridiagonal matrix: `diagonal` becomes the eigenvalues, in no order, and
     * row i of y its projection on vector i. False if it does not converge. */
    bool (*diagonalise)(double *diagonal, double *below, lw_matrix y);
} lw_chase_loops;

LW_SIMD_DECLARE_REAL(lw_chase_loops, chase)

#endif
