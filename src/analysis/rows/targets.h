/* The label matrix Y of one subsample: centred, and scaled to a Frobenius norm of 1. */
#ifndef LW_ANALYSIS_ROWS_TARGETS_H
#define LW_ANALYSIS_ROWS_TARGETS_H

#include "data/partition.h"

typedef struct {
    bool balance;  /* every class gets the same share of Y, however rare */
    bool implicit; /* classes leave y without data: a million rows of a thousand would not fit */
} lw_targets_form;

typedef struct {
    lw_matrix y; /* float64; a label that is constant in the subsample has no column */

    /* Column j is label columns[j], and stands for the values means[j] + scales[j] y. */
    int64_t *columns;
    double *means, *scales;

    int64_t *classes; /* where the labels are classes: the column of each row's */
} lw_targets;

/* Fails only through the pool. */
lw_targets lw_targets_of(const lw_labels *labels, lw_items rows, lw_targets_form form,
                         lw_pool *pool);

/* An entry of y, also where that is implicit. */
static inline double lw_targets_get(const lw_targets *targets, int64_t row, int64_t column) {
    if (targets->y.data) return lw_matrix_get(targets->y, row, column);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only classes are ever implicit */
    return ((column == targets->classes[row]) - targets->means[column]) / targets->scales[column];
}

/* What an entry of y, or a prediction of it, is in the labels' own units. */
static inline double lw_targets_value(const lw_targets *targets, int64_t column, double entry) {
    return targets->means[column] + targets->scales[column] * entry;
}

/* The column of the largest value in a row of predictions; the first of those that tie. */
int64_t lw_targets_choose(const lw_targets *targets, lw_matrix predictions, int64_t row);

/* The share of rows whose class is missed; for other labels, the sum of the squared residuals.
 * `losses` gets each row's part in it, times n, unless it is NULL. */
double lw_targets_error(const lw_targets *targets, lw_matrix predictions, double *losses);

/* Turns residuals into predictions. */
void lw_targets_subtract(const lw_targets *targets, lw_matrix residuals);

/* The same matrix with the means left in, and again a norm of 1. */
lw_matrix lw_targets_uncentred(const lw_targets *targets, lw_pool *pool);

#endif
