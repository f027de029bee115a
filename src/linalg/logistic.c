#include "linalg/logistic.h"

#include <lbfgs.h>
#include <limits.h>
#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "simd/real/pairs.h"

typedef struct {
    const lw_logistic *problem;
    lw_matrix weights, gradient;
    lw_matrix scores; /* a row for each sample, a column for each row of the weights */
    double *losses;
    double intercept_unit; /* L-BFGS sees the intercepts in this unit, that of a typical row */
} fitting;

static int models_of(const lw_logistic *problem) {
    return LW_MAX(problem->folds, 1);
}

lw_matrix lw_logistic_weights(const lw_logistic *problem, lw_pool *pool) {
    return lw_matrix_new(pool, LW_FLOAT32, lw_product(models_of(problem), problem->class_count),
                         problem->x.columns + 1);
}

static void compute_scores(const fitting *fit) {
    int64_t features = fit->problem->x.columns;
    for (int64_t k = 0; k < fit->scores.columns; k++)
        lw_matrix_set(fit->scores, 0, k, lw_matrix_get(fit->weights, k, features));
    for (int64_t i = 1; i < fit->scores.rows; i++)
        lw_matrix_copy(lw_matrix_rows(fit->scores, i, 1), lw_matrix_rows(fit->scores, 0, 1));
    lw_multiply(1, fit->problem->x, LW_PLAIN, lw_matrix_columns(fit->weights, 0, features),
                LW_TRANSPOSED, 1, fit->scores);
}

static int64_t largest_at(const float *scores, int64_t count) {
    int64_t best = 0;
    for (int64_t k = 1; k < count; k++)
        if (scores[k] > scores[best]) best = k;
    return best;
}

/* Turns one row's scores into the gradient of its loss, and returns the loss. */
static double softmax_row(const lw_logistic *problem, const lw_pair_loops *loops, int64_t row,
                          float *scores) {
    int64_t count = problem->class_count, label = problem->classes[row];
    int64_t models = models_of(problem), left_out = models > 1 ? problem->fold[row] : -1;
    double loss = 0;
    for (float *own = scores; own < scores + models * count; own += count) {
        float top = own[largest_at(own, count)];
        for (int64_t k = 0; k < count; k++) own[k] -= top;
        if ((own - scores) / count != left_out) loss -= own[label];
    }
    loops->exponential(scores, models * count, 1, scores);
    for (int64_t model = 0; model < models; model++) {
        float *own = scores + model * count;
        double sum = 0;
        for (int64_t k = 0; k < count; k++) sum += own[k];
        float share = model == left_out ? 0 : (float)(1 / sum);
        for (int64_t k = 0; k < count; k++) own[k] *= share;
        if (model == left_out) continue;
        own[label] -= 1;
        loss += log(sum);
    }
    return loss;
}

static void take_point(const fitting *fit, const double *point) {
    lw_matrix w = fit->weights;
    lw_matrix_copy(w, lw_matrix_over((double *)point, LW_FLOAT64, w.rows, w.columns));
    for (int64_t k = 0, last = w.columns - 1; k < w.rows; k++)
        lw_matrix_set(w, k, last, lw_matrix_get(w, k, last) * fit->intercept_unit);
}

static double evaluate(void *context, const double *point, double *gradient, int size,
                       double step) {
    const fitting *fit = context;
    const lw_logistic *problem = fit->problem;
    const lw_pair_loops *loops = lw_simd_pairs(LW_FLOAT32);
    int64_t n = problem->x.rows, features = problem->x.columns;
    (void)size, (void)step;
    take_point(fit, point);
    compute_scores(fit);
#pragma omp parallel for if (n * fit->scores.columns > 20000)
    for (int64_t i = 0; i < n; i++)
        fit->losses[i] = softmax_row(problem, loops, i, lw_matrix_row(fit->scores, i));
    lw_multiply(1, fit->scores, LW_TRANSPOSED, problem->x, LW_PLAIN, 0, fit->gradient);

    double loss = 0;
    for (int64_t i = 0; i < n; i++) loss += fit->losses[i];
    for (int64_t k = 0; k < fit->weights.rows;
         k++, point += features + 1, gradient += features + 1) {
        const float *slopes = lw_matrix_row(fit->gradient, k);
        for (int64_t j = 0; j < features; j++) {
            gradient[j] = slopes[j] + problem->penalty * point[j];
            loss += problem->penalty / 2 * point[j] * point[j];
        }
        gradient[features] = 0;
        for (int64_t i = 0; problem->intercept && i < n; i++)
            gradient[features] += fit->intercept_unit * lw_matrix_get(fit->scores, i, k);
    }
    return loss;
}

