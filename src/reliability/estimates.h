/* Estimates in the labels' own unit, and what follows from them. */
#ifndef LW_RELIABILITY_ESTIMATES_H
#define LW_RELIABILITY_ESTIMATES_H

#include "reliability/fit.h"
#include "reliability/task.h"

/* A row without an estimate has NaN throughout, and no class. Matrices are without padding. */
typedef struct {
    int64_t rows, far_count;
    lw_matrix mean;      /* as the task's columns */
    lw_matrix variance;  /* likewise, but one column for classes */
    double *uncertainty; /* ranks the rows: the total variance, or the distrust of a prediction */
    bool *far;

    int64_t *classes; /* the likeliest, or LW_UNSEEN_CLASS */
    double *margins;  /* its lead over the next, in standard deviations */
    double *p_values; /* the chance that it is wrong, were the estimates Gaussian */
} lw_estimates;

/* Spreads the queries over `count` rows; `rows` lists their places, or is NULL for the same.
 * Allocates in `pool`, and fails only through it. */
lw_estimates lw_estimates_of(const lw_local_task *task, const lw_local_fit *fit,
                             const lw_queries *queries, const int64_t *rows, int64_t count,
                             lw_pool *pool);

/* Makes the uncertainty the squared error that the estimates expect of these predictions. */
void lw_estimates_distrust(const lw_local_task *task, const lw_answers *predictions,
                           lw_estimates *estimates);

/* What a squared error in one column counts for. Several targets count alike, whatever their unit.
 */
double lw_column_weight(const lw_local_task *task, int64_t column);

#endif
