/* The choice of width and lambdas: a coarse grid on a few items, then a descent on more and more.
 * A factorisation costs the cube of its size, so the early rounds are nearly free. Each one gives
 * the held-out errors of all targets. */
#include "kernel/ridge/search.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "kernel/ridge/held_out.h"

/* Widths are powers of two, so that the folds of a cross-validation tend to agree on one. Around
 * the usual distance they run from 2^-8 to 2^12 times it. Lambda runs from 1e-11 to 1e4 by half
 * decades. */
enum { WIDTHS = 21, USUAL_WIDTH = 8, DECADE = 2, LAMBDA_ONE = 11 * DECADE, LAMBDAS = 31 };

static const int64_t ROUNDS[] = {400, 1500, LW_RIDGE_SEARCHED};

/* A step must shrink an error to this share to be worth the further steps. */
static const double WORTH_A_STEP = 0.998, WORTH_A_COSTLY_KERNEL = 0.93;

/* One width, and each target's best lambda there so far, as places in the grid. */
typedef struct {
    int width, *lambdas;
    bool tried[LAMBDAS];
    double *losses;
    lw_matrix residuals, variances; /* a row for each run of copies */
} candidate;

typedef struct {
    lw_ridge_kernel *kernel;
    const lw_ridge_request *request;
    lw_job *job;
    int64_t targets, copies;
    double width; /* NaN while it is searched */
    int usual_power;
    candidate best, other;
    double *losses;

    /* Of the current round. `y` is the sample's targets and a column of ones. */
    lw_ridge_sample sample;
    bool visited[WIDTHS];
    lw_matrix gram, system, y, residuals, training_means;
    double gram_width, *variances;
} ridge_search;

static double width_at(const ridge_search *s, int place) {
    return isnan(s->width) ? ldexp(1, s->usual_power + place - USUAL_WIDTH) : s->width;
}

static double lambda_at(const ridge_search *s, int place) {
    double given = s->request->lambda;
    return isnan(given) ? pow(10, (double)(place - LAMBDA_ONE) / DECADE) : given;
}

/* Each width of a costly kernel is computed anew, in the search and then for every fold that
 * chooses it. So that one starts from its usual width, and leaves it only for a clear gain. */
static bool is_costly(const ridge_search *s) {
    return s->kernel->precompute != NULL;
}

/* A fit subtracts the mean of the targets that it sees. Residuals are linear in the targets, so
 * those of the column of ones tell what that changes. Then each run of copies becomes its mean, at
 * the top of the residuals and variances. */
static void finish_residuals(ridge_search *s) {
    for (int64_t i = 0; i < s->y.rows; i++) {
        const double *from = lw_matrix_row(s->residuals, i), ones = from[s->targets];
        const double *means = lw_matrix_row(s->training_means, s->sample.groups.of[i]);
        double *to = lw_matrix_row(s->residuals, i / s->copies), share = 1 / (double)s->copies;
        bool first = i % s->copies == 0;
        for (int64_t k = 0; k < s->targets; k++)
            to[k] = (first ? 0 : to[k]) + share * (from[k] - means[k] * ones);
        double *variance = &s->variances[i / s->copies];
        *variance = (first ? 0 : *variance) + share * s->variances[i];
    }
}

static void keep_improvements(ridge_search *s, candidate *c, int lambda) {
    lw_matrix found = lw_matrix_block(s->residuals, 0, 0, c->residuals.rows, s->targets);
    memset(s->losses, 0, s->targets * sizeof *s->losses);
    lw_ridge_add_losses(s->request, found, s->losses);
    for (int64_t k = 0; k < s->targets; k++) {
        if (!(s->losses[k] < WORTH_A_STEP * c->losses[k])) continue;
        c->losses[k] = s->losses[k];
        c->lambdas[k] = lambda;
        for (int64_t i = 0; i < found.rows; i++) {
            lw_matrix_set(c->residuals, i, k, lw_matrix_get(found, i, k));
            lw_matrix_set(c->variances, i, k, s->variances[i]);
        }
    }
}

