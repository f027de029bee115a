/* The choice of width and lambda: a coarse grid on a few items, then a descent on more and more.
 * A factorisation costs the cube of its size, so the early rounds are nearly free. */
#include "kernel/ridge/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

/* Widths are powers of two, so that the folds of a cross-validation tend to agree on one. Around
 * the usual distance they run from 2^-8 to 2^12 times it, and lambda from 1e-11 to 1e2. */
enum { WIDTHS = 21, USUAL_WIDTH = 8, LAMBDAS = 14, LAMBDA_ONE = 11 };

typedef struct {
    int width, lambda;
} grid_point;

typedef struct {
    lw_ridge_kernel *kernel;
    const lw_ridge_request *request;
    lw_job *job;
    double width, lambda; /* NaN while they are searched */
    int usual_power;
    grid_point best;

    /* Of the current round. */
    lw_ridge_split split;
    int64_t held_folds;
    lw_matrix gram, system, weights, residuals;
    lw_matrix averaged; /* with copies: the held-out rows of the kernel, as means over them */
    int64_t *siblings;
    double gram_width, losses[WIDTHS][LAMBDAS], least;
} ridge_search;

static double width_at(const ridge_search *s, grid_point p) {
    return isnan(s->width) ? ldexp(1, s->usual_power + p.width - USUAL_WIDTH) : s->width;
}

static double lambda_at(const ridge_search *s, grid_point p) {
    return isnan(s->lambda) ? pow(10, p.lambda - LAMBDA_ONE) : s->lambda;
}

/* The loss on the items from `first` to `end`, when fitted to those before and after them. */
static double held_out_loss(ridge_search *s, int64_t first, int64_t end, double lambda) {
    int64_t held = end - first, after = s->gram.rows - end, kept = first + after;
    lw_matrix system = lw_matrix_block(s->system, 0, 0, kept, kept);
    lw_matrix weights = lw_matrix_rows(s->weights, 0, kept);
    lw_matrix residuals = lw_matrix_rows(s->residuals, 0, held);
    for (int64_t i = 0; i < kept; i++) {
        const double *from = lw_matrix_row(s->gram, i < first ? i : i + held);
        double *to = lw_matrix_row(system, i);
        memcpy(to, from, LW_MIN(i + 1, first) * sizeof *to);
        if (i >= first) memcpy(to + first, from + end, (i + 1 - first) * sizeof *to);
        to[i] += lambda;
    }
    if (!lw_cholesky(system)) return INFINITY;
    lw_matrix_copy(weights, lw_matrix_rows(s->split.targets, 0, first));
    lw_matrix_copy(lw_matrix_rows(weights, first, after),
                   lw_matrix_rows(s->split.targets, end, after));
    lw_cholesky_solve(system, weights);
    lw_matrix_copy(residuals, lw_matrix_rows(s->split.targets, first, held));
    lw_matrix rows = lw_matrix_rows(s->averaged.data ? s->averaged : s->gram, first, held);
    lw_multiply(-1, lw_matrix_columns(rows, 0, first), LW_PLAIN, weights, LW_PLAIN, 1, residuals);
    lw_multiply(-1,
                s->averaged.data ? lw_matrix_columns(rows, end, after)
                                 : lw_matrix_block(s->gram, end, first, after, held),
                s->averaged.data ? LW_PLAIN : LW_TRANSPOSED, lw_matrix_rows(weights, first, after),
                LW_PLAIN, 1, residuals);
    return lw_ridge_loss(residuals, s->request->squared_error);
}

