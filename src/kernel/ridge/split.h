/* What a ridge regression is to learn, and the folds on which it chooses width and lambda. */
#ifndef LW_KERNEL_RIDGE_SPLIT_H
#define LW_KERNEL_RIDGE_SPLIT_H

#include "data/partition.h"

enum { LW_RIDGE_FOLDS = 5 };

typedef struct {
    lw_items items;        /* to learn from */
    lw_matrix targets;     /* one row for each of `items`, in that order */
    const int64_t *groups; /* likewise, or NULL: items of a group are held out together */
    double width, lambda;  /* NaN: to be chosen */
    bool squared_error;    /* choose by the squared error on held-out items, not the absolute */
    uint64_t seed;
    int64_t copies; /* if above 1, each run of so many items is predicted by their mean */
} lw_ridge_request;

/* A random sample of the request's items, ordered so that each fold is a run of them. */
typedef struct {
    lw_items items;
    const int64_t *positions; /* of those among the request's items */
    lw_matrix targets;        /* float64, centred, and of unit variance */
    const int64_t *starts;    /* of each fold, and the end */
    int64_t folds;            /* below 2, nothing can be held out */
} lw_ridge_split;

/* Draws up to `most` items. Allocates in `pool`, and fails only through it. */
lw_ridge_split lw_ridge_split_sample(const lw_ridge_request *request, int64_t most, lw_pool *pool);

/* The sum of the absolute or squared entries of a float64 matrix. */
double lw_ridge_loss(lw_matrix residuals, bool squared);

/* Subtracts from each column its mean, and returns the means as a float64 row in `pool`. */
lw_matrix lw_ridge_centre(lw_matrix values, lw_pool *pool);

#endif