/* A lambda that is too small for the precision is passed over. */
static lw_status try_lambda(ridge_search *s, candidate *c, int lambda, lw_error *err) {
    if (!isnan(s->request->lambda)) lambda = LAMBDA_ONE;
    if (lambda < 0 || lambda >= LAMBDAS || c->tried[lambda]) return LW_OK;
    c->tried[lambda] = true;
    double width = width_at(s, c->width);
    if (width != s->gram_width) {
        s->gram_width = width;
        LW_TRY(s->kernel->fill(s->kernel, width, s->sample.items, (lw_items){0}, s->gram, err));
    }
    for (int64_t i = 0; i < s->gram.rows; i++)
        memcpy(lw_matrix_row(s->system, i), lw_matrix_row(s->gram, i), (i + 1) * sizeof(double));
    lw_status status = lw_ridge_invert(s->system, 0, lambda_at(s, lambda), NULL)
                           ? lw_ridge_held_out_variances(s->system, s->y, &s->sample.groups,
                                                         s->residuals, s->variances, NULL)
                           : LW_ERR_NUMERIC;
    if (status == LW_ERR_MEMORY) return lw_fail_memory(err);
    if (status == LW_OK) {
        finish_residuals(s);
        keep_improvements(s, c, lambda);
    }
    return lw_job_advance(s->job, 0) ? LW_OK : lw_fail_cancelled(err);
}

/* Moves each target's lambda by `step` for as long as that helps. */
static lw_status descend_lambdas(ridge_search *s, candidate *c, int step, lw_error *err) {
    for (int64_t k = 0; k < s->targets; k++) {
        /* More items may need a larger lambda to be solved at all. */
        for (int at = c->lambdas[k]; at < LAMBDAS && isinf(c->losses[k]); at += DECADE)
            LW_TRY(try_lambda(s, c, at, err));
        for (int from = -1; from != c->lambdas[k];) {
            from = c->lambdas[k];
            LW_TRY(try_lambda(s, c, from - step, err));
            if (from == c->lambdas[k]) LW_TRY(try_lambda(s, c, from + step, err));
        }
    }
    return LW_OK;
}

static void start_candidate(ridge_search *s, candidate *c, int width) {
    c->width = width;
    s->visited[width] = true;
    memset(c->tried, 0, sizeof c->tried);
    for (int64_t k = 0; k < s->targets; k++) c->losses[k] = INFINITY;
}

/* The logarithm of the product of the errors. They are nearly level along a valley of widths, and
 * the more items there are beyond the largest sample, the more they can make of its narrow end.
 * With eight times as many, a doubled width must gain 0.8%.
 *
 * On few items some far width wins by chance, often with a lambda at the limit of the precision. So
 * past eight times the usual width, or an eighth, each step must repay a unit of log-likelihood. */
static double cost_of(const ridge_search *s, const candidate *c) {
    double beyond = fmax(1, (double)s->request->items.count / LW_RIDGE_SEARCHED);
    int unusual = LW_MAX(abs(c->width - USUAL_WIDTH) - 3, 0);
    double cost = 0.004 * c->width * log(beyond) + unusual / (double)s->y.rows;
    for (int64_t k = 0; k < (s->request->one_lambda ? 1 : s->targets); k++)
        cost += log(c->losses[k] + DBL_MIN);
    return cost;
}

static void keep_better_width(ridge_search *s) {
    bool needs_new_kernel =
        is_costly(s) && abs(s->other.width - USUAL_WIDTH) > abs(s->best.width - USUAL_WIDTH);
    double worth = needs_new_kernel ? WORTH_A_COSTLY_KERNEL : WORTH_A_STEP;
    if (!(cost_of(s, &s->other) < cost_of(s, &s->best) + log(worth))) return;
    candidate former = s->best;
    s->best = s->other;
    s->other = former;
}

/* Tries every second decade from 1 down to `lowest`. */
static lw_status scan_width(ridge_search *s, int width, int lowest, lw_error *err) {
    start_candidate(s, &s->other, width);
    for (int lambda = LAMBDA_ONE; lambda >= lowest; lambda -= 2 * DECADE)
        LW_TRY(try_lambda(s, &s->other, lambda, err));
    keep_better_width(s);
    return LW_OK;
}

