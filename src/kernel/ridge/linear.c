/* Linear ridge regression through the normal equations, whose size is that of the features:
 * weights = (X'X + lambda I)^-1 X'Y. A fold is held out by subtracting its part of both products.
 */
#include <math.h>

#include "base/error.h"
#include "data/folds.h"
#include "kernel/ridge/ridge.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

/* Lambda is tried from the mean diagonal of X'X, rounded to a power of ten, downwards. */
enum { LAMBDAS = 12, FOLDS = 5, LARGEST_SEARCH = 50000 };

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

/* Loads a sample of the request's items, fold by fold, and returns the folds. */
static lw_partition load_folds(normal_equations *w, lw_matrix features,
                               const lw_ridge_request *request, lw_pool *pool) {
    lw_ridge_sample sample = lw_ridge_draw(request, LARGEST_SEARCH, pool);
    lw_partition folds = lw_folds_split(&sample.groups, (lw_strata){0}, FOLDS, request->seed, pool);
    int64_t count = sample.items.count, *items = LW_NEW(pool, int64_t, count);
    lw_matrix targets = lw_matrix_new(pool, LW_FLOAT64, count, request->targets.columns);
    if (pool->failed) return folds;
    for (int64_t i = 0; i < count; i++) items[i] = sample.items.at[folds.members[i]];
    lw_items_gather(sample.targets, (lw_items){folds.members, count}, targets);
    load(w, features, (lw_items){items, count}, targets, pool);
    return folds;
}

/* False if memory runs out. */
static bool choose_lambdas(normal_equations *w, lw_matrix features, const lw_ridge_request *request,
                           lw_pool *pool, double *lambdas) {
    lw_partition folds = load_folds(w, features, request, pool);
    lw_matrix losses = lw_matrix_new(pool, LW_FLOAT64, LAMBDAS, w->y.columns);
    if (pool->failed) return false;
    double trace = 0;
    bool singular[LAMBDAS] = {false};
    for (int64_t i = 0; i < w->products.rows; i++) trace += lw_matrix_get(w->products, i, i);
    double top = trace > 0 ? ceil(log10(trace / (double)w->products.rows)) + 1 : 0;
    for (int fold = 0; folds.count > 1 && fold < folds.count; fold++) {
        int64_t first = folds.starts[fold], count = lw_group_size(&folds, fold);
        lw_matrix x = lw_matrix_rows(w->x, first, count), y = lw_matrix_rows(w->y, first, count);
        lw_matrix residuals = lw_matrix_rows(w->residuals, 0, count);
        add_rows(w, -1, x, y);
        for (int i = 0; i < LAMBDAS; i++) {
            singular[i] |= !solve(w, pow(10, top - i));
            lw_matrix_copy(residuals, y);
            lw_multiply(-1, x, LW_PLAIN, w->weights, LW_PLAIN, 1, residuals);
            lw_ridge_add_losses(request, residuals, lw_matrix_row(losses, i));
        }
        add_rows(w, 1, x, y);
    }
    for (int64_t k = 0; k < losses.columns; k++) {
        int best = folds.count > 1 ? 0 : 4;
        for (int i = 1; i < LAMBDAS; i++)
            if (!singular[i] && lw_matrix_get(losses, i, k) < lw_matrix_get(losses, best, k))
                best = i;
        lambdas[k] = pow(10, top - best);
    }
    return true;
}

static lw_status solve_targets(normal_equations *w, const lw_ridge *ridge, int64_t *same,
                               lw_error *err) {
    for (int64_t k = 0; k < w->weights.columns; k++) {
        int64_t count = lw_ridge_same_lambda(ridge, w->weights.columns, k, same);
        if (count && !solve(w, ridge->lambdas[k]))
            return lw_fail(err, LW_ERR_NUMERIC,
                           "the features are dependent, and lambda %g is too small for that; raise "
                           "--lambda, or leave it out to have it chosen",
                           ridge->lambdas[k]);
        for (int64_t i = 0; i < count; i++)
            lw_matrix_copy(lw_matrix_columns(ridge->weights, same[i], 1),
                           lw_matrix_columns(w->weights, same[i], 1));
    }
    return LW_OK;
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
        .weights = lw_matrix_new(&own, LW_FLOAT64, d, targets),
        .residuals = lw_matrix_new(&own, LW_FLOAT64, n, targets),
    };
    int64_t *same = LW_NEW(&own, int64_t, targets);
    *ridge = (lw_ridge){.width = NAN,
                        .means = lw_matrix_new(pool, LW_FLOAT64, 1, targets),
                        .weights = lw_matrix_new(pool, LW_FLOAT64, d, targets),
                        .lambdas = LW_NEW(pool, double, targets)};
    if (pool->failed || own.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < targets; k++) ridge->lambdas[k] = request.lambda;
    if ((isnan(request.lambda) && !choose_lambdas(&w, features, &request, &own, ridge->lambdas)) ||
        !load(&w, features, request.items, request.targets, &own))
        return lw_fail_memory(err);
    ridge->lambda = ridge->lambdas[0];
    LW_TRY(solve_targets(&w, ridge, same, err));
    lw_matrix_copy(ridge->means, w.y_means);
    lw_multiply(-1, w.x_means, LW_PLAIN, ridge->weights, LW_PLAIN, 1, ridge->means);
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
