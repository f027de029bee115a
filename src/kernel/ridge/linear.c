/* Linear ridge regression through the normal equations, whose size is that of the features:
 * weights = (X'X + lambda I)^-1 X'Y. A fold is held out by subtracting its part of both products.
 */
#include <math.h>

#include "base/error.h"
#include "kernel/ridge/ridge.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

/* Lambda is tried from the mean diagonal of X'X, rounded to a power of ten, downwards. */
enum { LAMBDAS = 12, LARGEST_SEARCH = 50000 };

typedef struct {
    lw_matrix x, y; /* the rows at hand, centred */
    lw_matrix x_means, y_means;
    lw_matrix products, moments; /* X'X and X'Y */
    lw_matrix system, weights, residuals;
} normal_equations;

/* False if memory runs out. */
static bool load(normal_equations *w, lw_matrix features, lw_items items, lw_matrix targets,
                 lw_pool *pool) {
    if (pool->failed) return false;
    w->x.rows = w->y.rows = items.count;
    lw_items_gather(features, items, w->x);
    lw_matrix_copy(w->y, targets);
    w->x_means = lw_ridge_centre(w->x, pool);
    w->y_means = lw_ridge_centre(w->y, pool);
    lw_multiply_self(1, w->x, LW_TRANSPOSED, 0, w->products);
    lw_multiply(1, w->x, LW_TRANSPOSED, w->y, LW_PLAIN, 0, w->moments);
    return !pool->failed;
}

static void add_rows(normal_equations *w, double sign, lw_matrix x, lw_matrix y) {
    lw_multiply_self(sign, x, LW_TRANSPOSED, 1, w->products);
    lw_multiply(sign, x, LW_TRANSPOSED, y, LW_PLAIN, 1, w->moments);
}

static bool solve(normal_equations *w, double lambda) {
    lw_matrix_copy(w->system, w->products);
    for (int64_t i = 0; i < w->system.rows; i++)
        ((double *)lw_matrix_row(w->system, i))[i] += lambda;
    if (!lw_cholesky(w->system)) return false;
    lw_matrix_copy(w->weights, w->moments);
    lw_cholesky_solve(w->system, w->weights);
    return true;
}

static double choose_lambda(normal_equations *w, const lw_ridge_split *split, bool squared) {
    double trace = 0, losses[LAMBDAS] = {0};
    for (int64_t i = 0; i < w->products.rows; i++) trace += lw_matrix_get(w->products, i, i);
    double top = trace > 0 ? ceil(log10(trace / (double)w->products.rows)) + 1 : 0;
    if (split->folds < 2) return pow(10, top - 4);
    for (int fold = 0; fold < split->folds; fold++) {
        int64_t first = split->starts[fold], count = split->starts[fold + 1] - first;
        lw_matrix x = lw_matrix_rows(w->x, first, count), y = lw_matrix_rows(w->y, first, count);
        lw_matrix residuals = lw_matrix_rows(w->residuals, 0, count);
        add_rows(w, -1, x, y);
        for (int i = 0; i < LAMBDAS; i++) {
            if (!solve(w, pow(10, top - i))) losses[i] = INFINITY;
            lw_matrix_copy(residuals, y);
            lw_multiply(-1, x, LW_PLAIN, w->weights, LW_PLAIN, 1, residuals);
            losses[i] += lw_ridge_loss(residuals, squared);
        }
        add_rows(w, 1, x, y);
    }
    int best = 0;
    for (int i = 1; i < LAMBDAS; i++)
        if (losses[i] < losses[best]) best = i;
    return pow(10, top - best);
}

lw_status lw_ridge_fit_linear(lw_matrix features, lw_ridge_request request, lw_pool *pool,
                              lw_ridge *ridge, lw_error *err) {
    int64_t n = request.items.count, d = features.columns, targets = request.targets.columns;
    LW_LOCAL_POOL(own);
    normal_equations w = {
        .x = lw_matrix_raw(&own, LW_FLOAT64, n, d),
        .y = lw_matrix_new(&own, LW_FLOAT64, n, targets),
        .products = lw_matrix_new(&own, LW_FLOAT64, d, d),
        .moments = lw_matrix_new(&own, LW_FLOAT64, d, targets),
        .system = lw_matrix_raw(&own, LW_FLOAT64, d, d),
        .weights = lw_matrix_new(pool, LW_FLOAT64, d, targets),
        .residuals = lw_matrix_new(&own, LW_FLOAT64, n, targets),
    };
    *ridge =
        (lw_ridge){NAN, request.lambda, lw_matrix_new(pool, LW_FLOAT64, 1, targets), w.weights};
    if (pool->failed) return lw_fail_memory(err);
    if (isnan(ridge->lambda)) {
        lw_ridge_split split = lw_ridge_split_sample(&request, LARGEST_SEARCH, &own);
        if (!load(&w, features, split.items, split.targets, &own)) return lw_fail_memory(err);
        ridge->lambda = choose_lambda(&w, &split, request.squared_error);
    }
    if (!load(&w, features, request.items, request.targets, &own)) return lw_fail_memory(err);
    if (!solve(&w, ridge->lambda))
        return lw_fail(err, LW_ERR_NUMERIC,
                       "the features are dependent, and lambda %g is too small for that; raise "
                       "--lambda, or leave it out to have it chosen",
                       ridge->lambda);
    lw_matrix_copy(ridge->means, w.y_means);
    lw_multiply(-1, w.x_means, LW_PLAIN, w.weights, LW_PLAIN, 1, ridge->means);
    return LW_OK;
}

void lw_ridge_add_linear(const lw_ridge *ridge, double sign, lw_matrix features, lw_matrix out) {
    const double *means = ridge->means.data;
    lw_multiply(sign, features, LW_PLAIN, ridge->weights, LW_PLAIN, 1, out);
    for (int64_t i = 0; i < out.rows; i++) {
        double *row = lw_matrix_row(out, i);
        for (int64_t k = 0; k < out.columns; k++) row[k] += sign * means[k];
    }
}