static lw_status scan(ridge_search *s, lw_error *err) {
    if (is_costly(s) || !isnan(s->width)) return scan_width(s, USUAL_WIDTH, 0, err);
    for (int width = 2; width < WIDTHS - 2; width += 2) LW_TRY(scan_width(s, width, 0, err));
    /* The scan was too coarse to rule any out. */
    memset(s->visited, 0, sizeof s->visited);
    s->visited[s->best.width] = true;
    return LW_OK;
}

/* A wider kernel needs a smaller lambda, so the valley runs along that diagonal. */
static lw_status step_width(ridge_search *s, int direction, lw_error *err) {
    int width = s->best.width + direction * (is_costly(s) ? 3 : 1);
    if (!isnan(s->width) || width < 0 || width >= WIDTHS || s->visited[width]) return LW_OK;
    start_candidate(s, &s->other, width);
    for (int64_t k = 0; k < s->targets; k++) {
        LW_TRY(try_lambda(s, &s->other, s->best.lambdas[k], err));
        LW_TRY(try_lambda(s, &s->other, s->best.lambdas[k] - direction * DECADE, err));
    }
    keep_better_width(s);
    return LW_OK;
}

static lw_status descend(ridge_search *s, lw_error *err) {
    for (int from = -1; from != s->best.width;) {
        from = s->best.width;
        LW_TRY(descend_lambdas(s, &s->best, DECADE, err));
        LW_TRY(step_width(s, -1, err));
        if (from == s->best.width) LW_TRY(step_width(s, 1, err));
    }
    return LW_OK;
}

static lw_status explore(ridge_search *s, int round, bool last, lw_error *err) {
    memset(s->visited, 0, sizeof s->visited);
    s->gram_width = NAN;
    start_candidate(s, &s->best, s->best.width);
    if (round == 0) LW_TRY(scan(s, err));
    LW_TRY(descend_lambdas(s, &s->best, DECADE, err));
    /* A signal too weak for the first round leaves it anywhere, so offer a second start. */
    if (round == 1 && abs(s->best.width - USUAL_WIDTH) > 1)
        LW_TRY(scan_width(s, USUAL_WIDTH, LAMBDA_ONE - 2 * DECADE, err));
    if (last || round > 0 || !is_costly(s)) LW_TRY(descend(s, err));
    /* Half decades gain little on many items, where they cost most. */
    return last && round < 2 ? descend_lambdas(s, &s->best, 1, err) : LW_OK;
}

/* The targets are centred, so the mean of the other groups follows from a group's own sum. */
static void fill_targets(ridge_search *s) {
    const lw_partition *groups = &s->sample.groups;
    lw_matrix_copy(s->y, s->sample.targets);
    for (int64_t i = 0; i < s->y.rows; i++) {
        double *y = lw_matrix_row(s->y, i),
               *means = lw_matrix_row(s->training_means, groups->of[i]);
        double others = (double)(s->y.rows - lw_group_size(groups, groups->of[i]));
        for (int64_t k = 0; k < s->targets; k++) means[k] -= y[k] / others;
        y[s->targets] = 1;
    }
}

