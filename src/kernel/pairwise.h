/* Distances between the rows of matrices in memory, and kernels from them.
 *
 * All matrices of a call have one precision, and any stride. Called from serial code these use all
 * threads; in a parallel region, one. Rows that are equal get the distance 0. The features are
 * centred on the way, so an offset does no harm, but they must be finite and of a sane scale. */
#ifndef LW_KERNEL_PAIRWISE_H
#define LW_KERNEL_PAIRWISE_H

#include "data/matrix.h"

typedef enum { LW_SQUARED_EUCLIDEAN, LW_MANHATTAN, LW_CHEBYSHEV } lw_metric;

/* With LW_PAIRS_EXTEND, `out` holds the distances over earlier features, and takes these in too. */
typedef enum { LW_PAIRS_SET, LW_PAIRS_EXTEND } lw_pairs_mode;

/* out(i, j) = distance(row i of a, row j of b). Fails only for lack of memory. */
lw_status lw_pairwise(lw_metric metric, lw_matrix a, lw_matrix b, lw_pairs_mode mode, lw_matrix out,
                      lw_error *err);

/* The same among the rows of `a`: the lower triangle and the diagonal. The rest is not touched. */
lw_status lw_pairwise_lower(lw_metric metric, lw_matrix a, lw_pairs_mode mode, lw_matrix out,
                            lw_error *err);

/* kernel = exp(-distances / width), perhaps in place. lw_gram does it for a lower triangle. */
void lw_pairwise_kernel(lw_matrix distances, double width, lw_matrix kernel);

#endif
