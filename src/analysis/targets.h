/* The label matrix Y of one subsample: centred, and scaled to a Frobenius norm of 1. */
#ifndef LW_ANALYSIS_TARGETS_H
#define LW_ANALYSIS_TARGETS_H

#include "data/labels.h"

typedef struct {
    lw_matrix y; /* float64; a label that is constant in the subsample has no column */

    /* Column j is label columns[j], and stands for the values means[j] + scales[j] y. */
    int64_t *columns;
    double *means, *scales;

    /* For the test of signal. */
    double overlap; /* the squared Frobenius norm of Y'Y: 1 / c for c equal, independent columns */
    double heavy;   /* the share of Y that its few largest rows hold */

    /* For classes alone: the column of each row's class. */
    int64_t *classes;
} lw_targets;

/* With `implicit`, classes leave y without data, since a million rows of a thousand classes would
 * fill the memory; lw_targets_row serves either way. */
lw_status lw_targets_create(const lw_labels *labels, const int64_t *rows, int64_t count,
                            bool implicit, lw_pool *pool, lw_targets *targets, lw_error *err);

/* Copies one row of y. */
void lw_targets_row(const lw_targets *targets, int64_t row, lw_matrix out);

/* The same matrix with the means left in, and again a norm of 1. */
lw_matrix lw_targets_uncentred(const lw_targets *targets, lw_pool *pool);

#endif
