/* What kernel ridge regression asks of a kernel: its values among numbered items, at any width.
 * lw_ridge_rows is the kernel over the rows of a matrix; molecules bring another. */
#ifndef LW_KERNEL_RIDGE_KERNEL_H
#define LW_KERNEL_RIDGE_KERNEL_H

#include "data/partition.h"
#include "kernel/pairwise.h"
#include "linalg/triangle.h"

/* The first member of a struct that holds the items. */
typedef struct lw_ridge_kernel {
    /* out(i, j) = k(rows[i], columns[j]), in float64. Where `columns.at` is NULL they are the rows,
     * and only the lower triangle is needed. */
    lw_status (*fill)(struct lw_ridge_kernel *self, double width, lw_items rows, lw_items columns,
                      lw_matrix out, lw_error *err);

    /* A distance that is usual among these items, around which widths are tried. */
    lw_status (*usual_width)(struct lw_ridge_kernel *self, lw_items items, double *width,
                             lw_error *err);

    /* Set only by a kernel that costs more than its factorisation. Its width is chosen on fewer
     * items, and then announced here, so that it can compute once and keep the values. */
    lw_status (*precompute)(struct lw_ridge_kernel *self, double width, lw_error *err);
} lw_ridge_kernel;

/* Makes the Gram matrix of `items` in `pool`, as the stage `stage` of `job`, which may be NULL.
 * Fails for lack of memory, or when the job is cancelled. */
lw_status lw_ridge_gram(lw_ridge_kernel *kernel, lw_items items, double width, int64_t strip_height,
                        lw_job *job, const char *stage, lw_pool *pool, lw_triangle *gram,
                        lw_error *err);

/* k = exp(-distance / width): Gaussian with LW_SQUARED_EUCLIDEAN, Laplacian with LW_MANHATTAN.
 * Item i is row i of `known`; after those come the rows of `more`, which the caller may set. Both
 * are borrowed, and either precision will do. */
typedef struct {
    lw_ridge_kernel kernel;
    lw_metric metric;
    lw_matrix known, more;
} lw_ridge_rows;

lw_ridge_rows lw_ridge_over_rows(lw_metric metric, lw_matrix known);

#endif
