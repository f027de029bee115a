/* Linear ridge regression through the normal equations, whose size is that of the features:
 * weights = (X'X + lambda I)^-1 X'Y. A fold is held out by subtracting its part of both products.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "data/folds.h"
#include "data/statistics.h"
#include "kernel/ridge/ridge.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

/* Lambda is tried from the mean diagonal of X'X, rounded to a power of ten, downwards. */
enum { LAMBDAS = 12, FOLDS = 5, LARGEST_SEARCH = 50000 };

/* A trend is held out in more folds, as it is compared with a fit that loses only one group. */
enum { TREND_FOLDS = 20 };

/* By how many standard errors the kernel must beat the trend to count in full. */
static const double CLEAR_LEAD = 2;

/* In deviations of the target. A row that leads beyond this is in another unit, or holds a code for
 * a missing value, and is left to the kernel. */
static const double FARTHEST_TREND = 1e4;

typedef struct {
    lw_matrix x, y; /* the rows at hand, centred */
    lw_matrix x_means, y_means;
    lw_matrix products, moments; /* X'X and X'Y */
    lw_matrix system, weights, residuals;
} normal_equations;

/* Room for n rows of d features. Fails only through the pool. */
static normal_equations allocate(int64_t n, int64_t d, int64_t targets, lw_pool *pool) {
    return (normal_equations){
        .x = lw_matrix_raw(pool, LW_FLOAT64, n, d),
        .y = lw_matrix_new(pool, LW_FLOAT64, n, targets),
        .products = lw_matrix_new(pool, LW_FLOAT64, d, d),
        .moments = lw_matrix_new(pool, LW_FLOAT64, d, targets),
        .system = lw_matrix_raw(pool, LW_FLOAT64, d, d),
        .weights = lw_matrix_new(pool, LW_FLOAT64, d, targets),
        .residuals = lw_matrix_new(pool, LW_FLOAT64, n, targets),
    };
}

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

/* Loads the sample fold by fold, and returns the folds, which are `most` or fewer. */
static lw_partition load_folds(normal_equations *w, lw_matrix features,
                               const lw_ridge_sample *sample, int most, uint64_t seed,
                               lw_pool *pool) {
    lw_partition folds = lw_folds_split(&sample->groups, (lw_strata){0}, most, seed, pool);
    int64_t count = sample->items.count, *items = LW_NEW(pool, int64_t, count);
    lw_matrix targets = lw_matrix_new(pool, LW_FLOAT64, count, sample->targets.columns);
    if (pool->failed) return folds;
    for (int64_t i = 0; i < count; i++) items[i] = sample->items.at[folds.members[i]];
    lw_items_gather(sample->targets, (lw_items){folds.members, count}, targets);
    load(w, features, (lw_items){items, count}, targets, pool);
    return folds;
}

/* False if memory runs out. */
static bool choose_lambdas(normal_equations *w, lw_matrix features, const lw_ridge_request *request,
                           lw_pool *pool, double *lambdas) {
    lw_ridge_sample sample = lw_ridge_draw(request, LARGEST_SEARCH, pool);
    lw_partition folds = load_folds(w, features, &sample, FOLDS, request->seed, pool);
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
    normal_equations w = allocate(n, d, targets, &own);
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

/* Leaves in `w->residuals` those of the fold's rows under the fit to the others, whose means are
 * not quite 0. `means` has room for a row of features and targets. */
static lw_status hold_out_fold(normal_equations *w, const lw_ridge *linear, int64_t first,
                               int64_t count, lw_matrix means, int64_t *same, lw_error *err) {
    lw_matrix x = lw_matrix_rows(w->x, first, count), y = lw_matrix_rows(w->y, first, count);
    lw_matrix x_mean = lw_matrix_columns(means, 0, x.columns),
              y_mean = lw_matrix_columns(means, x.columns, y.columns);
    double others = (double)(w->x.rows - count), *mean = means.data;
    memset(mean, 0, means.columns * sizeof *mean);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j < x.columns; j++) mean[j] -= lw_matrix_get(x, i, j) / others;
        for (int64_t k = 0; k < y.columns; k++)
            mean[x.columns + k] -= lw_matrix_get(y, i, k) / others;
    }
    add_rows(w, -1, x, y);
    add_rows(w, -others, x_mean, y_mean);
    LW_TRY(solve_targets(w, linear, same, err));
    add_rows(w, others, x_mean, y_mean);
    add_rows(w, 1, x, y);
    lw_matrix_copy(linear->means, y_mean);
    lw_multiply(-1, x_mean, LW_PLAIN, linear->weights, LW_PLAIN, 1, linear->means);
    lw_matrix_copy(lw_matrix_rows(w->residuals, first, count), y);
    lw_ridge_add_linear(linear, -1, x, lw_matrix_rows(w->residuals, first, count));
    return LW_OK;
}