/* Single copies would favour a kernel too wide, whose predictions vary less between them. */
static lw_status average_copies(ridge_search *s, double width, lw_error *err) {
    int64_t copies = s->request->copies, held = s->split.starts[s->held_folds];
    lw_matrix values = lw_matrix_rows(s->system, 0, held);
    lw_matrix_clear(lw_matrix_rows(s->averaged, 0, held));
    for (int64_t copy = 0; copy < copies; copy++) {
        for (int64_t i = 0; i < held; i++)
            s->siblings[i] = s->request->items.at[s->split.positions[i] / copies * copies + copy];
        LW_TRY(s->kernel->fill(s->kernel, width, (lw_items){s->siblings, held}, s->split.items,
                               values, err));
        for (int64_t i = 0; i < held; i++) {
            const double *from = lw_matrix_row(values, i);
            double *to = lw_matrix_row(s->averaged, i);
            for (int64_t j = 0; j < values.columns; j++) to[j] += from[j] / (double)copies;
        }
    }
    return LW_OK;
}

/* The loss is nearly level along a valley of widths, and the more items there are beyond the
 * largest sample, the more they can make of its narrow end. With eight times as many, a doubled
 * width must gain 0.8%. */
static double width_penalty(const ridge_search *s, grid_point p) {
    double beyond = fmax(1, (double)s->request->items.count / LW_RIDGE_SEARCHED);
    return pow(beyond, 0.004 * p.width);
}

/* Each width of a costly kernel is computed anew, in the search and then for every fold that
 * chooses it. So that one starts from its usual width, and leaves it only for a clear gain. */
static bool is_costly(const ridge_search *s) {
    return s->kernel->precompute != NULL;
}

/* Moves to `p` if that is better by enough to be worth the further steps. */
static lw_status visit(ridge_search *s, grid_point p, lw_error *err) {
    if (!isnan(s->width)) p.width = USUAL_WIDTH;
    if (!isnan(s->lambda)) p.lambda = LAMBDA_ONE;
    if (p.width < 0 || p.width >= WIDTHS || p.lambda < 0 || p.lambda >= LAMBDAS) return LW_OK;
    double *loss = &s->losses[p.width][p.lambda], width = width_at(s, p);
    if (!isnan(*loss)) return LW_OK;
    if (width != s->gram_width) {
        s->gram_width = width;
        LW_TRY(s->kernel->fill(s->kernel, width, s->split.items, (lw_items){0}, s->gram, err));
        if (s->averaged.data) LW_TRY(average_copies(s, width, err));
    }
    *loss = 0;
    for (int fold = 0; fold < s->held_folds && *loss < s->least; fold++)
        *loss += width_penalty(s, p) * held_out_loss(s, s->split.starts[fold],
                                                     s->split.starts[fold + 1], lambda_at(s, p));
    bool needs_new_kernel =
        is_costly(s) && abs(p.width - USUAL_WIDTH) > abs(s->best.width - USUAL_WIDTH);
    if (*loss < (needs_new_kernel ? 0.93 : 0.998) * s->least) {
        s->least = *loss;
        s->best = p;
    }
    return lw_job_advance(s->job, 0) ? LW_OK : lw_fail_cancelled(err);
}

static lw_status scan(ridge_search *s, lw_error *err) {
    int first = is_costly(s) ? USUAL_WIDTH : 2, last = is_costly(s) ? USUAL_WIDTH : WIDTHS - 3;
    for (int width = first; width <= last; width += 2)
        for (int lambda = LAMBDA_ONE; lambda > 0; lambda -= 2)
            LW_TRY(visit(s, (grid_point){width, lambda}, err));
    return LW_OK;
}

static lw_status descend(ridge_search *s, lw_error *err) {
    /* A wider kernel needs a smaller lambda, so the valley runs along that diagonal. */
    static const grid_point steps[] = {{0, -1}, {0, 1}, {-1, 0}, {-1, 1}, {1, 0}, {1, -1}};
    int stride = is_costly(s) ? 3 : 1;
    /* More items may need a larger lambda to be solved at all. */
    for (int lambda = s->best.lambda; lambda < LAMBDAS; lambda++) {
        LW_TRY(visit(s, (grid_point){s->best.width, lambda}, err));
        if (isfinite(s->least)) break;
    }
    for (double before = INFINITY; s->least < before;) {
        grid_point from = s->best;
        before = s->least;
        for (int i = 0; i < LW_COUNT(steps) && s->least == before; i++)
            LW_TRY(visit(
                s,
                (grid_point){from.width + stride * steps[i].width, from.lambda + steps[i].lambda},
                err));
    }
    return LW_OK;
}

