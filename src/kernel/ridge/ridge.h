/* Kernel ridge regression in float64: weights = (K + lambda I)^-1 (targets - their means).
 *
 * A kernel is a family over numbered items, with a width to choose. lw_ridge_rows is the one over
 * the rows of a matrix; molecules bring another. The result is also a Gaussian process's mean. */
#ifndef LW_KERNEL_RIDGE_RIDGE_H
#define LW_KERNEL_RIDGE_RIDGE_H

#include "data/partition.h"
#include "kernel/pairwise.h"
#include "linalg/triangle.h"

/* The first member of a struct that holds the items. */
typedef struct lw_ridge_kernel {
    /* out(i, j) = k(rows[i], columns[j]). Where `columns.at` is NULL they are the rows, and only
     * the lower triangle is needed. */
    lw_status (*fill)(struct lw_ridge_kernel *self, double width, lw_items rows, lw_items columns,
                      lw_matrix out, lw_error *err);

    /* A distance that is usual among these items, around which widths are tried. */
    lw_status (*usual_width)(struct lw_ridge_kernel *self, lw_items items, double *width,
                             lw_error *err);

    /* Set by a kernel that costs more than its factorisation. Its width is chosen on fewer items,
     * and then announced here, so that it can compute once and keep the values. */
    lw_status (*settle)(struct lw_ridge_kernel *self, double width, lw_error *err);
} lw_ridge_kernel;

/* k = exp(-distance / width): Gaussian with LW_SQUARED_EUCLIDEAN, Laplacian with LW_MANHATTAN.
 * Item i is row i of `known`; after those come the rows of `more`. Either precision will do. */
typedef struct {
    lw_ridge_kernel kernel;
    lw_metric metric;
    lw_matrix known, more;
} lw_ridge_rows;

lw_ridge_rows lw_ridge_over_rows(lw_metric metric, lw_matrix known);

typedef struct {
    lw_items items;        /* to learn from */
    lw_matrix targets;     /* one row for each of `items`, in that order */
    const int64_t *groups; /* likewise, or NULL: items of a group are held out together */
    double width, lambda;  /* NaN: to be chosen */
    bool squared_error;    /* choose by the squared error on held-out items, not the absolute */
    uint64_t seed;
    int64_t
        copies; /* if above 1, each run of so many items is one thing, predicted by their mean */
} lw_ridge_problem;

typedef struct {
    double width, lambda;
    lw_matrix means;   /* 1 by targets */
    lw_matrix weights; /* items by targets */
} lw_ridge;

/* The bytes that a fit to this many items takes at most, apart from the kernel's own. */
double lw_ridge_memory(int64_t items, int64_t features, int64_t targets);

/* Replaces a NaN width or lambda by the best on held-out parts of at most 6000 of the items.
 * Several targets share the choice, and count alike whatever their scale. */
lw_status lw_ridge_choose(lw_ridge_kernel *kernel, lw_ridge_problem *problem, lw_job *job,
                          lw_error *err);

/* Chooses what is open, and solves. The model's matrices go into `pool`. Starts its own stages of
 * `job`, which may be NULL. */
lw_status lw_ridge_fit(lw_ridge_kernel *kernel, lw_ridge_problem problem, lw_job *job,
                       lw_pool *pool, lw_ridge *ridge, lw_error *err);

/* Fills a row of `out` (float64) for each of `asked`. `known` are the items of the fit. */
lw_status lw_ridge_predict(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                           lw_items asked, lw_job *job, lw_matrix out, lw_error *err);

/* The Cholesky factor of K + lambda I, in `pool`: what a Gaussian process's variance needs. */
lw_status lw_ridge_factor(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                          lw_job *job, lw_pool *pool, lw_triangle *factor, lw_error *err);

/* The same problem for a linear model of the rows of `features`, whose weights are features by
 * targets: a prediction is x weights + means. The width is not used. */
lw_status lw_ridge_fit_linear(lw_matrix features, lw_ridge_problem problem, lw_pool *pool,
                              lw_ridge *ridge, lw_error *err);

/* Adds the linear model's predictions for all rows of `features` (float64) to `out`. */
void lw_ridge_add_linear(const lw_ridge *ridge, double sign, lw_matrix features, lw_matrix out);

#endif