static lw_status export_errors(const ridge_search *s, lw_pool *pool, lw_ridge *ridge,
                               lw_error *err) {
    int64_t runs = s->best.residuals.rows, *positions = LW_NEW(pool, int64_t, runs);
    lw_ridge_errors errors = {{positions, runs},
                              lw_matrix_new(pool, LW_FLOAT64, runs, s->targets),
                              lw_matrix_new(pool, LW_FLOAT64, runs, s->targets)};
    if (pool->failed) return lw_fail_memory(err);
    lw_matrix_copy(errors.variances, s->best.variances);
    for (int64_t i = 0; i < runs; i++) {
        positions[i] = s->sample.positions.at[i * s->copies];
        for (int64_t k = 0; k < s->targets; k++)
            lw_matrix_set(errors.residuals, i, k,
                          lw_matrix_get(s->best.residuals, i, k) * s->sample.deviations[k]);
    }
    ridge->held_out = errors;
    ridge->calibrations = lw_calibrate(errors.residuals, errors.variances, pool);
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

/* The last round leaves its held-out errors in `ridge` and `kept`. */
static lw_status run_round(ridge_search *s, int round, bool last, lw_pool *kept, lw_ridge *ridge,
                           lw_error *err) {
    LW_LOCAL_POOL(pool);
    s->sample = lw_ridge_draw(s->request, ROUNDS[round], &pool);
    int64_t count = s->sample.items.count;
    s->gram = lw_matrix_raw(&pool, LW_FLOAT64, count, count);
    s->system = lw_matrix_raw(&pool, LW_FLOAT64, count, count);
    s->y = lw_matrix_new(&pool, LW_FLOAT64, count, s->targets + 1);
    s->residuals = lw_matrix_new(&pool, LW_FLOAT64, count, s->targets + 1);
    s->training_means = lw_matrix_new(&pool, LW_FLOAT64, s->sample.groups.count, s->targets);
    s->variances = LW_NEW(&pool, double, count);
    for (int i = 0; i < 2; i++) {
        candidate *c = i ? &s->other : &s->best;
        c->residuals = lw_matrix_new(&pool, LW_FLOAT64, count / s->copies, s->targets);
        c->variances = lw_matrix_new(&pool, LW_FLOAT64, count / s->copies, s->targets);
    }
    if (pool.failed) return lw_fail_memory(err);
    if (s->sample.groups.count < 2) return LW_OK;
    fill_targets(s);
    LW_TRY(explore(s, round, last, err));
    return last && isfinite(s->best.losses[0]) ? export_errors(s, kept, ridge, err) : LW_OK;
}

static lw_status find_usual_power(ridge_search *s, lw_error *err) {
    LW_LOCAL_POOL(pool);
    double width;
    lw_items items = lw_ridge_draw(s->request, ROUNDS[0], &pool).items;
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(s->kernel->usual_width(s->kernel, items, &width, err));
    s->usual_power = isnormal(width) ? ilogb(width) : 0;
    return LW_OK;
}

static lw_status run_rounds(ridge_search *s, lw_pool *pool, lw_ridge *ridge, lw_error *err) {
    int last = 0;
    while (last < LW_COUNT(ROUNDS) - 1 && s->request->items.count > ROUNDS[last]) last++;
    bool open = isnan(s->width + s->request->lambda);
    if (s->job && (open || s->request->calibrate))
        lw_job_stage(s->job, open ? "width and lambda" : "held-out errors", LW_COUNT(ROUNDS));
    if (isnan(s->width)) LW_TRY(find_usual_power(s, err));
    for (int round = 0; round < LW_COUNT(ROUNDS); round++) {
        if (is_costly(s) && (round == LW_COUNT(ROUNDS) - 1 || !isnan(s->width))) {
            s->width = width_at(s, s->best.width);
            LW_TRY(s->kernel->precompute(s->kernel, s->width, err));
        }
        if (open ? round <= last : round == last && s->request->calibrate)
            LW_TRY(run_round(s, round, round == last, pool, ridge, err));
        lw_job_advance(s->job, round < LW_COUNT(ROUNDS) - 1);
    }
    return LW_OK;
}

lw_status lw_ridge_choose(lw_ridge_kernel *kernel, const lw_ridge_request *request, lw_job *job,
                          lw_pool *pool, lw_ridge *ridge, lw_error *err) {
    LW_LOCAL_POOL(own);
    int64_t targets = request->targets.columns;
    ridge_search s = {
        .kernel = kernel,
        .request = request,
        .job = job,
        .targets = targets,
        .copies = LW_MAX(request->copies, 1),
        .width = request->width,
        .best = {USUAL_WIDTH, LW_NEW(&own, int, targets), .losses = LW_NEW(&own, double, targets)},
        .other = {USUAL_WIDTH, LW_NEW(&own, int, targets), .losses = LW_NEW(&own, double, targets)},
        .losses = LW_NEW(&own, double, targets)};
    *ridge = (lw_ridge){.lambdas = LW_NEW(pool, double, targets)};
    if (own.failed || pool->failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < targets; k++) s.best.lambdas[k] = LAMBDA_ONE - 3 * DECADE;
    LW_TRY(run_rounds(&s, pool, ridge, err));
    for (int64_t k = 0; k < targets; k++) ridge->lambdas[k] = lambda_at(&s, s.best.lambdas[k]);
    ridge->width = width_at(&s, s.best.width);
    ridge->lambda = ridge->lambdas[0];
    return LW_OK;
}
