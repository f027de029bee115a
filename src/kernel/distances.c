#include "kernel/distances.h"

#include <float.h>
#include <math.h>

#include "core/error.h"
#include "linalg/blas.h"
#include "simd/pairs.h"

void lw_distances_free(lw_distances *distances) {
    lw_pool_free(&distances->pool);
    *distances = (lw_distances){0};
}

static lw_status accumulate_products(const lw_sample *sample, lw_job *job, lw_pool *pool,
                                     lw_distances *distances, lw_error *err) {
    lw_features features;
    LW_TRY(lw_features_open(&features, sample, distances->pairs.type, pool, err));
    while (lw_features_left(&features)) {
        double kept = features.next > 0;
        LW_TRY(lw_features_next(&features, err));
        lw_multiply_self(1, features.block, LW_PLAIN, kept * features.shrink * features.shrink,
                         distances->pairs);
        if (!lw_job_advance(job, features.block.columns)) return lw_fail_cancelled(err);
    }
    distances->unit = features.unit;
    distances->features = features.facts;
    return LW_OK;
}

static void products_to_distances(lw_matrix norms, lw_distances *distances) {
    lw_matrix pairs = distances->pairs;
    for (int64_t i = 0; i < pairs.rows; i++) {
        double square = lw_matrix_get(pairs, i, i);
        lw_matrix_set(norms, 0, i, square);
        lw_matrix_set(pairs, i, i, 0);
        distances->mean_square += square / (double)pairs.rows;
        if (square <= distances->farthest_square) continue;
        distances->farthest_square = square;
        distances->farthest = i;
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

lw_status lw_distances_compute(const lw_sample *sample, lw_type type, lw_job *job,
                               lw_distances *distances, lw_error *err) {
    lw_pool pool = {0};
    *distances = (lw_distances){0};
    distances->pairs = lw_matrix_raw(&distances->pool, type, sample->count, sample->count);
    lw_matrix norms = lw_matrix_new(&pool, type, 1, sample->count);
    lw_status status = distances->pairs.data && norms.data
                           ? accumulate_products(sample, job, &pool, distances, err)
                           : lw_fail_memory(err);
    if (status == LW_OK) products_to_distances(norms, distances);
    lw_pool_free(&pool);
    return status;
}
