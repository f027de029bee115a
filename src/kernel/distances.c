#include "kernel/distances.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "data/missing.h"
#include "kernel/pairwise.h"
#include "linalg/products.h"
#include "simd/real/pairs.h"

void lw_distances_free(lw_distances *distances) {
    lw_pool_free(&distances->pool);
    *distances = (lw_distances){0};
}

static lw_status accumulate_products(const lw_sample *sample, lw_job *job, lw_pool *pool,
                                     lw_distances *distances, lw_error *err) {
    lw_blocks b = lw_blocks_open(sample, &distances->scaling, distances->pairs.type, pool);
    void *workspace = lw_product_workspace(distances->pairs, pool);
    while (!pool->failed && lw_blocks_next(&b)) {
        lw_product_self(1, b.block, b.left > 0, distances->pairs, workspace);
        if (!lw_job_advance(job, b.block.columns)) return lw_fail_cancelled(err);
    }
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

static void note_norms(lw_matrix norms, lw_distances *distances) {
    for (int64_t i = 0; i < norms.columns; i++) {
        double square = lw_matrix_get(norms, 0, i);
        distances->mean_square += square / (double)norms.columns;
        if (square <= distances->farthest_square) continue;
        distances->farthest_square = square;
        distances->farthest = i;
    }
}

static void products_to_distances(lw_matrix norms, lw_distances *distances) {
    lw_matrix pairs = distances->pairs;
    for (int64_t i = 0; i < pairs.rows; i++) {
        lw_matrix_set(norms, 0, i, lw_matrix_get(pairs, i, i));
        if (distances->norms) distances->norms[i] = lw_matrix_get(pairs, i, i);
        lw_matrix_set(pairs, i, i, 0);
    }
    /* In float64, rows that are one float32 step apart count as equal too. */
    double rounding = pairs.type == LW_FLOAT32 ? 16 * FLT_EPSILON : 1e-13;
    const lw_pair_loops *loops = lw_simd_pairs(pairs.type);
    int64_t zero_pairs = 0, repeated = 0;
#pragma omp parallel for schedule(dynamic, 32) reduction(+ : zero_pairs, repeated)
    for (int64_t i = 1; i < pairs.rows; i++) {
        int64_t zeros = loops->to_distances(lw_matrix_row(pairs, i), i, lw_matrix_get(norms, 0, i),
                                            norms.data, rounding);
        zero_pairs += zeros;
        repeated += zeros > 0;
    }
    distances->zero_pairs = zero_pairs;
    distances->repeated = repeated;
}

static void add_squares(lw_matrix block, lw_matrix norms) {
#pragma omp parallel for
    for (int64_t i = 0; i < block.rows; i++) {
        double sum = lw_matrix_get(norms, 0, i);
        for (int64_t j = 0; j < block.columns; j++) sum += pow(lw_matrix_get(block, i, j), 2);
        lw_matrix_set(norms, 0, i, sum);
    }
}

static lw_status manhattan(const lw_sample *sample, lw_job *job, lw_pool *pool, lw_matrix norms,
                           lw_distances *distances, lw_error *err) {
    lw_matrix pairs = distances->pairs;
    lw_blocks b = lw_blocks_open(sample, &distances->scaling, pairs.type, pool);
    if (pool->failed) return lw_fail_memory(err);
    while (lw_blocks_next(&b)) {
        LW_TRY(lw_pairwise_lower(LW_MANHATTAN, b.block, b.left ? LW_PAIRS_EXTEND : LW_PAIRS_SET,
                                 pairs, err));
        add_squares(b.block, norms);
        if (!lw_job_advance(job, b.block.columns)) return lw_fail_cancelled(err);
    }
    for (int64_t i = 1; i < pairs.rows; i++) {
        int64_t zeros = 0;
        for (int64_t j = 0; j < i; j++) zeros += lw_matrix_get(pairs, i, j) == 0;
        distances->zero_pairs += zeros;
        distances->repeated += zeros > 0;
    }
    return LW_OK;
}

/* The products are those of centred features. A linear kernel needs the norms about the origin. */
static lw_status measure_from_origin(const lw_sample *sample, lw_pool *pool,
                                     lw_distances *distances, lw_error *err) {
    int64_t columns = sample->cells->array->columns;
    double *row = LW_NEW(pool, double, columns);
    if (!row) return lw_fail_memory(err);
    for (int64_t i = 0; i < sample->count && distances->scaling.unit > 0; i++) {
        double sum = 0;
        lw_cells_read(sample->cells, sample->rows[i], 0,
                      lw_matrix_over(row, LW_FLOAT64, 1, columns));
        for (int64_t j = 0; j < columns; j++) sum += pow(row[j] / distances->scaling.unit, 2);
        distances->norms[i] = fmin(sum, 1e300);
    }
    return LW_OK;
}

lw_status lw_precomputed_check(const lw_array *array, const char *name, lw_error *err) {
    if (array->columns == array->shape[0]) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, array->file,
                      "--kernel precomputed needs a square matrix, with a row and a column for "
                      "each sample, and layer '%s' is %" PRId64 " by %" PRId64,
                      name, array->shape[0], array->columns);
}

