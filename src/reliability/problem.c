#include "reliability/problem.h"

#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"
#include "kernel/pairwise.h"

enum {
    HELD_ROWS = 400,
    BLOCK_ROWS = 400,
    BLOCK_ENTRIES = 1 << 23,
    SURROUNDING = 10, /* a row's surroundings reach to this many different rows */
};

static int64_t block_rows(int64_t training_rows) {
    return LW_MAX(LW_MIN(BLOCK_ROWS, BLOCK_ENTRIES / training_rows), LW_PAD);
}

/* The block, and the copy of up to 384 features that lw_pairwise makes. */
double lw_sweep_memory(int64_t rows) {
    return 8.0 * (double)rows * (double)(block_rows(rows) + 384);
}

lw_status lw_queries_prepare(lw_problem *problem, lw_queries *queries, lw_error *err) {
    int64_t rows = queries->x.rows, columns = problem->y.columns;
    double *values = LW_NEW(&problem->pool, double, lw_product(2 * rows, columns));
    queries->nearest = LW_NEW(&problem->pool, double, rows);
    if (problem->pool.failed) return lw_fail_memory(err);
    queries->mean = lw_matrix_over(values, LW_FLOAT64, rows, columns);
    queries->variance = lw_matrix_over(values + rows * columns, LW_FLOAT64, rows, columns);
    return LW_OK;
}

static void find_nearest(lw_queries *queries, int64_t first, lw_matrix distances) {
#pragma omp parallel for
    for (int64_t i = 0; i < distances.rows; i++) {
        double *row = lw_matrix_row(distances, i), least = INFINITY;
        if (queries->own) row[queries->own[first + i]] = INFINITY;
#pragma omp simd reduction(min : least)
        for (int64_t j = 0; j < distances.columns; j++) least = LW_MIN(least, row[j]);
        queries->nearest[first + i] = least;
    }
}

lw_status lw_sweep(const lw_problem *problem, lw_queries *queries, const char *stage,
                   lw_block_visitor visit, void *context, lw_error *err) {
    lw_pool pool = {0};
    int64_t total = queries->x.rows, step = LW_MIN(total, block_rows(problem->x.rows));
    lw_matrix block = lw_matrix_raw(&pool, LW_FLOAT64, step, problem->x.rows);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    lw_job_stage(problem->job, stage, total);
    for (int64_t first = 0; status == LW_OK && first < total; first += step) {
        block.rows = LW_MIN(step, total - first);
        status = lw_pairwise(LW_SQUARED_EUCLIDEAN, lw_matrix_rows(queries->x, first, block.rows),
                             problem->x, LW_PAIRS_SET, block, err);
        if (status != LW_OK) break;
        find_nearest(queries, first, block);
        status = visit(context, queries, first, block, err);
        if (status == LW_OK && !lw_job_advance(problem->job, block.rows))
            status = lw_fail_cancelled(err);
    }
    lw_pool_free(&pool);
    return status;
}

static lw_status draw_held(lw_problem *problem, lw_error *err) {
    int64_t rows = problem->x.rows, count = LW_MIN(rows, HELD_ROWS);
    int64_t *order = LW_NEW(&problem->pool, int64_t, rows);
    lw_matrix x = lw_matrix_raw(&problem->pool, LW_FLOAT64, count, problem->x.columns);
    if (problem->pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(problem->job->seed, "held rows", 0);
    for (int64_t i = 0; i < rows; i++) order[i] = i;
    if (count < rows) lw_random_choose(&random, order, rows, count);
    for (int64_t i = 0; i < count; i++)
        lw_matrix_copy(lw_matrix_rows(x, i, 1), lw_matrix_rows(problem->x, order[i], 1));
    problem->held = (lw_queries){.x = x, .own = order};
    return lw_queries_prepare(problem, &problem->held, err);
}

/* Squared distances from each held row to other rows that differ from it; 0 where none does. */
typedef struct {
    double nearest[HELD_ROWS], surrounding[HELD_ROWS], farthest[HELD_ROWS];
} survey;

static void survey_row(const double *distances, int64_t count, int64_t row, survey *found) {
    double closest[SURROUNDING] = {0}, farthest = 0;
    int known = 0;
    for (int64_t j = 0; j < count; j++) {
        double distance = distances[j];
        if (distance == 0 || isinf(distance)) continue;
        farthest = LW_MAX(farthest, distance);
        if (known == SURROUNDING && distance >= closest[known - 1]) continue;
        int at = known < SURROUNDING ? known++ : known - 1;
        for (; at > 0 && closest[at - 1] > distance; at--) closest[at] = closest[at - 1];
        closest[at] = distance;
    }
    found->nearest[row] = closest[0];
    found->surrounding[row] = closest[LW_MAX(known, 1) - 1];
    found->farthest[row] = farthest;
}

static lw_status survey_block(void *context, lw_queries *queries, int64_t first,
                              lw_matrix distances, lw_error *err) {
    (void)queries, (void)err;
#pragma omp parallel for
    for (int64_t i = 0; i < distances.rows; i++)
        survey_row(lw_matrix_row(distances, i), distances.columns, first + i, context);
    return LW_OK;
}

static double quantile(double *values, int64_t count, double share) {
    return lw_select(values, count, (int64_t)(share * (double)(count - 1)));
}

static double median_square(lw_matrix x) {
    double squares[HELD_ROWS] = {0};
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t j = 0; j < x.columns; j++) squares[i] += pow(lw_matrix_get(x, i, j), 2);
    return quantile(squares, x.rows, 0.5);
}

/* A row is far if the nearest training row is 1.5 times as far as the surroundings of almost any
 * training row reach. In dense data that is a tiny step, so it must also be half the data's radius.
 */
lw_status lw_problem_survey(lw_problem *problem, lw_error *err) {
    survey found;
    LW_TRY(draw_held(problem, err));
    LW_TRY(lw_sweep(problem, &problem->held, "measuring distances", survey_block, &found, err));
    int64_t count = problem->held.x.rows;
    problem->least = quantile(found.nearest, count, 0.5);
    problem->most = quantile(found.farthest, count, 0.5);
    problem->far_beyond = fmax(2.25 * quantile(found.surrounding, count, 0.99),
                               0.25 * median_square(problem->held.x));
    if (problem->least == 0) problem->least = problem->most = 1;
    return LW_OK;
}

static double ranked_probability_score(double error, double variance) {
    if (variance <= 0) return fabs(error);
    double spread = sqrt(variance), z = error / spread;
    return error * erf(z * M_SQRT1_2) + spread * M_2_SQRTPI * (M_SQRT1_2 * exp(-z * z / 2) - 0.5);
}

static double squared_error(double error, double variance) {
    (void)variance;
    return error * error;
}

static double mean_loss(const lw_problem *problem, double (*loss)(double, double)) {
    const lw_queries *held = &problem->held;
    double sum = 0;
    for (int64_t i = 0; i < held->x.rows; i++)
        for (int64_t j = 0; j < problem->y.columns; j++)
            sum +=
                loss(lw_matrix_get(problem->y, held->own[i], j) - lw_matrix_get(held->mean, i, j),
                     lw_matrix_get(held->variance, i, j));
    return sum / (double)(held->x.rows * problem->y.columns);
}

double lw_held_score(const lw_problem *problem) {
    return mean_loss(problem, ranked_probability_score);
}

double lw_held_error(const lw_problem *problem) {
    return mean_loss(problem, squared_error);
}
