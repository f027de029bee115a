#include "kernel/scaling.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sort.h"
#include "data/missing.h"
#include "data/statistics.h"

enum { BLOCK = 1024, TILE_ROWS = 8, TILE_COLUMNS = 512 };

/* So far out, every kernel is 0 already; farther, the squares would overflow float32. */
static const double FARTHEST = 1e15;
/* A feature of a smaller scaled range would be subnormal once squared. */
static const double NEGLIGIBLE = 0x1p-40;
/* A row is an outlier from this many times the median squared norm. */
static const double OUTLYING = 100;

bool lw_scaling_apply(const lw_scaling *scaling, int64_t column, lw_matrix from, lw_matrix to) {
    return lw_scale_columns(to, from, scaling->means + column, scaling->factors + column, FARTHEST);
}

bool lw_scaling_read(const lw_scaling *scaling, const lw_cells *cells, const int64_t *rows,
                     int64_t column, lw_matrix to) {
    bool finite = true;
#pragma omp parallel for reduction(&& : finite)
    for (int64_t top = 0; top < to.rows; top += TILE_ROWS) {
        for (int64_t left = 0; left < to.columns; left += TILE_COLUMNS) {
            double values[TILE_ROWS * TILE_COLUMNS];
            lw_matrix raw = lw_matrix_over(values, LW_FLOAT64, LW_MIN(TILE_ROWS, to.rows - top),
                                           LW_MIN(TILE_COLUMNS, to.columns - left));
            lw_cells_gather(cells, rows + top, column + left, raw);
            finite = lw_scaling_apply(scaling, column + left, raw,
                                      lw_matrix_block(to, top, left, raw.rows, raw.columns)) &&
                     finite;
        }
    }
    return finite;
}

double lw_blocks_memory(int64_t count) {
    return 8.0 * (double)count * (BLOCK + 2 * LW_PAD);
}

lw_blocks lw_blocks_open(const lw_sample *sample, const lw_scaling *scaling, lw_type type,
                         lw_pool *pool) {
    lw_matrix block =
        lw_matrix_raw(pool, type, sample->count, LW_MIN(sample->cells->array->columns, BLOCK));
    block.columns = 0;
    return (lw_blocks){block, 0, sample, scaling};
}

bool lw_blocks_next(lw_blocks *blocks) {
    const lw_sample *sample = blocks->sample;
    blocks->left += blocks->block.columns;
    blocks->block.columns = LW_MIN(BLOCK, sample->cells->array->columns - blocks->left);
    if (!blocks->block.data || blocks->block.columns == 0) return false;
    lw_scaling_read(blocks->scaling, sample->cells, sample->rows, blocks->left, blocks->block);
    return true;
}

/* The farthest that a value lies from the mean; 0 for a constant feature. */
static double range_of(const lw_statistics *s, int64_t j) {
    double range = fmax(s->most[j] - s->means[j], s->means[j] - s->least[j]);
    return s->deviations[j] >= DBL_MIN ? fmin(range, DBL_MAX) : 0;
}

/* As numpy.median. Reorders the values. */
static double median(double *values, int64_t count) {
    return lw_select(values, count, (count - 1) / 2) / 2 + lw_select(values, count, count / 2) / 2;
}

static void set_factors(const lw_statistics *s, lw_scaling_kind kind, lw_scaling *scaling) {
    lw_feature_summary features = {0};
    double range = 0;
    for (int64_t j = 0; j < s->columns; j++) {
        range = fmax(range, range_of(s, j));
        features.varying += range_of(s, j) > 0;
    }
    double least = kind == LW_CAPPED ? lw_statistics_median_deviation(s, scaling->factors) : 0;
    scaling->unit = range == 0 ? 0 : kind == LW_UNSCALED ? ldexp(1, ilogb(range)) : 1;
    for (int64_t j = 0; j < s->columns; j++) {
        double factor = 1 / (kind == LW_UNSCALED ? scaling->unit : fmax(s->deviations[j], least));
        bool negligible = range_of(s, j) > 0 && range_of(s, j) * factor < NEGLIGIBLE;
        scaling->factors[j] = isfinite(factor) && !negligible ? factor : 0;
        double variance = pow(s->deviations[j] * scaling->factors[j], 2);
        features.total_variance += variance;
        if (variance > features.largest_variance)
            features.largest_variance = variance, features.largest = j;
    }
    memcpy(scaling->means, s->means, s->columns * sizeof *s->means);
    scaling->features = features;
}

