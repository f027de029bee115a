/* The Gaussian process (Montavon 2013, section C.1) with a prior variance of 1 for the standardised
 * labels. Its variance is that of the function, and depends on where the training rows lie, not on
 * their labels. Its mean is kernel ridge regression, so the two methods differ only in how they
 * choose width and lambda. */
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"
#include "kernel/gram.h"
#include "kernel/ridge/posterior.h"
#include "linalg/lapack.h"
#include "reliability/fit.h"

enum { SCANNED_ROWS = 300, SEARCHED_ROWS = 1500, SCANNED_WIDTHS = 8, MOST_MOVES = 60 };

static const double LEAST_LAMBDA = 1e-8, MOST_LAMBDA = 1;

typedef struct {
    double rate, lambda;
} hyperparameters;

typedef struct {
    const lw_local_fit *fit;
    lw_matrix pairs, y, gram, solved; /* over the rows of the search, which are in random order */
    int64_t rows;                     /* how many of them count for now */
    hyperparameters best;
    double least;
} evidence_search;

/* Twice the negative log marginal likelihood, less its constant: y' (K + lambda I)^-1 y +
 * log det(K + lambda I), summed over the label columns. */
static double negative_log_likelihood(const evidence_search *s, hyperparameters p) {
    lw_matrix gram = lw_matrix_block(s->gram, 0, 0, s->rows, s->rows),
              solved = lw_matrix_rows(s->solved, 0, s->rows);
    lw_gram(lw_matrix_block(s->pairs, 0, 0, s->rows, s->rows), 1 / p.rate, gram);
    for (int64_t i = 0; i < s->rows; i++) lw_matrix_set(gram, i, i, 1 + p.lambda);
    if (!lw_cholesky(gram)) return INFINITY;
    lw_matrix_copy(solved, lw_matrix_rows(s->y, 0, s->rows));
    lw_solve_lower(gram, solved);
    double sum = 0;
    for (int64_t i = 0; i < s->rows; i++)
        for (int64_t j = 0; j < solved.columns; j++)
            sum += pow(lw_matrix_get(solved, i, j), 2) + 2 * log(lw_matrix_get(gram, i, i));
    return sum;
}

/* Keeps what was given, and moves to `p` if that makes the labels clearly likelier. */
static bool visit(evidence_search *s, hyperparameters p) {
    const lw_local_fit *fit = s->fit;
    p.rate = isnan(fit->rate) ? p.rate : fit->rate;
    p.lambda = isnan(fit->lambda) ? fmin(fmax(p.lambda, LEAST_LAMBDA), MOST_LAMBDA) : fit->lambda;
    if (isfinite(s->least) && p.rate == s->best.rate && p.lambda == s->best.lambda) return false;
    double found = lw_job_advance(fit->job, 0) ? negative_log_likelihood(s, p) : INFINITY;
    if (found >= s->least - 0.1 && isfinite(s->least)) return false;
    s->least = found;
    s->best = p;
    return isfinite(found);
}

static void scan(evidence_search *s) {
    double lowest = 0.25 / s->fit->most, highest = 1 / s->fit->least;
    for (int i = 0; i < SCANNED_WIDTHS; i++)
        for (int j = 0; j < 3; j++)
            visit(s, (hyperparameters){lowest * pow(highest / lowest, i / (SCANNED_WIDTHS - 1.0)),
                                       0.5 * pow(0.05, j)});
}

static void descend(evidence_search *s, double factor) {
    static const hyperparameters steps[] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    for (int moves = 0, failures = 0, way = 0; failures < 4 && moves < MOST_MOVES; moves++) {
        bool moved = visit(s, (hyperparameters){s->best.rate * pow(factor, steps[way].rate),
                                                s->best.lambda * pow(factor, steps[way].lambda)});
        failures = moved ? 0 : failures + 1;
        if (!moved) way = (way + 1) % 4;
    }
}

/* Chooses the rate and lambda under which the training labels are most likely: a grid on a few
 * rows, then a descent on more. The search by held-out error often ends at a very wide kernel with
 * next to no noise, whose mean is as good but whose raw variance is far too small.
 *
 * Repeated rows would pass for a sign of no noise. So one row of each set counts, and lambda grows
 * with the sets, which leaves the fit to copies as it is without them. */
