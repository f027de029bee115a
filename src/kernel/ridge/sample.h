/* What a ridge regression is to learn, and the sample on which it chooses width and lambda. */
#ifndef LW_KERNEL_RIDGE_SAMPLE_H
#define LW_KERNEL_RIDGE_SAMPLE_H

#include "data/partition.h"

typedef struct {
    lw_items items;        /* to learn from */
    lw_matrix targets;     /* one row for each of `items`, in that order */
    const int64_t *groups; /* likewise, or NULL: items of a group are held out together */
    double width, lambda;  /* NaN: to be chosen */
    bool squared_error;    /* choose by the squared error on held-out items, not the absolute */
    bool one_lambda;       /* for all targets, as the scores of classes need to stay comparable */
    bool calibrate;        /* hold out and calibrate even if there is nothing to choose */
    uint64_t seed;
    int64_t copies; /* if above 1, each run of so many items is predicted by their mean */
} lw_ridge_request;

/* Some of the request's items, in its order. Runs of copies are whole, and each lies in one group.
 */
typedef struct {
    lw_items items, positions; /* the latter among the request's items */
    lw_matrix targets;         /* float64, centred, and divided by `deviations` */
    const double *deviations;
    lw_partition groups; /* where the request has only one, each run of copies is its own */
} lw_ridge_sample;

/* Draws up to `most` items, but two runs at least. The same seed draws the same positions.
 * Allocates in `pool`, and fails only through it. */
lw_ridge_sample lw_ridge_draw(const lw_ridge_request *request, int64_t most, lw_pool *pool);

/* Adds each column's absolute or squared float64 residuals to its entry of `losses`. Under
 * `one_lambda`, every entry gets the sum over all columns. */
void lw_ridge_add_losses(const lw_ridge_request *request, lw_matrix residuals, double *losses);

/* Subtracts from each column its mean, and returns the means as a float64 row in `pool`. */
lw_matrix lw_ridge_centre(lw_matrix values, lw_pool *pool);

#endif
