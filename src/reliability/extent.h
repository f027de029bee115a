/* Where the columns of a float64 matrix lie, measured without overflow. */
#ifndef LW_RELIABILITY_EXTENT_H
#define LW_RELIABILITY_EXTENT_H

#include "data/matrix.h"

typedef struct {
    double *centres, *spreads; /* means and standard deviations; a constant column has spread 0 */
    double *ranges;            /* from the least value to the largest */
} lw_extent;

/* On failure the pool says so. */
lw_extent lw_extent_measure(lw_matrix x, lw_pool *pool);

#endif
