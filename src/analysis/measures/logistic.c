/* The error of a logistic model on the d leading components (thesis, 2.2.1), in the sample. */
#include <math.h>

#include "analysis/measures/measure.h"
#include "analysis/measures/regression.h"
#include "base/error.h"
#include "linalg/logistic.h"

/* Just enough to keep the weights finite where the classes can be separated. */
static const double PENALTY = 0.01;

/* 1, 2, 3, 4, 6, 8, 12, ..., and at last all the components. */
static int64_t dimension_at(const lw_analysis_method *method, int64_t point) {
    int64_t d = point == 0 ? 1 : (point % 2 ? INT64_C(2) : INT64_C(3)) << ((point - 1) / 2);
    return LW_MIN(d, method->components);
}

static int64_t count_points(const lw_analysis_method *method) {
    int64_t last = 0;
    while (dimension_at(method, last) < method->components) last++;
    return last + 1;
}

static lw_status measure(const lw_trial_input *input, lw_pool *pool, double *values,
                         lw_error *err) {
    lw_matrix vectors = lw_basis_of(input->spectrum, input->method->components).vectors;
    int64_t n = vectors.columns, *predicted = LW_NEW(pool, int64_t, n);
    lw_matrix features = lw_matrix_new(pool, LW_FLOAT32, n, vectors.rows);
    lw_logistic problem = {.x = features,
                           .classes = input->subsample->targets.classes,
                           .class_count = input->subsample->y.columns,
                           .penalty = PENALTY,
                           .tolerance = 1e-4,
                           .steps = 300,
                           .job = input->method->job};
    lw_matrix weights = lw_logistic_weights(&problem, pool);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < vectors.rows; k++)
            lw_matrix_set(features, i, k, sqrt((double)n) * lw_matrix_get(vectors, k, i));

    /* Each fit starts from the one before, whose unused intercept is the next weight, 0. */
    for (int64_t point = 0; point < count_points(input->method); point++) {
        int64_t d = LW_MIN(dimension_at(input->method, point), vectors.rows), wrong = 0;
        problem.x = lw_matrix_columns(features, 0, d);
        if (d > 0)
            LW_TRY(lw_logistic_fit(&problem, lw_matrix_columns(weights, 0, d + 1), predicted, err));
        for (int64_t i = 0; i < n; i++) wrong += predicted[i] != problem.classes[i];
        values[point] = (double)wrong / (double)n;
    }
    return LW_OK;
}

static lw_status add_dimensions(const lw_run_input *input, lw_error *err) {
    json_t *dimensions = lw_result_set(input->result, "logistic_dimensions", json_array());
    (void)err;
    for (int64_t point = 0; point < count_points(input->method); point++)
        lw_json_add(dimensions, json_integer(dimension_at(input->method, point)),
                    &input->result->failed);
    return LW_OK;
}

const lw_measure lw_measure_logistic = {LW_NEEDS_SPECTRUM | LW_NEEDS_VECTORS | LW_NEEDS_CLASSES,
                                        .matrices = 4,
                                        .keys = {"logistic_curve"},
                                        .length = count_points,
                                        .of_trial = measure,
                                        .of_run = add_dimensions};
