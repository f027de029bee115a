/* The width and the noise under which the training labels are most likely.
 *
 * Ridge regression's search by held-out error will not do here. It often ends at a very wide kernel
 * with next to no noise, whose mean is as good but whose variance is far too small. */
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "kernel/gram.h"
#include "kernel/ridge/ridge.h"
#include "linalg/lapack.h"
#include "reliability/problem.h"

enum { SCANNED_ROWS = 300, SEARCHED_ROWS = 1500, SCANNED_WIDTHS = 8, MOST_MOVES = 60 };

static const double LEAST_LAMBDA = 1e-8, MOST_LAMBDA = 1;

typedef struct {
    double rate, lambda;
} point;

typedef struct {
    const lw_problem *problem;
    lw_matrix pairs, y, gram, solved; /* over the rows of the search, which are in random order */
    int64_t rows;                     /* how many of them count for now */
    point best;
    double least;
} search;

/* Twice the negative log marginal likelihood, less its constant. */
static double surprise(const search *s, point p) {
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
static bool visit(search *s, point p) {
    const lw_problem *problem = s->problem;
    p.rate = isnan(problem->rate) ? p.rate : problem->rate;
    p.lambda =
        isnan(problem->lambda) ? fmin(fmax(p.lambda, LEAST_LAMBDA), MOST_LAMBDA) : problem->lambda;
    if (isfinite(s->least) && p.rate == s->best.rate && p.lambda == s->best.lambda) return false;
    double found = lw_job_advance(problem->job, 0) ? surprise(s, p) : INFINITY;
    if (found >= s->least - 0.1 && isfinite(s->least)) return false;
    s->least = found;
    s->best = p;
    return isfinite(found);
}

static void scan(search *s) {
    double lowest = 0.25 / s->problem->most, highest = 1 / s->problem->least;
    for (int i = 0; i < SCANNED_WIDTHS; i++)
        for (int j = 0; j < 3; j++)
            visit(s, (point){lowest * pow(highest / lowest, i / (SCANNED_WIDTHS - 1.0)),
                             0.5 * pow(0.05, j)});
}

static void descend(search *s, double factor) {
    static const point steps[] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    for (int moves = 0, failures = 0, way = 0; failures < 4 && moves < MOST_MOVES; moves++) {
        bool moved = visit(s, (point){s->best.rate * pow(factor, steps[way].rate),
                                      s->best.lambda * pow(factor, steps[way].lambda)});
        failures = moved ? 0 : failures + 1;
        if (!moved) way = (way + 1) % 4;
    }
}

static lw_status run(lw_problem *problem, lw_pool *pool, lw_error *err) {
    int64_t all = problem->x.rows, count = LW_MIN(all, SEARCHED_ROWS);
    int64_t *order = LW_NEW(pool, int64_t, all);
    lw_matrix x = lw_matrix_raw(pool, LW_FLOAT64, count, problem->x.columns);
    search s = {.problem = problem,
                .pairs = lw_matrix_raw(pool, LW_FLOAT64, count, count),
                .y = lw_matrix_new(pool, LW_FLOAT64, count, problem->y.columns),
                .gram = lw_matrix_raw(pool, LW_FLOAT64, count, count),
                .solved = lw_matrix_new(pool, LW_FLOAT64, count, problem->y.columns),
                .rows = LW_MIN(count, SCANNED_ROWS),
                .least = INFINITY};
    if (pool->failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(problem->job->seed, "evidence", 0);
    lw_random_permutation(&random, order, all);
    lw_items_gather(problem->x, (lw_items){order, count}, x);
    lw_items_gather(problem->y, (lw_items){order, count}, s.y);
    LW_TRY(lw_pairwise_lower(LW_SQUARED_EUCLIDEAN, x, LW_PAIRS_SET, s.pairs, err));

    lw_job_stage(problem->job, "choosing width and lambda", 2);
    scan(&s);
    descend(&s, 2);
    lw_job_advance(problem->job, 1);
    if (s.rows < count) {
        s.rows = count;
        s.least = surprise(&s, s.best);
        descend(&s, 2);
    }
    descend(&s, M_SQRT2);
    problem->rate = s.best.rate;
    problem->lambda = s.best.lambda;
    return lw_job_advance(problem->job, 1) ? LW_OK : lw_fail_cancelled(err);
}

lw_status lw_maximise_evidence(lw_problem *problem, lw_error *err) {
    if (!isnan(problem->rate) && !isnan(problem->lambda)) return LW_OK;
    lw_pool pool = {0};
    lw_status status = run(problem, &pool, err);
    lw_pool_free(&pool);
    return status;
}
