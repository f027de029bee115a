/* The measures that take eigenvectors, at the width of the least estimated error. */
#include <math.h>

#include "analysis/held_out.h"
#include "analysis/measures/measures.h"
#include "base/error.h"
#include "linalg/logistic.h"

/* Just enough to keep the weights finite where the classes can be separated. */
static const double PENALTY = 0.01;

typedef struct {
    const lw_study *study;
    const lw_repeat *drawn;
    lw_trial *trial;
    lw_job *job;
} request;

int64_t lw_logistic_dimension(int point) {
    return point == 0 ? 1 : (point % 2 ? INT64_C(2) : INT64_C(3)) << ((point - 1) / 2);
}

int lw_logistic_points(const lw_repeat *drawn) {
    int points = 0;
    while (lw_logistic_dimension(points) <= lw_search_limit(drawn->count, drawn->rank)) points++;
    return points;
}

int64_t *lw_repeat_classes(const lw_repeat *drawn, lw_pool *pool) {
    lw_matrix y = drawn->targets.y;
    int64_t *classes = LW_NEW(pool, int64_t, y.rows);
    for (int64_t i = 0; classes && i < y.rows; i++)
        for (int64_t j = 0; j < y.columns; j++)
            if (lw_matrix_get(y, i, j) > 0) classes[i] = j;
    return classes;
}

static lw_status logistic_curve(const request *asked, lw_matrix vectors, lw_pool *pool,
                                lw_error *err) {
    int64_t n = vectors.columns, *predicted = LW_NEW(pool, int64_t, n);
    lw_matrix features = lw_matrix_new(pool, LW_FLOAT32, n, vectors.rows);
    lw_logistic problem = {.x = features,
                           .classes = lw_repeat_classes(asked->drawn, pool),
                           .class_count = asked->drawn->y.columns,
                           .penalty = PENALTY,
                           .tolerance = 1e-4,
                           .steps = 300,
                           .job = asked->job};
    lw_matrix weights = lw_logistic_weights(&problem, pool);
    if (pool->failed || !problem.classes) return lw_fail_memory(err);
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < vectors.rows; k++)
            lw_matrix_set(features, i, k, sqrt((double)n) * lw_matrix_get(vectors, k, i));

    /* Each fit starts from the one before, whose unused intercept is the next weight, 0. */
    for (int point = 0; point < lw_logistic_points(asked->drawn); point++) {
        int64_t d = LW_MIN(lw_logistic_dimension(point), vectors.rows), wrong = 0;
        problem.x = lw_matrix_columns(features, 0, d);
        if (d > 0)
            LW_TRY(lw_logistic_fit(&problem, lw_matrix_columns(weights, 0, d + 1), predicted, err));
        for (int64_t i = 0; i < n; i++) wrong += predicted[i] != problem.classes[i];
        asked->trial->logistic[point] = (double)wrong / (double)n;
    }
    return LW_OK;
}

static lw_status visit(void *context, int width, const lw_spectrum *spectrum, lw_error *err) {
    const request *asked = context;
    const lw_repeat *drawn = asked->drawn;
    lw_basis basis = lw_basis_of(spectrum, lw_search_limit(drawn->count, drawn->rank));
    (void)width;
    if (asked->study->measures & LW_MEASURE_LOO) {
        lw_held_out best;
        LW_TRY(lw_held_out_search(basis, drawn->y, &drawn->groups, &best, err));
        asked->trial->figures[LW_LOO_DIMENSION] = (double)best.dimension;
        asked->trial->figures[LW_LOO_ERROR] = best.error;
    }
    if (!(asked->study->measures & LW_MEASURE_LOGISTIC)) return LW_OK;
    lw_pool pool = {0};
    lw_status status = logistic_curve(asked, basis.vectors, &pool, err);
    lw_pool_free(&pool);
    return status;
}

lw_status lw_measure_components(const lw_study *study, const lw_repeat *drawn, lw_widths *widths,
                                lw_trial *trial, lw_error *err) {
    if (!(study->measures & (LW_MEASURE_LOO | LW_MEASURE_LOGISTIC))) return LW_OK;
    widths->vectors = true;
    widths->only = &trial->best_width;
    return lw_widths_solve(widths, drawn->y, visit, &(request){study, drawn, trial, widths->job},
                           err);
}
