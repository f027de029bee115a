/* The label matrix Y of one subsample: centred, and scaled to a Frobenius norm of 1. */
#ifndef LW_ANALYSIS_TARGETS_H
#define LW_ANALYSIS_TARGETS_H

#include "core/labels.h"

typedef struct {
    lw_matrix y; /* float64; a label that is constant in the subsample has no column */

    /* Column j is label columns[j], and stands for the values means[j] + scales[j] y. */
    int64_t *columns;
    double *means, *scales;

    /* For the test of signal. */
    double overlap; /* the squared Frobenius norm of Y'Y: 1 / c for c equal, independent columns */
    double heavy;   /* the share of Y that its few largest rows hold */
} lw_targets;

lw_status lw_targets_create(const lw_labels *labels, const int64_t *rows, int64_t count,
                            lw_pool *pool, lw_targets *targets, lw_error *err);

/* The same matrix with the means left in, and again a norm of 1. */
lw_matrix lw_targets_uncentred(const lw_targets *targets, lw_pool *pool);

#endif
