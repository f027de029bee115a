/* One layer's rows in memory, and what the three methods of local error bars share (Montavon 2013,
 * appendix C). All matrices are float64. Whatever returns a status fails for lack of memory, or
 * when the job is cancelled. */
#ifndef LW_RELIABILITY_FIT_H
#define LW_RELIABILITY_FIT_H

#include "base/job.h"
#include "reliability/settings.h"

/* Rows to be estimated, and their estimates in the unit of the standardised labels. */
typedef struct {
    lw_matrix x;
    const int64_t *own; /* for training rows, which each one is, so that it is left out; or NULL */

    lw_matrix mean, variance; /* queries by label columns */
    double *nearest;          /* the squared distance to the nearest training row */
    int64_t truncated;        /* how many had more rows with weight than --neighbors allows */
} lw_queries;

typedef struct {
    const lw_reliability_settings *settings;
    lw_job *job;

    lw_matrix x, y;        /* training rows, centred and of order 1; labels, standardised */
    double unit;           /* what 1 in x stands for */
    lw_queries validation; /* some training rows, each left out in turn, for making choices */
    lw_queries test;       /* the complete test rows */
    double far_beyond;     /* a squared distance to the nearest training row */
    double least, most; /* typical squared distances: to the nearest other row, and the farthest */

    /* As given, or else as the method has chosen. The kernel is exp(-rate * squared distance). */
    double rate, lambda, locality;
    lw_pool pool;
} lw_local_fit;

/* Given `x`, `y` and `test.x`: draws `validation`, measures `far_beyond`, `least` and `most` on it,
 * and allocates the estimates of both sets of queries. */
lw_status lw_local_fit_prepare(lw_local_fit *fit, lw_error *err);

/* The methods, a file each. They choose what was not given, and fill `validation` and `test`. */
lw_status lw_gaussian_process(lw_local_fit *fit, lw_error *err);
lw_status lw_parzen(lw_local_fit *fit, lw_error *err);
lw_status lw_local_rde(lw_local_fit *fit, lw_error *err);

/* Gives the queries a new `mean` and `variance` in the fit's pool, so that a copy of the
 * struct keeps the earlier ones. Fails only through the pool. */
void lw_queries_allocate(lw_local_fit *fit, lw_queries *queries);

/* Is handed the squared distances from the queries at `first` and after to all training rows, and
 * may overwrite them. A row that is left out is infinitely far. */
typedef void lw_block_visitor(void *context, lw_queries *queries, int64_t first,
                              lw_matrix distances);

/* Visits the queries in blocks of up to lw_block_rows, as a stage of the job, and fills `nearest`
 * before each visit. */
lw_status lw_for_each_block(const lw_local_fit *fit, lw_queries *queries, const char *stage,
                            lw_block_visitor *visit, void *context, lw_error *err);
int64_t lw_block_rows(int64_t training_rows);

/* How well the estimates of left-out training rows foretell their labels; lower is better.
 *
 * LW_MEAN_SQUARE is a share of the labels' variance. LW_CRPS is the mean continuous ranked
 * probability score of a Gaussian with that mean and variance. Unlike the likelihood, it stays
 * finite at a variance of 0, which is the right answer inside a pure class. */
typedef enum { LW_MEAN_SQUARE, LW_CRPS } lw_scoring_rule;
double lw_validation_loss(const lw_queries *left_out, lw_matrix y, lw_scoring_rule rule);

#endif
