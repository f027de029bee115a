/* One layer's rows in memory, and what a method makes of them. All matrices are float64. */
#ifndef LW_RELIABILITY_PROBLEM_H
#define LW_RELIABILITY_PROBLEM_H

#include "base/job.h"
#include "reliability/settings.h"

/* Rows to be estimated, and their estimates in the unit of the standardised labels. */
typedef struct {
    lw_matrix x;
    const int64_t *own; /* for training rows, which each one is, so that it is left out; or NULL */

    lw_matrix mean, variance;
    double *nearest; /* the squared distance to the nearest training row */
    int64_t crowded; /* how many had more rows with weight than --neighbors allows */
} lw_queries;

typedef struct {
    const lw_reliability_settings *settings;
    lw_job *job;

    lw_matrix x, y;     /* training rows, centred and of order 1; labels, standardised */
    double unit;        /* what 1 in x stands for */
    lw_queries held;    /* some training rows, on which choices are made */
    lw_queries test;    /* the complete test rows */
    double far_beyond;  /* a squared distance to the nearest training row */
    double least, most; /* typical squared distances: to the nearest other row, and the farthest */

    /* As given, or else as the method has chosen. The kernel is exp(-rate * squared distance). */
    double rate, lambda, locality;
    lw_pool pool;
} lw_problem;

/* Each method chooses what was not given, and fills `held` and `test`. */
lw_status lw_gaussian_process(lw_problem *problem, lw_error *err);
lw_status lw_parzen(lw_problem *problem, lw_error *err);
lw_status lw_local_rde(lw_problem *problem, lw_error *err);

/* Chooses the Gaussian process's rate and lambda, where they were not given. */
lw_status lw_maximise_evidence(lw_problem *problem, lw_error *err);

/* The bytes that local RDE and a sweep need besides the problem. */

double lw_local_rde_memory(int64_t rows, int64_t features, int64_t neighbours);
double lw_sweep_memory(int64_t rows);

/* Allocates the estimates for the rows of `queries->x`. */
lw_status lw_queries_prepare(lw_problem *problem, lw_queries *queries, lw_error *err);

/* Is handed the squared distances from the queries at `first` and after to all training rows, and
 * may overwrite them. A row that is left out is infinitely far. */
typedef lw_status (*lw_block_visitor)(void *context, lw_queries *queries, int64_t first,
                                      lw_matrix distances, lw_error *err);

/* Visits the queries a block at a time, as a stage of the job, and fills `nearest`. */
lw_status lw_sweep(const lw_problem *problem, lw_queries *queries, const char *stage,
                   lw_block_visitor visit, void *context, lw_error *err);

/* Draws `held`, and measures `far_beyond`, `least` and `most` on it. */
lw_status lw_problem_survey(lw_problem *problem, lw_error *err);

/* How well the estimates of `held` foretell its labels: the mean continuous ranked probability
 * score of a Gaussian with that mean and variance. Lower is better. Unlike the likelihood, it stays
 * finite at a variance of 0, which is the right answer inside a pure class. */
double lw_held_score(const lw_problem *problem);

/* The mean squared error of `held`, as a share of the labels' variance. */
double lw_held_error(const lw_problem *problem);

#endif
