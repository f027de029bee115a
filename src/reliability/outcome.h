/* Estimates in the labels' own unit, what follows from them, and how well they foretell errors. */
#ifndef LW_RELIABILITY_OUTCOME_H
#define LW_RELIABILITY_OUTCOME_H

#include "reliability/problem.h"
#include "reliability/task.h"

/* A row without an estimate has NaN throughout, and no class. */
typedef struct {
    int64_t rows, far_count;
    lw_matrix mean;     /* as the task's columns */
    lw_matrix variance; /* likewise, but one column for classes */
    double *doubt;      /* ranks the rows: the total variance, or the distrust of a prediction */
    bool *far;

    int64_t *classes; /* the likeliest, or LW_UNSEEN_CLASS */
    double *margins;  /* its lead over the next, in standard deviations */
    double *p_values; /* the chance that it is wrong, were the estimates Gaussian */
} lw_outcome;

/* Spreads the queries over `count` rows; `rows` lists their places, or is NULL for the same. */
lw_status lw_outcome_create(const lw_local_task *task, const lw_problem *problem,
                            const lw_queries *queries, const int64_t *rows, int64_t count,
                            lw_pool *pool, lw_outcome *outcome, lw_error *err);

/* Makes the doubt the squared error that the estimates expect of these predictions. */
void lw_outcome_distrust(const lw_local_task *task, const lw_answers *predictions,
                         lw_outcome *outcome);

/* The errors against `truth`, of `predictions` if there are any and else of the estimates, with the
 * least doubted rows first. Fills the "evaluation" of docs/reliability.md. */
void lw_outcome_evaluate(const lw_local_task *task, const lw_outcome *outcome,
                         const lw_answers *truth, const lw_answers *predictions, json_t *into,
                         bool *failed);

/* What a squared error in one column counts for. Several targets count alike, whatever their unit.
 */
double lw_column_weight(const lw_local_task *task, int64_t column);

#endif
