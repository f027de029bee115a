#include "kernel/kpca.h"

#include <math.h>

#include "base/error.h"
#include "kernel/gram.h"
#include "kernel/pairwise.h"
#include "linalg/blas.h"
#include "linalg/spectrum.h"

void lw_kpca_free(lw_kpca *kpca) {
    lw_pool_free(&kpca->pool);
    *kpca = (lw_kpca){0};
}

static lw_status keep_sample(const lw_sample *sample, const lw_scaling *scaling, lw_kpca *kpca,
                             lw_error *err) {
    int64_t n = sample->count, features = sample->cells->array->columns;
    if (sample->kernel == LW_KERNEL_PRECOMPUTED) {
        kpca->columns = LW_NEW(&kpca->pool, int64_t, n);
        for (int64_t i = 0; kpca->columns && i < n; i++)
            kpca->columns[i] = lw_array_stored_row(sample->cells->array, sample->rows[i]);
        return kpca->columns ? LW_OK : lw_fail_memory(err);
    }
    LW_TRY(lw_memory_check((double)n * features * lw_matrix_element_size(kpca->weights),
                           "keeping the sample of a kernel PCA", "lower --samples", err));
    kpca->rows = lw_matrix_new(&kpca->pool, kpca->weights.type, n, features);
    kpca->scaling = lw_scaling_for_kernel(scaling, sample, &kpca->pool);
    if (kpca->pool.failed) return lw_fail_memory(err);
    lw_scaling_read(&kpca->scaling, sample->cells, sample->rows, 0, kpca->rows);
    return LW_OK;
}

/* The spectrum is that of the kernel matrix over scale^2. `means` are those that centring took from
 * its rows: since a component of a centred matrix sums to 0, they are all that a new row needs. */
static void keep_component(const lw_spectrum *spectrum, int64_t k, double scale,
                           const double *means, lw_kpca *kpca) {
    lw_matrix u = spectrum->vectors;
    double largest = 0, root = sqrt(spectrum->values[k]);
    for (int64_t i = 0; i < u.columns; i++)
        if (fabs(lw_matrix_get(u, k, i)) > fabs(largest)) largest = lw_matrix_get(u, k, i);
    kpca->values[k] = spectrum->values[k] * scale * scale;
    for (int64_t i = 0; i < u.columns; i++) {
        double entry = largest < 0 ? -lw_matrix_get(u, k, i) : lw_matrix_get(u, k, i);
        lw_matrix_set(kpca->vectors, k, i, entry);
        lw_matrix_set(kpca->weights, k, i, entry * scale / root);
        kpca->offsets[k] += means[i] * lw_matrix_get(kpca->weights, k, i);
    }
}

static lw_status fit(const lw_sample *sample, const lw_kpca_request *request,
                     lw_distances *distances, lw_spectrum *spectrum, lw_kpca *kpca, lw_error *err) {
    bool has_width = lw_kernel_has_width(sample->kernel), skipped_zeros;
    lw_type type = has_width ? request->type : LW_FLOAT64;
    int64_t n = sample->count, rank = request->rank;
    LW_TRY(lw_memory_check((type == LW_FLOAT32 ? 4.0 : 8.0) * n * (n + 3.0 * rank) +
                               lw_spectrum_memory(n, rank, n, type),
                           "a kernel PCA", "lower --samples", err));
    LW_TRY(lw_distances_compute(sample, type, NULL, distances, err));
    LW_TRY(lw_width(distances, request->quantile, &kpca->width, &skipped_zeros, err));
    double *means = LW_NEW(&distances->pool, double, n);
    kpca->values = LW_NEW(&kpca->pool, double, rank);
    kpca->offsets = LW_NEW(&kpca->pool, double, rank);
    kpca->vectors = lw_matrix_new(&kpca->pool, type, rank, n);
    kpca->weights = lw_matrix_new(&kpca->pool, type, rank, n);
    if (!means || kpca->pool.failed) return lw_fail_memory(err);

    lw_kernel_matrix(distances, kpca->width, distances->pairs);
    double removed = sample->centred ? n * lw_centre_gram(distances->pairs, means) : 0;
    lw_spectrum_request wanted = {.rank = rank,
                                  .y = {.type = type, .rows = n},
                                  .vectors = true,
                                  .tolerance = type == LW_FLOAT32 ? 1e-4 : 1e-8,
                                  .job = request->job};
    LW_TRY(lw_spectrum_solve(distances->pairs, &wanted, spectrum, err));
    double null = fmax(spectrum->values[0], removed) * lw_null_level(n, type);
    double scale = has_width ? 1 : distances->scaling.unit * sqrt(kpca->width);
    while (kpca->count < LW_MIN(rank, spectrum->count) && scale > 0 &&
           spectrum->values[kpca->count] > null)
        keep_component(spectrum, kpca->count++, scale, means, kpca);
    if (request->sample_only) return LW_OK;
    return keep_sample(sample, &distances->scaling, kpca, err);
}

lw_status lw_kpca_fit(const lw_sample *sample, const lw_kpca_request *request, lw_kpca *kpca,
                      lw_error *err) {
    lw_distances distances = {0};
    lw_spectrum spectrum = {0};
    *kpca = (lw_kpca){.kernel = sample->kernel};
    lw_status status = fit(sample, request, &distances, &spectrum, kpca, err);
    lw_spectrum_free(&spectrum);
    lw_distances_free(&distances);
    return status;
}

/* Fills k with the kernel between the rows of x and those of the sample. */
static lw_status cross_kernel(const lw_kpca *kpca, lw_matrix x, lw_pool *pool, lw_matrix k,
                              lw_error *err) {
    if (kpca->kernel == LW_KERNEL_PRECOMPUTED) {
        for (int64_t i = 0; i < k.rows; i++)
            for (int64_t j = 0; j < k.columns; j++)
                lw_matrix_set(k, i, j, lw_matrix_get(x, i, kpca->columns[j]) / kpca->width);
        return LW_OK;
    }
    lw_matrix rows = lw_matrix_new(pool, k.type, x.rows, x.columns);
    if (!rows.data) return lw_fail_memory(err);
    lw_scaling_apply(&kpca->scaling, 0, x, rows);
    if (kpca->kernel == LW_KERNEL_LINEAR) {
        lw_multiply(1 / kpca->width, rows, LW_PLAIN, kpca->rows, LW_TRANSPOSED, 0, k);
        return LW_OK;
    }
    LW_TRY(lw_pairwise(kpca->kernel == LW_KERNEL_GAUSSIAN ? LW_SQUARED_EUCLIDEAN : LW_MANHATTAN,
                       rows, kpca->rows, LW_PAIRS_SET, k, err));
    lw_pairwise_kernel(k, kpca->width, k);
    return LW_OK;
}

lw_status lw_kpca_transform(const lw_kpca *kpca, lw_matrix x, lw_matrix coordinates,
                            lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_matrix weights = kpca->weights;
    lw_matrix k = lw_matrix_new(&pool, weights.type, x.rows, weights.columns);
    lw_matrix sums = lw_matrix_new(&pool, weights.type, x.rows, weights.rows);
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(cross_kernel(kpca, x, &pool, k, err));
    lw_multiply(1, k, LW_PLAIN, weights, LW_TRANSPOSED, 0, sums);
    for (int64_t i = 0; i < sums.rows; i++)
        for (int64_t j = 0; j < sums.columns; j++)
            lw_matrix_set(coordinates, i, j, lw_matrix_get(sums, i, j) - kpca->offsets[j]);
    return LW_OK;
}
