/* One layer's rows in memory, and what the methods of local error bars share (Montavon 2013,
 * appendix C). All matrices are float64. Whatever returns a status fails for lack of memory, or
 * when the job is cancelled. */
#ifndef LW_RELIABILITY_FIT_H
#define LW_RELIABILITY_FIT_H

#include "base/job.h"
#include "kernel/ridge/sample.h"
#include "kernel/sample.h"
#include "reliability/settings.h"

/* How well the estimates of left-out training rows foretell their labels; lower is better.
 *
 * LW_MEAN_SQUARE is a share of the labels' variance. LW_CRPS is the mean continuous ranked
 * probability score of a Gaussian with that mean and variance. Unlike the likelihood, it stays
 * finite at a variance of 0, which is the right answer inside a pure class. */
typedef enum { LW_MEAN_SQUARE, LW_CRPS } lw_scoring_rule;

/* Rows to be estimated, and their estimates in the unit of the standardised labels. */
typedef struct {
    lw_matrix x;
    const int64_t
        *own; /* for training rows, which each one is, so that its group is left out; or NULL */

    lw_matrix mean, variance; /* queries by label columns */
    double *nearest;          /* the squared distance to the nearest training row */
    int64_t truncated;        /* how many had more rows with weight than --neighbors allows */
} lw_queries;

typedef struct {
    const lw_reliability_settings *settings;
    lw_job *job;

    lw_matrix x, y;             /* training rows, centred and of order 1; labels, standardised */
    const lw_partition *groups; /* of those rows */
    lw_scoring_rule rule;       /* by which a Parzen window chooses its width */
    lw_scaling_kind scaling;
    double unit;           /* what 1 in x stands for */
    lw_queries validation; /* some training rows, each left out with its group */
    lw_queries test;       /* the complete test rows */
    double far_beyond;     /* a squared distance to the nearest training row */
    double least, most; /* typical squared distances: to the nearest other row, and the farthest */

    /* As given, or else as the method has chosen. The kernel is exp(-rate * squared distance). */
    double rate, lambda, locality;
    const double *lambdas; /* of each label column, where the method has them */
    lw_pool pool;
} lw_local_fit;

/* Given `x`, `y`, `groups` and `test.x`: draws `validation`, measures `far_beyond`, `least` and
 * `most` on it, and allocates the estimates of both sets of queries. */
lw_status lw_local_fit_prepare(lw_local_fit *fit, lw_error *err);

/* The methods. They choose what was not given, and fill `validation` and `test`. The first two
 * replace `validation` by more rows, whose held-out errors they get at no further cost. */
lw_status lw_held_out_ridge(lw_local_fit *fit, lw_error *err);
lw_status lw_gaussian_process(lw_local_fit *fit, lw_error *err);
lw_status lw_parzen(lw_local_fit *fit, lw_error *err);
lw_status lw_local_rde(lw_local_fit *fit, lw_error *err);

/* After a method, for numeric targets: turns the variances of `validation` and `test` into those of
 * new labels, such that 90% of the former's errors lie within LW_NORMAL_90 deviations. */
lw_status lw_local_fit_calibrate(lw_local_fit *fit, lw_error *err);

/* Kernel ridge regression of `y` on all training rows, with width and lambda left open. Its list of
 * items is in the fit's pool, through which alone it fails. */
lw_ridge_request lw_local_fit_request(lw_local_fit *fit);

/* Gives the queries a new `mean` and `variance` in the fit's pool, so that a copy of the
 * struct keeps the earlier ones. Fails only through the pool. */
void lw_queries_allocate(lw_local_fit *fit, lw_queries *queries);

/* Is handed the squared distances from the queries at `first` and after to all training rows, and
 * may overwrite them. A row that is left out is infinitely far. */
typedef void lw_block_visitor(void *context, lw_queries *queries, int64_t first,
                              lw_matrix distances);

/* Visits the queries in blocks of up to lw_block_rows, as a stage of the job, and fills `nearest`
 * before each visit. `visit` may be NULL. */
lw_status lw_for_each_block(const lw_local_fit *fit, lw_queries *queries, const char *stage,
                            lw_block_visitor *visit, void *context, lw_error *err);
int64_t lw_block_rows(int64_t training_rows);

double lw_validation_loss(const lw_queries *left_out, lw_matrix y, lw_scoring_rule rule);

#endif