static int go_on(void *context, const double *point, const double *gradient, double loss,
                 double point_norm, double gradient_norm, double step, int size, int iteration,
                 int evaluations) {
    (void)point, (void)gradient, (void)loss, (void)point_norm, (void)gradient_norm;
    (void)step, (void)size, (void)iteration, (void)evaluations;
    return !lw_job_advance(((const fitting *)context)->problem->job, 0);
}

static double typical_entry(lw_matrix x) {
    double squares = 0;
    int64_t rows = LW_MIN(x.rows, 64);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < x.columns; j++)
            squares += pow(lw_matrix_get(x, i * x.rows / rows, j), 2);
    return squares > 0 ? sqrt(squares / (double)(rows * x.columns)) : 1;
}

static lw_status minimise(fitting *fit, double *point, lw_error *err) {
    lw_matrix w = fit->weights;
    lw_matrix_copy(lw_matrix_over(point, LW_FLOAT64, w.rows, w.columns), w);
    for (int64_t k = 1; k <= w.rows; k++) point[k * w.columns - 1] /= fit->intercept_unit;
    lbfgs_parameter_t parameters;
    lbfgs_parameter_init(&parameters);
    parameters.epsilon = 1e-7;
    parameters.past = 5;
    parameters.delta = fit->problem->tolerance;
    parameters.max_iterations = fit->problem->steps;
    parameters.max_linesearch = 12;

    /* A line search that fails has met float32's rounding; the point is then the best one found. */
    int code = lbfgs((int)(w.rows * w.columns), point, NULL, evaluate, go_on, fit, &parameters);
    if (code == LBFGSERR_OUTOFMEMORY) return lw_fail_memory(err);
    if (!lw_job_advance(fit->problem->job, 0)) return lw_fail_cancelled(err);
    take_point(fit, point);
    return LW_OK;
}

static void predict(const fitting *fit, int64_t *predicted) {
    const lw_logistic *problem = fit->problem;
    compute_scores(fit);
    for (int64_t i = 0; i < problem->x.rows; i++) {
        int64_t first = problem->folds > 1 ? problem->fold[i] * problem->class_count : 0;
        predicted[i] =
            largest_at((float *)lw_matrix_row(fit->scores, i) + first, problem->class_count);
    }
}

lw_status lw_logistic_fit(const lw_logistic *problem, lw_matrix weights, int64_t *predicted,
                          lw_error *err) {
    int64_t size = weights.rows * weights.columns;
    if (size > INT_MAX)
        return lw_fail(err, LW_ERR_MEMORY, "the logistic model has too many weights");
    lw_pool pool = {0};
    fitting fit = {.problem = problem,
                   .weights = weights,
                   .gradient = lw_matrix_new(&pool, LW_FLOAT32, weights.rows, problem->x.columns),
                   .scores = lw_matrix_new(&pool, LW_FLOAT32, problem->x.rows, weights.rows),
                   .losses = LW_NEW(&pool, double, problem->x.rows),
                   .intercept_unit = typical_entry(problem->x)};
    double *point = pool.failed ? NULL : lbfgs_malloc((int)size);
    lw_status status = point ? minimise(&fit, point, err) : lw_fail_memory(err);
    if (status == LW_OK && predicted) predict(&fit, predicted);
    lbfgs_free(point);
    lw_pool_free(&pool);
    return status;
}
