/* The likelihood of a model that knows its probabilities only up to the partition function Z:
 * annealed importance sampling for log Z, and the figures of `score` that follow from it. */
#ifndef LW_MODEL_LIKELIHOOD_H
#define LW_MODEL_LIKELIHOOD_H

#include "model/request.h"

typedef struct {
    double log_z, error; /* the error is one standard error */
} lw_log_z;

/* A batch of Markov chains, on a path of distributions p_beta from a base that can be drawn from
 * (beta = 0) to the model (beta = 1). */
typedef struct {
    void *chains;
    int64_t runs; /* the number of chains, at least 2 */
    double base_log_z;

    /* Maps the share of the steps that lie towards the base to beta; 0 gives 0, and 1 gives 1. */
    double (*beta)(double share);

    /* Adds log p_to - log p_from, unnormalised, of each chain's state to its weight. Then moves the
     * chains in a way that leaves p_to unchanged. */
    void (*move)(void *chains, double from, double to, double *log_weights);
} lw_annealing_path;

/* Forwards, the chains start as draws from the base, and Z / Z_base is their mean weight (Neal
 * 2001); this tends to put log Z too low, and so to flatter the model. In `reverse` they start at
 * rows of data (Burda, Grosse and Salakhutdinov 2015), which tends to put it too high. `job` may be
 * NULL. */
lw_status lw_anneal(const lw_annealing_path *path, int64_t steps, bool reverse, lw_job *job,
                    lw_log_z *estimate, lw_error *err);

/* Gives the result an array of `sign * value + shift` for each row of the request's loader, and
 * their mean as a figure, both under `name`. */
lw_status lw_report_rows(lw_request *request, const char *name, const double *values, double sign,
                         double shift, lw_error *err);

/* Reports "log_likelihood" from each row's unnormalised log-probability, plus `log_jacobian`. Where
 * log Z was annealed, `reverse` is not NULL, and the error and the reverse estimate are added. */
lw_status lw_report_likelihood(lw_request *request, const double *values, double log_jacobian,
                               lw_log_z forward, const lw_log_z *reverse, lw_error *err);

#endif
