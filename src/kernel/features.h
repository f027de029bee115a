/* A layer's features, read a block of columns at a time, centred and brought to a safe scale.
 * Without that, |x|^2 + |x'|^2 - 2 x.x' cancels or overflows. */
#ifndef LW_KERNEL_FEATURES_H
#define LW_KERNEL_FEATURES_H

#include "data/cells.h"

typedef enum {
    LW_KERNEL_GAUSSIAN,
    LW_KERNEL_LAPLACIAN,
    LW_KERNEL_LINEAR,
    LW_KERNEL_PRECOMPUTED, /* the layer is the kernel matrix of all its rows */
} lw_kernel_kind;

#define LW_KERNEL_WORDS "gaussian|laplacian|linear|precomputed"

static inline bool lw_kernel_has_width(lw_kernel_kind kernel) {
    return kernel == LW_KERNEL_GAUSSIAN || kernel == LW_KERNEL_LAPLACIAN;
}

/* Some rows of a layer, and the kernel through which they are seen. */
typedef struct {
    const lw_cells *cells;
    const char *name; /* for messages */
    const int64_t *rows;
    int64_t count;
    bool standardize; /* give every feature the same variance */
    lw_kernel_kind kernel;
    bool centred; /* move the origin of the kernel's feature space to the sample's mean */
} lw_sample;

/* What reading has found out so far. Variances are in the unit of the blocks. */
typedef struct {
    int64_t varying; /* features that are not constant */
    int64_t largest; /* the feature of the largest variance */
    double largest_variance, total_variance;
} lw_feature_facts;

typedef struct {
    lw_matrix block; /* the current one */
    double unit;     /* what 1 in a block stands for; a power of two, or 0 while all is constant */
    double shrink;   /* if this block is larger than those before, the factor that they now need */
    lw_feature_facts facts;

    const lw_sample *sample;
    int64_t next;
    double *means, *ranges, *deviations;
} lw_features;

/* The bytes that reading `count` rows takes. */
double lw_features_memory(int64_t count, int64_t features);

lw_status lw_features_open(lw_features *features, const lw_sample *sample, lw_type type,
                           lw_pool *pool, lw_error *err);

static inline bool lw_features_left(const lw_features *features) {
    return features->next < features->sample->cells->array->columns;
}

/* Moves on to the next block. Fails on a missing value. */
lw_status lw_features_next(lw_features *features, lw_error *err);

#endif
