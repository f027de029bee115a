#include "reliability/fit.h"

#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"
#include "data/partition.h"
#include "kernel/pairwise.h"

enum {
    VALIDATION_ROWS = 400,
    CALIBRATION_ROWS = 1000, /* for numeric targets; they fix a coverage of 90% to a point */
    BLOCK_ROWS = 400,
    BLOCK_ENTRIES = 1 << 23,
    NEIGHBOURS = 10, /* a row's neighbourhood reaches to this many different rows */
};

int64_t lw_block_rows(int64_t training_rows) {
    return LW_MAX(LW_MIN(BLOCK_ROWS, BLOCK_ENTRIES / training_rows), LW_PAD);
}

void lw_queries_allocate(lw_local_fit *fit, lw_queries *queries) {
    int64_t rows = queries->x.rows, columns = fit->y.columns, count = lw_product(rows, columns);
    queries->mean = lw_matrix_over(LW_NEW(&fit->pool, double, count), LW_FLOAT64, rows, columns);
    queries->variance =
        lw_matrix_over(LW_NEW(&fit->pool, double, count), LW_FLOAT64, rows, columns);
    if (!queries->nearest) queries->nearest = LW_NEW(&fit->pool, double, rows);
}

lw_ridge_request lw_local_fit_request(lw_local_fit *fit) {
    bool numeric = fit->settings->data.task == LW_REGRESS;
    return (lw_ridge_request){.items = lw_items_range(&fit->pool, 0, fit->x.rows),
                              .targets = fit->y,
                              .groups = fit->groups->of,
                              .width = NAN,
                              .lambda = NAN,
                              .squared_error = !numeric,
                              .one_lambda = !numeric,
                              .calibrate = true,
                              .seed = fit->job->seed};
}

static void leave_out(const lw_partition *groups, int64_t row, double *distances) {
    const int64_t *members = lw_group_members(groups, groups->of[row]);
    for (int64_t k = 0; k < lw_group_size(groups, groups->of[row]); k++)
        distances[members[k]] = INFINITY;
}

static void find_nearest(const lw_partition *groups, lw_queries *queries, int64_t first,
                         lw_matrix distances) {
#pragma omp parallel for
    for (int64_t i = 0; i < distances.rows; i++) {
        double *row = lw_matrix_row(distances, i), least = INFINITY;
        if (queries->own) leave_out(groups, queries->own[first + i], row);
#pragma omp simd reduction(min : least)
        for (int64_t j = 0; j < distances.columns; j++) least = LW_MIN(least, row[j]);
        queries->nearest[first + i] = least;
    }
}