/* Whether in a tenth of the features one value holds a quarter of the variance. */
static bool may_have_outliers(const lw_statistics *s) {
    int64_t dominated = 0;
    for (int64_t j = 0; j < s->columns; j++)
        dominated += range_of(s, j) > s->deviations[j] * sqrt((double)s->rows / 4);
    return 10 * dominated > s->columns;
}

/* The sample without its outlying rows, if those are few. */
static lw_sample without_outliers(const lw_sample *sample, const lw_scaling *scaling,
                                  lw_pool *pool) {
    int64_t n = sample->count, *rows = LW_NEW(pool, int64_t, n);
    double *norms = LW_NEW(pool, double, n), *sorted = LW_NEW(pool, double, n);
    lw_blocks blocks = lw_blocks_open(sample, scaling, LW_FLOAT32, pool);
    if (pool->failed) return *sample;
    while (lw_blocks_next(&blocks))
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < blocks.block.columns; j++)
                norms[i] += pow(lw_matrix_get(blocks.block, i, j), 2);
    memcpy(sorted, norms, n * sizeof *norms);
    double limit = OUTLYING * median(sorted, n);
    lw_sample inliers = *sample;
    inliers.rows = rows;
    inliers.count = 0;
    for (int64_t i = 0; i < n; i++)
        if (norms[i] <= limit) rows[inliers.count++] = sample->rows[i];
    return n - inliers.count <= 1 + n / 100 ? inliers : *sample;
}

static lw_status measure(const lw_sample *sample, lw_pool *pool, lw_scaling *scaling,
                         lw_error *err) {
    lw_statistics all = lw_statistics_of_cells(sample->cells, sample->rows, sample->count, pool);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t j = 0; j < all.columns; j++)
        if (!isfinite(all.means[j]))
            LW_TRY(lw_missing_refuse_layer(sample->cells, sample->rows, sample->count, sample->name,
                                           err));
    set_factors(&all, sample->scaling, scaling);
    if (sample->scaling != LW_CAPPED || !may_have_outliers(&all)) return LW_OK;
    lw_sample inliers = without_outliers(sample, scaling, pool);
    if (inliers.count < sample->count) {
        lw_statistics rest =
            lw_statistics_of_cells(sample->cells, inliers.rows, inliers.count, pool);
        if (!pool->failed) set_factors(&rest, sample->scaling, scaling);
        /* Where only the outliers vary, they are all that the layer has to say. */
        if (scaling->features.varying == 0) set_factors(&all, sample->scaling, scaling);
    }
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_scaling_measure(const lw_sample *sample, lw_pool *pool, lw_scaling *scaling,
                             lw_error *err) {
    int64_t columns = sample->cells->array->columns;
    *scaling = (lw_scaling){LW_NEW(pool, double, columns), LW_NEW(pool, double, columns)};
    if (pool->failed) return lw_fail_memory(err);
    LW_LOCAL_POOL(scratch);
    return measure(sample, &scratch, scaling, err);
}

lw_scaling lw_scaling_for_kernel(const lw_scaling *scaling, const lw_sample *sample,
                                 lw_pool *pool) {
    int64_t columns = sample->cells->array->columns;
    lw_scaling copy = {LW_NEW(pool, double, columns), LW_NEW(pool, double, columns), scaling->unit};
    if (pool->failed) return copy;
    memcpy(copy.factors, scaling->factors, columns * sizeof *copy.factors);
    if (!lw_sample_keeps_origin(sample))
        memcpy(copy.means, scaling->means, columns * sizeof *copy.means);
    return copy;
}