static const struct {
    int64_t items;
    int held_folds;
} rounds[] = {{400, LW_RIDGE_FOLDS}, {1500, 3}, {LW_RIDGE_SEARCHED, 1}};

static lw_status explore(ridge_search *s, int round, lw_error *err) {
    for (int i = 0; i < WIDTHS; i++)
        for (int j = 0; j < LAMBDAS; j++) s->losses[i][j] = NAN;
    s->least = INFINITY;
    s->gram_width = NAN;
    if (round == 0) LW_TRY(scan(s, err));
    if (round == 1) {
        /* A signal too weak for the first round leaves it anywhere, so offer a second start. */
        LW_TRY(visit(s, s->best, err));
        LW_TRY(visit(s, (grid_point){USUAL_WIDTH, LAMBDA_ONE - 1}, err));
    }
    return round == 0 && is_costly(s) && s->request->items.count > rounds[0].items
               ? LW_OK
               : descend(s, err);
}

static lw_status run_round(ridge_search *s, int round, lw_error *err) {
    LW_LOCAL_POOL(pool);
    s->split = lw_ridge_split_sample(s->request, rounds[round].items, &pool);
    if (pool.failed) return lw_fail_memory(err);
    int64_t count = s->split.items.count, targets = s->request->targets.columns;
    s->gram = lw_matrix_raw(&pool, LW_FLOAT64, count, count);
    s->system = lw_matrix_raw(&pool, LW_FLOAT64, count, count);
    s->weights = lw_matrix_new(&pool, LW_FLOAT64, count, targets);
    s->residuals = lw_matrix_new(&pool, LW_FLOAT64, count, targets);
    s->held_folds = LW_MIN(s->split.folds, rounds[round].held_folds);
    if (s->request->copies > 1) {
        s->averaged = lw_matrix_raw(&pool, LW_FLOAT64, s->split.starts[s->held_folds], count);
        s->siblings = LW_NEW(&pool, int64_t, count);
    }
    if (pool.failed) return lw_fail_memory(err);
    return s->split.folds > 1 ? explore(s, round, err) : LW_OK;
}

static lw_status find_usual_power(ridge_search *s, lw_error *err) {
    LW_LOCAL_POOL(pool);
    double width;
    lw_items items = lw_ridge_split_sample(s->request, rounds[0].items, &pool).items;
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(s->kernel->usual_width(s->kernel, items, &width, err));
    s->usual_power = isnormal(width) ? ilogb(width) : 0;
    return LW_OK;
}

lw_status lw_ridge_choose(lw_ridge_kernel *kernel, lw_ridge_request *request, lw_job *job,
                          lw_error *err) {
    ridge_search s = {.kernel = kernel,
                      .request = request,
                      .job = job,
                      .width = request->width,
                      .lambda = request->lambda,
                      .best = {USUAL_WIDTH, LAMBDA_ONE - 3}};
    int64_t count = request->items.count;
    if (job && isnan(s.width + s.lambda)) lw_job_stage(job, "width and lambda", 3);
    if (isnan(s.width)) LW_TRY(find_usual_power(&s, err));
    for (int round = 0; round < LW_COUNT(rounds); round++) {
        if (round == LW_COUNT(rounds) - 1 && is_costly(&s)) {
            s.width = width_at(&s, s.best);
            LW_TRY(kernel->precompute(kernel, s.width, err));
        }
        if (isnan(s.width + s.lambda) && (round == 0 || count > rounds[round - 1].items))
            LW_TRY(run_round(&s, round, err));
        lw_job_advance(job, round < 2);
    }
    request->width = width_at(&s, s.best);
    request->lambda = lambda_at(&s, s.best);
    return LW_OK;
}
