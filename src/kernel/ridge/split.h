/* Holding out parts of a ridge problem, to choose its width and lambda. */
#ifndef LW_KERNEL_RIDGE_SPLIT_H
#define LW_KERNEL_RIDGE_SPLIT_H

#include "kernel/ridge/ridge.h"

enum { LW_RIDGE_PARTS = 5, LW_RIDGE_SEARCHED = 6000 /* items at the most */ };

/* A random sample of the problem, in an order in which each part is a run of items. */
typedef struct {
    lw_items items;
    const int64_t *positions; /* of those among the problem's items */
    lw_matrix targets;        /* centred, and of unit variance */
    int64_t starts[LW_RIDGE_PARTS + 1];
    int parts; /* below 2, nothing can be held out */
} lw_ridge_split;

/* On failure the pool says so. */
lw_ridge_split lw_ridge_split_sample(const lw_ridge_problem *problem, int64_t most, lw_pool *pool);

/* Subtracts from each column its mean, and writes that to `means`. All are float64. */
void lw_ridge_centre(lw_matrix values, lw_matrix means);

/* The sum of the absolute or squared entries. */
double lw_ridge_loss(lw_matrix residuals, bool squared);

#endif
