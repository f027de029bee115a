#include "compare/profile.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "compare/dissimilarities.h"
#include "compare/rsa.h"
#include "kernel/spectra/curve.h"
#include "linalg/blas.h"

typedef struct {
    lw_profile *profile;
    int64_t rank;
} components_request;

static lw_status keep_components(void *context, int width, const lw_spectrum *spectrum,
                                 lw_error *err) {
    const components_request *request = context;
    lw_profile *profile = request->profile;
    int64_t n = spectrum->vectors.columns, known = lw_known_components(spectrum, n), kept = 0;
    (void)width;
    profile->knots = LW_NEW(&profile->pool, int64_t, request->rank + 2);
    if (!profile->knots) return lw_fail_memory(err);
    for (profile->knot_count = 1; kept < LW_MIN(request->rank, known);) {
        int64_t end = lw_tie_end(spectrum->values, known, kept, spectrum->vectors.type);
        if (end == n) break;
        profile->knots[profile->knot_count++] = kept = end;
    }
    profile->knots[profile->knot_count++] = n;
    profile->vectors = lw_matrix_new(&profile->pool, LW_FLOAT32, kept, n);
    if (!profile->vectors.data) return lw_fail_memory(err);
    lw_matrix_copy(profile->vectors, lw_matrix_rows(spectrum->vectors, 0, kept));
    return LW_OK;
}

/* Values whose norm is within rounding of `scale` become 0. */
static void normalise(float *values, int64_t count, double scale) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int64_t i = 0; i < count; i++) squares += (double)values[i] * values[i];
    float factor = sqrt(squares / (double)count) > 1e-6 * scale ? (float)(1 / sqrt(squares)) : 0;
    for (int64_t i = 0; i < count; i++) values[i] *= factor;
}

/* U-centring (Székely and Rizzo 2014): d_ij - (s_i + s_j) / (n - 2) + S / ((n - 1)(n - 2)), where
 * s_i is a row's sum and S that of all rows. `sums` has n zeros, and `centred` n (n - 1) / 2
 * places. Returns the mean distance, or 1 if that is 0. */
static double centre_distances(lw_matrix pairs, double *sums, float *centred) {
    int64_t n = pairs.rows, count = n * (n - 1) / 2;
    double all = 0;
    for (int64_t i = 1; i < n; i++) {
        double sum = 0;
        for (int64_t j = 0; j < i; j++) {
            sum += lw_matrix_get(pairs, i, j);
            sums[j] += lw_matrix_get(pairs, i, j);
        }
        sums[i] = sum;
        all += 2 * sum;
    }
    double mean = all > 0 ? all / (double)(2 * count) : 1, share = 1 / (double)(n - 2);
    for (int64_t i = 1, at = 0; i < n; i++) {
        double shift = (sums[i] - all / (double)(n - 1)) * share;
        for (int64_t j = 0; j < i; j++)
            centred[at++] =
                (float)((lw_matrix_get(pairs, i, j) - shift - sums[j] * share) * (1 / mean));
    }
    normalise(centred, count, 1);
    return mean;
}

static void list_pairs(lw_matrix pairs, double factor, float *list) {
    for (int64_t i = 1; i < pairs.rows; i++)
        for (int64_t j = 0; j < i; j++) *list++ = (float)(lw_matrix_get(pairs, i, j) * factor);
}

static lw_status solve(lw_widths *widths, lw_profile *profile, lw_error *err) {
    widths->vectors = widths->keep_distances = true;
    return lw_widths_solve(widths, (lw_matrix){.type = LW_FLOAT64, .rows = widths->sample.count},
                           keep_components, &(components_request){profile, widths->rank}, err);
}

lw_status lw_profile_compute(lw_widths *widths, lw_profile_request request, lw_profile *profile,
                             lw_error *err) {
    int64_t n = widths->sample.count;
    if (request.is_rdm) {
        widths->always_double = true;
        LW_TRY(lw_rdm_list_pairs(&widths->sample, request.ranks, err));
        LW_TRY(lw_rdm_distances(request.ranks, n, widths->sample.kernel, &widths->distances, err));
    }
    LW_TRY(solve(widths, profile, err));
    profile->constant = widths->distances.scaling.features.varying == 0;
    if (request.is_rdm) {
        lw_distances_free(&widths->distances);
        LW_TRY(lw_rdm_distances(request.ranks, n, LW_KERNEL_GAUSSIAN, &widths->distances, err));
    } else {
        LW_TRY(lw_widths_euclidean(widths, err));
    }

    LW_LOCAL_POOL(pool);
    lw_matrix pairs = widths->distances.pairs;
    double *sums = LW_NEW(&pool, double, n);
    if (!sums) return lw_fail_memory(err);
    double mean = centre_distances(pairs, sums, request.centred);
    if (!request.ranks) return LW_OK;
    float rounding = 2 * FLT_EPSILON;
    if (request.correlation && !request.is_rdm && !profile->constant) {
        LW_TRY(lw_correlation_list_pairs(widths->nystrom ? &widths->nystrom->landmarks.sample
                                                         : &widths->sample,
                                         widths->job, request.ranks, err));
    } else if (!request.is_rdm) {
        list_pairs(pairs, 1 / mean, request.ranks);
        if (pairs.type == LW_FLOAT32) rounding = 32 * FLT_EPSILON;
    }
    return lw_rsa_rank(request.ranks, pairs.rows * (pairs.rows - 1) / 2, rounding, request.norm,
                       err);
}

/* The sum of the squared products of the first i components of one layer and the first j of the
 * other. All n of either hold the whole of each of the other's. */
static double cumulative_overlap(lw_matrix sums, int64_t n, int64_t i, int64_t j) {
    return i == n || j == n ? (double)LW_MIN(i, j) : lw_matrix_get(sums, i, j);
}

/* Bilinear between the knots `a` and `b`, which is the mean over the bases of tied eigenvalues. */
static void interpolate(const int64_t *a, const int64_t *b, lw_matrix sums, int64_t n, int64_t rank,
                        double *curve) {
    for (int64_t d = 0; d <= rank; d++) {
        a += d > a[1];
        b += d > b[1];
        double s = (double)(d - a[0]) / (double)(a[1] - a[0]);
        double t = (double)(d - b[0]) / (double)(b[1] - b[0]);
        curve[d] = ((1 - s) * ((1 - t) * cumulative_overlap(sums, n, a[0], b[0]) +
                               t * cumulative_overlap(sums, n, a[0], b[1])) +
                    s * ((1 - t) * cumulative_overlap(sums, n, a[1], b[0]) +
                         t * cumulative_overlap(sums, n, a[1], b[1]))) /
                   (double)n;
    }
}

lw_status lw_profile_similarity(const lw_profile *a, const lw_profile *b, int64_t rank,
                                double *curve, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_matrix products = lw_matrix_new(&pool, LW_FLOAT32, a->vectors.rows, b->vectors.rows);
    lw_matrix sums = lw_matrix_new(&pool, LW_FLOAT64, products.rows + 1, products.columns + 1);
    if (pool.failed) return lw_fail_memory(err);
    lw_multiply(1, a->vectors, LW_PLAIN, b->vectors, LW_TRANSPOSED, 0, products);
    for (int64_t i = 0; i < products.rows; i++) {
        double along = 0;
        for (int64_t j = 0; j < products.columns; j++) {
            along += pow(lw_matrix_get(products, i, j), 2);
            lw_matrix_set(sums, i + 1, j + 1, lw_matrix_get(sums, i, j + 1) + along);
        }
    }
    interpolate(a->knots, b->knots, sums, a->vectors.columns, rank, curve);
    return LW_OK;
}