static lw_status maximise_evidence(lw_local_fit *fit, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t all = fit->groups->count, count = LW_MIN(all, SEARCHED_ROWS);
    int64_t *order = LW_NEW(&pool, int64_t, all);
    lw_matrix x = lw_matrix_raw(&pool, LW_FLOAT64, count, fit->x.columns);
    evidence_search s = {.fit = fit,
                         .pairs = lw_matrix_raw(&pool, LW_FLOAT64, count, count),
                         .y = lw_matrix_new(&pool, LW_FLOAT64, count, fit->y.columns),
                         .gram = lw_matrix_raw(&pool, LW_FLOAT64, count, count),
                         .solved = lw_matrix_new(&pool, LW_FLOAT64, count, fit->y.columns),
                         .rows = LW_MIN(count, SCANNED_ROWS),
                         .least = INFINITY};
    if (pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(fit->job->seed, "evidence", 0);
    lw_random_permutation(&random, order, all);
    for (int64_t i = 0; i < count; i++) order[i] = *lw_group_members(fit->groups, order[i]);
    lw_items_gather(fit->x, (lw_items){order, count}, x);
    lw_items_gather(fit->y, (lw_items){order, count}, s.y);
    LW_TRY(lw_pairwise_lower(LW_SQUARED_EUCLIDEAN, x, LW_PAIRS_SET, s.pairs, err));

    lw_job_stage(fit->job, "choosing width and lambda", 2);
    scan(&s);
    descend(&s, 2);
    lw_job_advance(fit->job, 1);
    if (s.rows < count) {
        s.rows = count;
        s.least = negative_log_likelihood(&s, s.best);
        descend(&s, 2);
    }
    descend(&s, M_SQRT2);
    fit->rate = s.best.rate;
    if (isnan(fit->lambda)) fit->lambda = s.best.lambda * ((double)fit->x.rows / (double)all);
    return lw_job_advance(fit->job, 1) ? LW_OK : lw_fail_cancelled(err);
}

/* A random `count` of the request's items, which are all training rows. */
static void subsample(lw_local_fit *fit, int64_t count, lw_ridge_request *request) {
    int64_t *rows = lw_identity(&fit->pool, fit->x.rows),
            *groups = LW_NEW(&fit->pool, int64_t, count);
    request->targets = lw_matrix_new(&fit->pool, LW_FLOAT64, count, fit->y.columns);
    if (fit->pool.failed) return;
    lw_random random = lw_random_stream(fit->job->seed, "fitted rows", 0);
    lw_random_choose(&random, rows, fit->x.rows, count);
    lw_sort_integers(rows, count);
    for (int64_t i = 0; i < count; i++) groups[i] = fit->groups->of[rows[i]];
    request->items = (lw_items){rows, count};
    request->groups = groups;
    lw_items_gather(fit->y, request->items, request->targets);
}

static lw_status adopt_held_out(lw_local_fit *fit, const lw_ridge *ridge, lw_items items,
                                lw_error *err) {
    const lw_ridge_errors *errors = &ridge->held_out;
    int64_t count = errors->positions.count, *own = LW_NEW(&fit->pool, int64_t, count);
    lw_queries *to = &fit->validation;
    *to = (lw_queries){lw_matrix_raw(&fit->pool, LW_FLOAT64, count, fit->x.columns), own};
    lw_queries_allocate(fit, to);
    if (fit->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) {
        own[i] = items.at[errors->positions.at[i]];
        for (int64_t k = 0; k < fit->y.columns; k++) {
            lw_matrix_set(to->mean, i, k,
                          lw_matrix_get(fit->y, own[i], k) -
                              lw_matrix_get(errors->residuals, i, k));
            lw_matrix_set(to->variance, i, k,
                          fmax(lw_matrix_get(errors->variances, i, k) - ridge->lambdas[k], 0));
        }
    }
    lw_items_gather(fit->x, (lw_items){own, count}, to->x);
    return lw_for_each_block(fit, to, "measuring distances", NULL, NULL, err);
}

static lw_status estimate_test_rows(lw_local_fit *fit, lw_ridge_rows *rows, lw_ridge ridge,
                                    lw_items known, lw_error *err) {
    lw_queries *test = &fit->test;
    lw_items asked = lw_items_range(&fit->pool, fit->x.rows, test->x.rows);
    if (fit->pool.failed) return lw_fail_memory(err);
    rows->more = test->x;
    for (int64_t k = 0; k < fit->y.columns; k++) ridge.calibrations[k] = (lw_calibration){1, 0};
    LW_TRY(lw_ridge_predict(&rows->kernel, &ridge, known, asked, fit->job, test->mean, err));
    LW_TRY(lw_ridge_error_bars(&rows->kernel, &ridge, known, asked, fit->job, test->variance, err));
    for (int64_t i = 0; i < asked.count; i++) {
        double *row = lw_matrix_row(test->variance, i);
        for (int64_t k = 0; k < fit->y.columns; k++)
            row[k] = fmax(row[k] * row[k] - ridge.lambdas[k], 0);
    }
    return lw_for_each_block(fit, test, "measuring distances", NULL, NULL, err);
}

lw_status lw_held_out_ridge(lw_local_fit *fit, lw_error *err) {
    lw_ridge_request request = lw_local_fit_request(fit);
    request.width = 1 / fit->rate;
    request.lambda = fit->lambda;
    request.one_lambda |= fit->settings->method == LW_GAUSSIAN_PROCESS;
    if (fit->settings->fitted_rows < fit->x.rows)
        subsample(fit, fit->settings->fitted_rows, &request);
    if (fit->pool.failed) return lw_fail_memory(err);
    lw_ridge_rows rows = lw_ridge_over_rows(LW_SQUARED_EUCLIDEAN, fit->x);
    lw_ridge ridge;
    LW_TRY(lw_ridge_fit(&rows.kernel, request, fit->job, &fit->pool, &ridge, err));
    if (!ridge.calibrations)
        return lw_fail(err, LW_ERR_NUMERIC,
                       "no rows can be held out at lambda %g, where the kernel matrix is nearly "
                       "singular; raise --lambda, or leave it out to have it chosen",
                       ridge.lambda);
    lw_ridge_trend trend = {0};
    if (!request.one_lambda && lw_ridge_takes_trend(request.width, request.lambda, fit->x.columns))
        LW_TRY(lw_ridge_fit_trend(fit->x, request, &ridge, &fit->pool, &trend, err));
    fit->rate = 1 / ridge.width;
    fit->lambda = ridge.lambda;
    fit->lambdas = ridge.lambdas;
    LW_TRY(adopt_held_out(fit, &ridge, request.items, err));
    LW_TRY(estimate_test_rows(fit, &rows, ridge, request.items, err));
    return lw_ridge_follow_trend(&trend, fit->test.x, fit->test.mean, err);
}

/* The likelihood takes the rows for independent, which those of given groups are not. */
lw_status lw_gaussian_process(lw_local_fit *fit, lw_error *err) {
    if (isnan(fit->rate + fit->lambda) && !fit->settings->groups)
        LW_TRY(maximise_evidence(fit, err));
    return lw_held_out_ridge(fit, err);
}
