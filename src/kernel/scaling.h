/* Centring a layer's features and bringing them to a safe scale. Without that,
 * |x|^2 + |x'|^2 - 2 x.x' cancels or overflows. */
#ifndef LW_KERNEL_SCALING_H
#define LW_KERNEL_SCALING_H

#include "kernel/sample.h"

/* Of the scaled features. */
typedef struct {
    int64_t varying; /* features that are not constant */
    int64_t largest; /* the feature of the largest variance */
    double largest_variance, total_variance;
} lw_feature_summary;

/* Feature j becomes (x - means[j]) * factors[j]. */
typedef struct {
    double *means, *factors;
    double unit; /* what 1 stands for where features are unscaled, or 0 if all are constant */
    lw_feature_summary features;
} lw_scaling;

/* Measures the sample's rows, and fails on a missing value. The arrays go into `pool`. Capped
 * deviations leave out a few rows that lie far from all others. */
lw_status lw_scaling_measure(const lw_sample *sample, lw_pool *pool, lw_scaling *scaling,
                             lw_error *err);

/* A copy in `pool` for the kernel between the sample and other rows: it does not centre where the
 * kernel keeps the origin. Fails only through the pool. */
lw_scaling lw_scaling_for_kernel(const lw_scaling *scaling, const lw_sample *sample, lw_pool *pool);

/* Scales the features from `column` on. False if a value is not finite. */
bool lw_scaling_apply(const lw_scaling *scaling, int64_t column, lw_matrix from, lw_matrix to);

/* The same straight from the listed rows of a layer, on all threads. */
bool lw_scaling_read(const lw_scaling *scaling, const lw_cells *cells, const int64_t *rows,
                     int64_t column, lw_matrix to);

/* A sample's scaled features, a block of columns at a time, so that a layer may be of any width:
 *
 *     for (lw_blocks b = lw_blocks_open(...); lw_blocks_next(&b);) use(b.block, b.left); */
typedef struct {
    lw_matrix block;
    int64_t left; /* the block's first feature */
    const lw_sample *sample;
    const lw_scaling *scaling;
} lw_blocks;

/* If memory runs out, the pool says so and there is no block. */
lw_blocks lw_blocks_open(const lw_sample *sample, const lw_scaling *scaling, lw_type type,
                         lw_pool *pool);
bool lw_blocks_next(lw_blocks *blocks);

/* The bytes that a block of `count` rows takes at most. */
double lw_blocks_memory(int64_t count);

#endif