/* The held-out residuals of a linear model with these lambdas, in the targets' units. */
static lw_status hold_out_linear(lw_matrix features, const lw_ridge_sample *sample, double *lambdas,
                                 uint64_t seed, lw_matrix residuals, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t d = features.columns, targets = residuals.columns,
            *same = LW_NEW(&pool, int64_t, targets);
    normal_equations w = allocate(residuals.rows, d, targets, &pool);
    lw_ridge linear = {.means = lw_matrix_new(&pool, LW_FLOAT64, 1, targets),
                       .weights = lw_matrix_new(&pool, LW_FLOAT64, d, targets),
                       .lambdas = lambdas};
    lw_matrix means = lw_matrix_new(&pool, LW_FLOAT64, 1, d + targets);
    double *zeros = LW_NEW(&pool, double, targets);
    lw_partition folds = load_folds(&w, features, sample, TREND_FOLDS, seed, &pool);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t fold = 0; fold < folds.count; fold++)
        LW_TRY(hold_out_fold(&w, &linear, folds.starts[fold], lw_group_size(&folds, fold), means,
                             same, err));
    lw_scale_columns(w.residuals, w.residuals, zeros, sample->deviations, INFINITY);
    lw_items_scatter(w.residuals, (lw_items){folds.members, residuals.rows}, residuals);
    return LW_OK;
}

typedef struct {
    double reach, share;
} trust;

/* Takes two predictions, or their residuals. */
static double combine(trust t, double linear, double kernel) {
    double size = fabs(kernel - linear);
    return linear + copysign(t.share * fmax(fmin(size, 2 * t.reach - size), 0), kernel - linear);
}

/* From the held-out residuals of one target under the trend and under the kernel. The lead's
 * standard error counts groups. */
static trust choose_trust(lw_matrix linear, lw_matrix kernel, const lw_partition *groups) {
    double largest = 0, linear_loss = DBL_MIN, kernel_loss = 0, lead = 0, squares = 0;
    for (int64_t i = 0; i < linear.rows; i++) {
        largest = fmax(largest, fabs(lw_matrix_get(linear, i, 0)));
        linear_loss += fabs(lw_matrix_get(linear, i, 0));
        kernel_loss += fabs(lw_matrix_get(kernel, i, 0));
    }
    trust t = {largest * fmax(2 - kernel_loss / linear_loss, 1), 1};
    for (int64_t group = 0; group < groups->count; group++) {
        const int64_t *rows = lw_group_members(groups, group);
        double gain = 0;
        for (const int64_t *i = rows; i < rows + lw_group_size(groups, group); i++) {
            double miss = lw_matrix_get(linear, *i, 0);
            gain += fabs(miss) - fabs(combine(t, miss, lw_matrix_get(kernel, *i, 0)));
        }
        lead += gain;
        squares += gain * gain;
    }
    double count = (double)groups->count,
           error = sqrt(fmax(squares - lead * lead / count, 0) * count / (count - 1));
    if (lead <= CLEAR_LEAD * error) t.share = lead > 0 ? lead / (CLEAR_LEAD * error) : 0;
    return t;
}

/* Slopes that explain nothing would only amplify a far row. So a target's trend is its mean, unless
 * the held-out squares fall by as much as a slope of two standard errors would take off. */
