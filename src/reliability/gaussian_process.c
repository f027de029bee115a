/* The Gaussian process (Montavon 2013, section C.1) with a prior variance of 1 for the standardised
 * labels. Its variance is that of the function, and depends on where the training rows lie, not on
 * their labels. */
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "kernel/gram.h"
#include "kernel/ridge/posterior.h"
#include "linalg/blas.h"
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
 * rows, then a descent on more. Ridge regression's search by held-out error will not do here. It
 * often ends at a very wide kernel with next to no noise, whose mean is as good but whose variance
 * is far too small. */
static lw_status maximise_evidence(lw_local_fit *fit, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t all = fit->x.rows, count = LW_MIN(all, SEARCHED_ROWS);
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
    fit->lambda = s.best.lambda;
    return lw_job_advance(fit->job, 1) ? LW_OK : lw_fail_cancelled(err);
}

/* With G = (K + lambda I)^-1, leaving row i out gives the residual (G y)_i / G_ii and the variance
 * 1 / G_ii - lambda. G_ii is the squared norm of L^-1 e_i. */
static lw_status leave_out(lw_local_fit *fit, lw_triangle factor, lw_matrix weights,
                           lw_error *err) {
    lw_queries *validation = &fit->validation;
    lw_matrix units = lw_matrix_new(&fit->pool, LW_FLOAT64, factor.size, validation->x.rows);
    if (!units.data) return lw_fail_memory(err);
    for (int64_t i = 0; i < units.columns; i++) lw_matrix_set(units, validation->own[i], i, 1);
    lw_triangle_forward(factor, units);
    for (int64_t i = 0; i < units.columns; i++) {
        int64_t row = validation->own[i];
        double inverse = 0;
        for (int64_t k = row; k < units.rows; k++) inverse += pow(lw_matrix_get(units, k, i), 2);
        for (int64_t j = 0; j < weights.columns; j++) {
            double residual = lw_matrix_get(weights, row, j) / inverse;
            lw_matrix_set(validation->mean, i, j, lw_matrix_get(fit->y, row, j) - residual);
            lw_matrix_set(validation->variance, i, j, fmax(1 / inverse - fit->lambda, 0));
        }
    }
    return LW_OK;
}

typedef struct {
    double width, *variance;
    lw_triangle factor;
    lw_matrix weights, scratch;
} fitted_process;

static void predict_block(void *context, lw_queries *queries, int64_t first, lw_matrix block) {
    const fitted_process *fitted = context;
    lw_pairwise_kernel(block, fitted->width, block);
    lw_multiply(1, block, LW_PLAIN, fitted->weights, LW_PLAIN, 0,
                lw_matrix_rows(queries->mean, first, block.rows));
    for (int64_t i = 0; i < block.rows; i++) fitted->variance[i] = 1;
    lw_posterior_variance(fitted->factor, block, fitted->scratch, fitted->variance);
    for (int64_t i = 0; i < block.rows; i++)
        for (int64_t j = 0; j < fitted->weights.columns; j++)
            lw_matrix_set(queries->variance, first + i, j, fitted->variance[i]);
}

lw_status lw_gaussian_process(lw_local_fit *fit, lw_error *err) {
    if (isnan(fit->rate) || isnan(fit->lambda)) LW_TRY(maximise_evidence(fit, err));
    lw_pool *pool = &fit->pool;
    int64_t n = fit->x.rows, block = LW_MIN(fit->test.x.rows, lw_block_rows(n));
    lw_ridge_rows rows = lw_ridge_over_rows(LW_SQUARED_EUCLIDEAN, fit->x);
    lw_items all = lw_items_range(pool, 0, n);
    fitted_process fitted = {.width = 1 / fit->rate,
                             .variance = LW_NEW(pool, double, block),
                             .weights = lw_matrix_new(pool, LW_FLOAT64, n, fit->y.columns),
                             .scratch = lw_matrix_raw(pool, LW_FLOAT64, n, block)};
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_factor(&rows.kernel, all, fitted.width, fit->lambda, fit->job, pool,
                           &fitted.factor, err));
    lw_matrix_copy(fitted.weights, fit->y);
    lw_triangle_solve(fitted.factor, fitted.weights);
    LW_TRY(leave_out(fit, fitted.factor, fitted.weights, err));
    return lw_for_each_block(fit, &fit->test, "estimating", predict_block, &fitted, err);
}
