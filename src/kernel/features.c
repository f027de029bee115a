#include "kernel/features.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "data/missing.h"

enum {
    BLOCK = 1024, /* features in a block */
    SLAB = 128,   /* features that one thread measures at a time */
    GROUP = 16,   /* rows converted at a time */
};

double lw_features_memory(int64_t count, int64_t features) {
    return 8.0 * (double)count * (double)(LW_MIN(features, BLOCK) + 2 * LW_PAD);
}

lw_status lw_features_open(lw_features *features, const lw_sample *sample, lw_type type,
                           lw_pool *pool, lw_error *err) {
    int64_t width = LW_MIN(sample->cells->array->columns, BLOCK);
    *features = (lw_features){.sample = sample,
                              .block = lw_matrix_raw(pool, type, sample->count, width),
                              .means = LW_NEW(pool, double, width),
                              .ranges = LW_NEW(pool, double, width),
                              .deviations = LW_NEW(pool, double, width)};
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

/* Reads up to GROUP rows of a slab, in double precision, so that a large offset does no harm. */
static int64_t read_group(const lw_features *features, int64_t top, int64_t left, int64_t width,
                          double values[GROUP][SLAB]) {
    const lw_sample *sample = features->sample;
    lw_matrix group = {values, LW_FLOAT64, LW_MIN(GROUP, sample->count - top), width, SLAB};
    lw_cells_gather(sample->cells, sample->rows + top, features->next + left, group);
    return group.rows;
}

/* Finds each feature's mean, and its range: the farthest that a value lies from the mean. */
static void measure_slab(lw_features *features, int64_t left, int64_t width) {
    double values[GROUP][SLAB], sum[SLAB] = {0}, least[SLAB], most[SLAB],
                                share = 1 / (double)features->sample->count;
    for (int j = 0; j < SLAB; j++) {
        least[j] = INFINITY;
        most[j] = -INFINITY;
    }
    for (int64_t top = 0; top < features->sample->count; top += GROUP) {
        int64_t rows = read_group(features, top, left, width, values);
        for (int64_t i = 0; i < rows; i++) {
            for (int64_t j = 0; j < width; j++) {
                sum[j] += values[i][j] * share;
                least[j] = LW_MIN(least[j], values[i][j]);
                most[j] = LW_MAX(most[j], values[i][j]);
            }
        }
    }
    for (int64_t j = 0; j < width; j++) {
        double range = fmax(most[j] - sum[j], sum[j] - least[j]);
        features->means[left + j] = sum[j];
        features->ranges[left + j] =
            most[j] > least[j] && range >= DBL_MIN ? fmin(range, DBL_MAX) : 0;
    }
}

static double factor_of(const lw_features *features, int64_t column) {
    double range = features->ranges[column];
    return range == 0 ? 0 : 1 / (features->sample->standardize ? range : features->unit);
}

static void write_slab(lw_features *features, int64_t left, int64_t width) {
    double values[GROUP][SLAB], factors[SLAB], squares[SLAB] = {0};
    const double *means = features->means + left;
    for (int64_t j = 0; j < width; j++) factors[j] = factor_of(features, left + j);
    for (int64_t top = 0; top < features->sample->count; top += GROUP) {
        int64_t rows = read_group(features, top, left, width, values);
        for (int64_t i = 0; i < rows; i++) {
            for (int64_t j = 0; j < width; j++) {
                double value = (values[i][j] - means[j]) * factors[j];
                /* What is left of a far smaller feature would be subnormal once squared. */
                values[i][j] = fabs(value) < 0x1p-60 ? 0 : value;
                squares[j] += values[i][j] * values[i][j];
            }
        }
        lw_matrix_copy(lw_matrix_block(features->block, top, left, rows, width),
                       (lw_matrix){values, LW_FLOAT64, rows, width, SLAB});
    }
    for (int64_t j = 0; j < width; j++)
        features->deviations[left + j] = sqrt(squares[j] / (double)features->sample->count);
}

static void standardize(lw_features *features) {
    lw_matrix block = features->block;
#pragma omp parallel for
    for (int64_t i = 0; i < block.rows; i++)
        for (int64_t j = 0; j < block.columns; j++)
            if (features->deviations[j] > 0)
                lw_matrix_set(block, i, j, lw_matrix_get(block, i, j) / features->deviations[j]);
    for (int64_t j = 0; j < block.columns; j++)
        features->deviations[j] = features->deviations[j] > 0;
}

static void settle_unit(lw_features *features) {
    double range = 0;
    for (int64_t j = 0; j < features->block.columns; j++) range = fmax(range, features->ranges[j]);
    double unit = range == 0 ? 0 : features->sample->standardize ? 1 : ldexp(1, ilogb(range));
    features->shrink = unit > features->unit ? features->unit / unit : 1;
    features->unit = fmax(features->unit, unit);
    features->facts.largest_variance *= features->shrink * features->shrink;
    features->facts.total_variance *= features->shrink * features->shrink;
}

static void note_variances(lw_features *features) {
    lw_feature_facts *facts = &features->facts;
    for (int64_t j = 0; j < features->block.columns; j++) {
        double variance = features->deviations[j] * features->deviations[j];
        facts->varying += features->ranges[j] > 0;
        facts->total_variance += variance;
        if (variance <= facts->largest_variance) continue;
        facts->largest_variance = variance;
        facts->largest = features->next + j;
    }
}

lw_status lw_features_next(lw_features *features, lw_error *err) {
    const lw_sample *sample = features->sample;
    int64_t width = features->block.columns =
        LW_MIN(BLOCK, sample->cells->array->columns - features->next);
#pragma omp parallel for schedule(dynamic) if (width > SLAB)
    for (int64_t left = 0; left < width; left += SLAB)
        measure_slab(features, left, LW_MIN(SLAB, width - left));
    for (int64_t j = 0; j < width; j++)
        if (!isfinite(features->means[j]))
            LW_TRY(lw_missing_refuse_layer(sample->cells, sample->rows, sample->count, sample->name,
                                           err));
    settle_unit(features);
#pragma omp parallel for schedule(dynamic) if (width > SLAB)
    for (int64_t left = 0; left < width; left += SLAB)
        write_slab(features, left, LW_MIN(SLAB, width - left));
    if (sample->standardize) standardize(features);
    note_variances(features);
    features->next += width;
    return LW_OK;
}
