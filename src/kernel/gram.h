/* From distances to a Gram matrix: k = exp(-distance / width). */
#ifndef LW_KERNEL_GRAM_H
#define LW_KERNEL_GRAM_H

#include "kernel/distances.h"

/* The quantile of the distances over pairs i < j, exact, and interpolated as numpy.quantile does.
 * Where that is 0, it is taken over the non-zero distances, and `*skipped_zeros` is set. Where all
 * are 0, the width is 1. For a kernel without a width, it is the largest entry, by which
 * lw_kernel_matrix then divides. */
lw_status lw_width(const lw_distances *distances, double quantile, double *width,
                   bool *skipped_zeros, lw_error *err);

/* Fills the lower triangle of `gram`, which has the precision of `pairs` and may be `pairs`. */
void lw_gram(lw_matrix pairs, double width, lw_matrix gram);

/* The same with a constant added to every entry, while its row is in the cache. */
void lw_gram_plus(lw_matrix pairs, double width, double constant, lw_matrix gram);

/* The same for the kernel that the distances were computed for, not yet centred. */
void lw_kernel_matrix(const lw_distances *distances, double width, lw_matrix gram);

/* The products of the centred rows, from their squared Euclidean distances, scaled so that the
 * diagonal has a mean of 1. `means` is room for a number for each row. */
void lw_centred_products(lw_matrix pairs, lw_matrix products, double *means);

/* Takes the means of the rows and of the columns from a lower triangle. Writes those of the rows to
 * `means`, and returns the mean of all. */
double lw_centre_gram(lw_matrix gram, double *means);

#endif
