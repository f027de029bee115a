#include "compare/dissimilarities.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "data/moments.h"
#include "linalg/blas.h"

enum { BLOCK = 512 }; /* features that are read at a time */

static lw_status refuse_missing(const lw_sample *sample, int64_t i, int64_t j, lw_error *err) {
    const char *file = sample->cells->array->file;
    if (i == j)
        return lw_fail_in(err, LW_ERR_DATA, file,
                          "layer '%s' has no dissimilarities for condition %" PRId64
                          ", counted from 1; --drop-missing leaves it out everywhere",
                          sample->name, i + 1);
    return lw_fail_in(err, LW_ERR_DATA, file,
                      "layer '%s' lacks the dissimilarity of conditions %" PRId64 " and %" PRId64
                      ", counted from 1; --drop-missing leaves the second out everywhere",
                      sample->name, j + 1, i + 1);
}

lw_status lw_rdm_list_pairs(const lw_sample *sample, float *list, lw_error *err) {
    const lw_array *array = sample->cells->array;
    for (int64_t i = 0; i < sample->count; i++)
        for (int64_t j = 0; j <= i; j++) {
            int64_t a = lw_array_stored_row(array, sample->rows[i]),
                    b = lw_array_stored_row(array, sample->rows[j]);
            int64_t row = sample->rows[a > b ? i : j], column = LW_MIN(a, b);
            double value = lw_cells_number(sample->cells, row, column);
            if (!isfinite(value))
                return refuse_missing(sample, lw_array_stored_row(array, row), column, err);
            if (j < i) *list++ = (float)value;
        }
    return LW_OK;
}

/* A point's squared distance from the mean is its mean one from all, less half the mean of all. */
static void measure_from_mean(lw_distances *distances) {
    int64_t n = distances->pairs.rows;
    double all = 0;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) distances->norms[i] += lw_distance(distances, i, j);
        all += distances->norms[i] /= (double)n;
    }
    for (int64_t i = 0; i < n; i++) distances->norms[i] -= all / (double)(2 * n);
}

lw_status lw_rdm_distances(const float *list, int64_t n, lw_kernel_kind kernel,
                           lw_distances *distances, lw_error *err) {
    *distances = (lw_distances){.scaling.unit = 1};
    distances->pairs = lw_matrix_new(&distances->pool, LW_FLOAT64, n, n);
    if (!lw_kernel_has_width(kernel)) distances->norms = LW_NEW(&distances->pool, double, n);
    if (distances->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 1; i < n; i++)
        for (int64_t j = 0; j < i; j++, list++) {
            double distance = LW_MAX(*list, 0);
            lw_matrix_set(distances->pairs, i, j,
                          kernel == LW_KERNEL_LAPLACIAN ? distance : distance * distance);
            distances->zero_pairs += distance == 0;
        }
    distances->scaling.features.varying = distances->zero_pairs < n * (n - 1) / 2;
    if (distances->norms) measure_from_mean(distances);
    return LW_OK;
}

/* Features keep their means unless they are standardized, since those are part of the pattern. */
static lw_matrix read_block(const lw_sample *sample, const lw_scaling *scaling, int64_t left,
                            lw_matrix room) {
    lw_matrix block =
        lw_matrix_columns(room, 0, LW_MIN(room.columns, sample->cells->array->columns - left));
    lw_cells_gather(sample->cells, sample->rows, left, block);
    if (sample->scaling != LW_UNSCALED) lw_scaling_apply(scaling, left, block, block);
    return block;
}

lw_status lw_correlation_list_pairs(const lw_sample *sample, lw_job *job, float *list,
                                    lw_error *err) {
    const lw_array *array = sample->cells->array;
    int64_t n = sample->count;
    LW_LOCAL_POOL(pool);
    lw_scaling scaling = {0};
    if (sample->scaling != LW_UNSCALED) LW_TRY(lw_scaling_measure(sample, &pool, &scaling, err));
    lw_matrix room = lw_matrix_new(&pool, LW_FLOAT64, n, LW_MIN(BLOCK, array->columns));
    lw_matrix products = lw_matrix_new(&pool, LW_FLOAT64, n, n);
    lw_moments *rows = LW_NEW(&pool, lw_moments, n);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t left = 0; left < array->columns; left += BLOCK) {
        lw_matrix block = read_block(sample, &scaling, left, room);
        for (int64_t j = 0; j < block.columns; j++)
            for (int64_t i = 0; i < n; i++) lw_moments_add(&rows[i], lw_matrix_get(block, i, j));
    }
    for (int64_t i = 0; i < n; i++)
        if (!isnormal(rows[i].squares))
            return lw_fail_in(err, LW_ERR_DATA, array->file,
                              "row %" PRId64 " of layer '%s', counted from 1, has no correlation "
                              "with others, as its features do not vary or are too large; use "
                              "--distance euclidean",
                              lw_array_stored_row(array, sample->rows[i]) + 1, sample->name);
    for (int64_t left = 0; left < array->columns; left += BLOCK) {
        lw_matrix block = read_block(sample, &scaling, left, room);
        for (int64_t i = 0; i < n; i++) {
            double *row = lw_matrix_row(block, i), factor = 1 / sqrt(rows[i].squares);
            for (int64_t j = 0; j < block.columns; j++) row[j] = (row[j] - rows[i].mean) * factor;
        }
        lw_multiply_self(1, block, LW_PLAIN, 1, products);
        if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
    }
    for (int64_t i = 1; i < n; i++)
        for (int64_t j = 0; j < i; j++) *list++ = (float)(1 - lw_matrix_get(products, i, j));
    return LW_OK;
}
