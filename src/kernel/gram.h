/* From distances to a Gram matrix: k = exp(-distance / width). */
#ifndef LW_KERNEL_GRAM_H
#define LW_KERNEL_GRAM_H

#include "kernel/distances.h"

/* The quantile of the distances over pairs i < j, exact, and interpolated as numpy.quantile does.
 * Where that is 0, it is taken over the non-zero distances, and `*skipped_zeros` is set. Where all
 * are 0, the width is 1. */
lw_status lw_width(const lw_distances *distances, double quantile, double *width,
                   bool *skipped_zeros, lw_error *err);

/* Fills the lower triangle of `gram`, which has the precision of `pairs` and may be `pairs`. */
void lw_gram(lw_matrix pairs, double width, lw_matrix gram);

#endif