static lw_status refuse_as_kernel(const lw_sample *sample, int64_t i, int64_t j, const char *fault,
                                  lw_error *err) {
    const lw_array *array = sample->cells->array;
    return lw_fail_in(err, LW_ERR_DATA, array->file,
                      "layer '%s' is not a kernel matrix: rows %" PRId64 " and %" PRId64
                      ", counted from 1, %s",
                      sample->name, lw_array_stored_row(array, sample->rows[j]) + 1,
                      lw_array_stored_row(array, sample->rows[i]) + 1, fault);
}

/* Reads the sample's part of a kernel matrix. The slack allows for one stored in 16 bits. */
static lw_status read_products(const lw_sample *sample, lw_distances *distances, lw_error *err) {
    const lw_array *array = sample->cells->array;
    lw_matrix k = distances->pairs;
    LW_TRY(lw_precomputed_check(array, sample->name, err));
    LW_TRY(lw_missing_refuse_layer(sample->cells, sample->rows, k.rows, sample->name, err));
#pragma omp parallel for
    for (int64_t i = 0; i < k.rows; i++)
        for (int64_t j = 0; j < k.rows; j++)
            lw_matrix_set(k, i, j,
                          lw_cells_number(sample->cells, sample->rows[i],
                                          lw_array_stored_row(array, sample->rows[j])));
    for (int64_t i = 1; i < k.rows; i++)
        for (int64_t j = 0; j < i; j++) {
            double both = lw_matrix_get(k, i, i) + lw_matrix_get(k, j, j), slack = fabs(both) / 100;
            if (fabs(lw_matrix_get(k, i, j) - lw_matrix_get(k, j, i)) > slack + DBL_MIN)
                return refuse_as_kernel(sample, i, j, "break its symmetry", err);
            if (2 * fabs(lw_matrix_get(k, i, j)) > both + slack)
                return refuse_as_kernel(sample, i, j,
                                        "have a larger entry for each other than for themselves. "
                                        "If these are distances D, give exp(-D^2 / s) instead",
                                        err);
        }
    distances->scaling.unit = 1;
    return LW_OK;
}

static lw_status compute(const lw_sample *sample, lw_job *job, lw_pool *pool, lw_matrix norms,
                         lw_distances *distances, lw_error *err) {
    int64_t n = sample->count;
    if (sample->kernel == LW_KERNEL_PRECOMPUTED) {
        LW_TRY(read_products(sample, distances, err));
        products_to_distances(norms, distances);
        distances->scaling.features.varying = distances->zero_pairs < n * (n - 1) / 2;
        return lw_job_advance(job, sample->cells->array->columns) ? LW_OK : lw_fail_cancelled(err);
    }
    LW_TRY(lw_scaling_measure(sample, &distances->pool, &distances->scaling, err));
    if (sample->kernel == LW_KERNEL_LAPLACIAN) {
        LW_TRY(manhattan(sample, job, pool, norms, distances, err));
    } else {
        LW_TRY(accumulate_products(sample, job, pool, distances, err));
        products_to_distances(norms, distances);
    }
    note_norms(norms, distances);
    return lw_sample_keeps_origin(sample) ? measure_from_origin(sample, pool, distances, err)
                                          : LW_OK;
}

lw_status lw_distances_compute(const lw_sample *sample, lw_type type, lw_job *job,
                               lw_distances *distances, lw_error *err) {
    LW_LOCAL_POOL(pool);
    *distances = (lw_distances){0};
    distances->pairs = lw_matrix_raw(&distances->pool, type, sample->count, sample->count);
    if (!lw_kernel_has_width(sample->kernel))
        distances->norms = LW_NEW(&distances->pool, double, sample->count);
    lw_matrix norms = lw_matrix_new(&pool, type, 1, sample->count);
    return distances->pool.failed || pool.failed
               ? lw_fail_memory(err)
               : compute(sample, job, &pool, norms, distances, err);
}
