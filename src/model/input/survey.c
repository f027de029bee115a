#include "model/input/survey.h"

#include <math.h>
#include <string.h>

#include "model/kind.h"

enum { BLOCK_VALUES = 1 << 16 };

/* The sums are of differences from the first row, which keeps a large mean from cancelling. */
static void survey_row(const double *restrict row, const double *restrict origin, int64_t count,
                       lw_survey *survey) {
    double *sums = survey->means, *squares = survey->variances;
    double *least = survey->least, *most = survey->most;
#pragma omp simd
    for (int64_t j = 0; j < count; j++) {
        double step = row[j] - origin[j];
        sums[j] += step;
        squares[j] += step * step;
        least[j] = LW_MIN(least[j], row[j]);
        most[j] = LW_MAX(most[j], row[j]);
    }
    for (int64_t j = 0; survey->whole && j < count; j++)
        survey->whole = fabs(row[j]) < 0x1p31 && row[j] == (double)(int32_t)row[j];
}

lw_status lw_survey_take(const lw_loader *loader, bool scaled, int64_t rows, lw_pool *pool,
                         lw_survey *survey, lw_error *err) {
    int64_t count = loader->model->features, height = LW_MAX(1, BLOCK_VALUES / count);
    bool integers = loader->cells.array->type > LW_BFLOAT16 && !loader->model->kind->stage;
    *survey = (lw_survey){LW_NEW(pool, double, count),
                          LW_NEW(pool, double, count),
                          LW_NEW(pool, double, count),
                          LW_NEW(pool, double, count),
                          INFINITY,
                          -INFINITY,
                          !scaled && !integers};
    double *origin = LW_NEW(pool, double, count);
    lw_matrix block = lw_matrix_new(pool, LW_FLOAT64, height, count);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t first = 0; first < rows; first += height) {
        block.rows = LW_MIN(height, rows - first);
        lw_loader_features(loader, NULL, first, block);
        if (scaled) lw_scale_inputs(loader->model, NULL, first, 0, block);
        for (int64_t j = 0; first == 0 && j < count; j++)
            origin[j] = survey->least[j] = survey->most[j] = lw_matrix_get(block, 0, j);
        for (int64_t i = 0; i < block.rows; i++)
            survey_row(lw_matrix_row(block, i), origin, count, survey);
    }
    for (int64_t j = 0; j < count; j++) {
        double step = survey->means[j] / (double)rows;
        survey->means[j] = origin[j] + step;
        survey->variances[j] = fmax(0, survey->variances[j] / (double)rows - step * step);
        survey->low = fmin(survey->low, survey->least[j]);
        survey->high = fmax(survey->high, survey->most[j]);
    }
    survey->whole |= integers;
    return LW_OK;
}

lw_status lw_loader_moments(const lw_loader *loader, double *means, double *variances,
                            lw_error *err) {
    lw_pool pool = {0};
    lw_survey survey;
    lw_status status = lw_survey_take(loader, true, loader->rows, &pool, &survey, err);
    size_t bytes = loader->model->features * sizeof(double);
    if (status == LW_OK && means) memcpy(means, survey.means, bytes);
    if (status == LW_OK && variances) memcpy(variances, survey.variances, bytes);
    lw_pool_free(&pool);
    return status;
}