static void drop_idle_slopes(const lw_ridge_request *request, const lw_ridge_sample *sample,
                             int64_t k, lw_matrix misses, const lw_ridge *linear) {
    double n = (double)misses.rows, unit = sample->deviations[k], squares = 0, mean = 0;
    for (int64_t i = 0; i < misses.rows; i++) squares += pow(lw_matrix_get(misses, i, k), 2);
    if (squares < (n - CLEAR_LEAD * CLEAR_LEAD) * unit * unit) return;
    for (int64_t i = 0; i < misses.rows; i++)
        lw_matrix_set(misses, i, k, lw_matrix_get(sample->targets, i, k) * unit * n / (n - 1));
    for (int64_t i = 0; i < request->targets.rows; i++)
        mean += lw_matrix_get(request->targets, i, k) / (double)request->targets.rows;
    for (int64_t j = 0; j < linear->weights.rows; j++) lw_matrix_set(linear->weights, j, k, 0);
    lw_matrix_set(linear->means, 0, k, mean);
}

lw_status lw_ridge_fit_trend(lw_matrix features, lw_ridge_request request, lw_ridge *ridge,
                             lw_pool *pool, lw_ridge_trend *trend, lw_error *err) {
    LW_LOCAL_POOL(own);
    *trend = (lw_ridge_trend){0};
    lw_matrix errors = ridge->held_out.residuals;
    if (!ridge->calibrations) return LW_OK;
    lw_ridge_sample sample = lw_ridge_draw(&request, errors.rows, &own);
    lw_matrix misses = lw_matrix_new(&own, LW_FLOAT64, errors.rows, errors.columns);
    lw_matrix reaches = lw_matrix_new(pool, LW_FLOAT64, 1, errors.columns);
    lw_matrix shares = lw_matrix_new(pool, LW_FLOAT64, 1, errors.columns);
    if (own.failed || pool->failed) return lw_fail_memory(err);
    lw_ridge linear;
    lw_status status = lw_ridge_fit_linear(features, request, pool, &linear, NULL);
    if (status == LW_OK)
        status = hold_out_linear(features, &sample, linear.lambdas, request.seed, misses, NULL);
    if (status != LW_OK) return status == LW_ERR_NUMERIC ? LW_OK : lw_fail_memory(err);
    for (int64_t k = 0; k < errors.columns; k++) {
        drop_idle_slopes(&request, &sample, k, misses, &linear);
        trust t = choose_trust(lw_matrix_columns(misses, k, 1), lw_matrix_columns(errors, k, 1),
                               &sample.groups);
        lw_matrix_set(reaches, 0, k, t.reach);
        lw_matrix_set(shares, 0, k, t.share);
        for (int64_t i = 0; i < errors.rows; i++)
            lw_matrix_set(errors, i, k,
                          combine(t, lw_matrix_get(misses, i, k), lw_matrix_get(errors, i, k)));
    }
    ridge->calibrations = lw_calibrate(errors, ridge->held_out.variances, pool);
    *trend = (lw_ridge_trend){linear.weights, linear.means, reaches, shares};
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_ridge_follow_trend(const lw_ridge_trend *trend, lw_matrix features,
                                lw_matrix predictions, lw_error *err) {
    LW_LOCAL_POOL(pool);
    if (!trend->reaches.data) return LW_OK;
    lw_matrix linear = lw_matrix_new(&pool, LW_FLOAT64, predictions.rows, predictions.columns);
    if (pool.failed) return lw_fail_memory(err);
    lw_ridge_add_linear(&(lw_ridge){.means = trend->bias, .weights = trend->weights}, 1, features,
                        linear);
    for (int64_t i = 0; i < linear.rows; i++) {
        for (int64_t k = 0; k < linear.columns; k++) {
            trust t = {lw_matrix_get(trend->reaches, 0, k), lw_matrix_get(trend->shares, 0, k)};
            double value = lw_matrix_get(linear, i, k);
            if (fabs(value) < FARTHEST_TREND)
                lw_matrix_set(predictions, i, k,
                              combine(t, value, lw_matrix_get(predictions, i, k)));
        }
    }
    return LW_OK;
}