lw_status lw_for_each_block(const lw_local_fit *fit, lw_queries *queries, const char *stage,
                            lw_block_visitor *visit, void *context, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t total = queries->x.rows, step = LW_MIN(total, lw_block_rows(fit->x.rows));
    lw_matrix block = lw_matrix_raw(&pool, LW_FLOAT64, step, fit->x.rows);
    if (pool.failed) return lw_fail_memory(err);
    lw_job_stage(fit->job, stage, total);
    for (int64_t first = 0; first < total; first += step) {
        block.rows = LW_MIN(step, total - first);
        LW_TRY(lw_pairwise(LW_SQUARED_EUCLIDEAN, lw_matrix_rows(queries->x, first, block.rows),
                           fit->x, LW_PAIRS_SET, block, err));
        find_nearest(fit->groups, queries, first, block);
        if (visit) visit(context, queries, first, block);
        if (!lw_job_advance(fit->job, block.rows)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

/* Squared distances from each validation row to other rows that differ from it; 0 where none does.
 */
typedef struct {
    double nearest[CALIBRATION_ROWS], kth_nearest[CALIBRATION_ROWS], farthest[CALIBRATION_ROWS];
} distance_scales;

static void measure_row(const double *distances, int64_t count, int64_t row,
                        distance_scales *found) {
    double closest[NEIGHBOURS] = {0}, farthest = 0;
    int known = 0;
    for (int64_t j = 0; j < count; j++) {
        double distance = distances[j];
        if (distance == 0 || isinf(distance)) continue;
        farthest = LW_MAX(farthest, distance);
        if (known == NEIGHBOURS && distance >= closest[known - 1]) continue;
        int at = known < NEIGHBOURS ? known++ : known - 1;
        for (; at > 0 && closest[at - 1] > distance; at--) closest[at] = closest[at - 1];
        closest[at] = distance;
    }
    found->nearest[row] = closest[0];
    found->kth_nearest[row] = closest[LW_MAX(known, 1) - 1];
    found->farthest[row] = farthest;
}

static void measure_block(void *context, lw_queries *queries, int64_t first, lw_matrix distances) {
    (void)queries;
#pragma omp parallel for
    for (int64_t i = 0; i < distances.rows; i++)
        measure_row(lw_matrix_row(distances, i), distances.columns, first + i, context);
}

static double quantile(double *values, int64_t count, double share) {
    return lw_select(values, count, (int64_t)(share * (double)(count - 1)));
}

static double median_square(lw_matrix x) {
    double squares[CALIBRATION_ROWS] = {0};
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t j = 0; j < x.columns; j++) squares[i] += pow(lw_matrix_get(x, i, j), 2);
    return quantile(squares, x.rows, 0.5);
}

/* A row is far if the nearest training row is 1.5 times as far as the neighbourhood of almost any
 * training row reaches. In dense data that is a tiny step, so it must also be half the data's
 * radius.
 */
lw_status lw_local_fit_prepare(lw_local_fit *fit, lw_error *err) {
    bool numeric = fit->settings->data.task == LW_REGRESS;
    int64_t rows = fit->x.rows, count = LW_MIN(rows, numeric ? CALIBRATION_ROWS : VALIDATION_ROWS);
    int64_t *order = LW_NEW(&fit->pool, int64_t, rows);
    fit->validation =
        (lw_queries){lw_matrix_raw(&fit->pool, LW_FLOAT64, count, fit->x.columns), order};
    lw_queries_allocate(fit, &fit->validation);
    lw_queries_allocate(fit, &fit->test);
    if (fit->pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(fit->job->seed, "held rows", 0);
    for (int64_t i = 0; i < rows; i++) order[i] = i;
    if (count < rows) lw_random_choose(&random, order, rows, count);
    lw_items_gather(fit->x, (lw_items){order, count}, fit->validation.x);

    distance_scales found;
    LW_TRY(lw_for_each_block(fit, &fit->validation, "measuring distances", measure_block, &found,
                             err));
    fit->least = quantile(found.nearest, count, 0.5);
    fit->most = quantile(found.farthest, count, 0.5);
    fit->far_beyond = fmax(2.25 * quantile(found.kth_nearest, count, 0.99),
                           0.25 * median_square(fit->validation.x));
    if (fit->least == 0) fit->least = fit->most = 1;
    return LW_OK;
}

/* In closed form for a Gaussian: s (z (2 Phi(z) - 1) + 2 phi(z) - 1 / sqrt(pi)), z = error / s. */
static double ranked_probability_score(double error, double variance) {
    if (variance <= 0) return fabs(error);
    double spread = sqrt(variance), z = error / spread;
    return error * erf(z * M_SQRT1_2) + spread * M_2_SQRTPI * (M_SQRT1_2 * exp(-z * z / 2) - 0.5);
}

double lw_validation_loss(const lw_queries *left_out, lw_matrix y, lw_scoring_rule rule) {
    double sum = 0;
    for (int64_t i = 0; i < left_out->x.rows; i++) {
        for (int64_t j = 0; j < y.columns; j++) {
            double error =
                lw_matrix_get(y, left_out->own[i], j) - lw_matrix_get(left_out->mean, i, j);
            double variance = lw_matrix_get(left_out->variance, i, j);
            sum += rule == LW_CRPS ? ranked_probability_score(error, variance) : error * error;
        }
    }
    return sum / (double)(left_out->x.rows * y.columns);
}
