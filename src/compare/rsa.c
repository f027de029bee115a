#include "compare/rsa.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* Radix sort by the upper 32 bits, lowest digit first. Three passes leave the outcome in `spare`.
 */
static void radix_sort(uint64_t *items, uint64_t *spare, int64_t count) {
    for (int shift = 32; shift < 64; shift += DIGIT_BITS) {
        int64_t starts[DIGITS + 1] = {0};
        for (int64_t i = 0; i < count; i++) starts[(items[i] >> shift & (DIGITS - 1)) + 1]++;
        for (int digit = 0; digit < DIGITS; digit++) starts[digit + 1] += starts[digit];
        for (int64_t i = 0; i < count; i++)
            spare[starts[items[i] >> shift & (DIGITS - 1)]++] = items[i];
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
}

/* The bits of a float, changed so that they sort as it does, and back. */
static uint32_t key_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

static float value_in(uint64_t item) {
    uint32_t key = item >> 32, bits = key >> 31 ? key & ~(1U << 31) : ~key;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

lw_status lw_rsa_rank(float *values, int64_t count, float rounding, double *norm, lw_error *err) {
    LW_LOCAL_POOL(pool);
    uint64_t *items = lw_pool_raw(&pool, count, sizeof *items);
    uint64_t *sorted = lw_pool_raw(&pool, count, sizeof *sorted);
    if (pool.failed) return lw_fail_memory(err);
    double size = 0, squares = 0;
    for (int64_t i = 0; i < count; i++) {
        items[i] = (uint64_t)key_of(values[i]) << 32 | (uint64_t)i;
        size += fabsf(values[i]);
    }
    radix_sort(items, sorted, count);
    float least = (float)(0.1 * size / (double)count); /* rounding does not shrink below it */
    for (int64_t first = 0, end; first < count; first = end) {
        float value = value_in(sorted[first]);
        float limit = value + rounding * LW_MAX(fabsf(value), least);
        for (end = first + 1; end < count && value_in(sorted[end]) <= limit;) end++;
        double rank = (double)(first + end - count);
        for (int64_t i = first; i < end; i++) values[(uint32_t)sorted[i]] = (float)rank;
        squares += (double)(end - first) * rank * rank;
    }
    *norm = sqrt(squares);
    float factor = squares > 0 ? (float)(1 / *norm) : 0;
    for (int64_t i = 0; i < count; i++) values[i] *= factor;
    return LW_OK;
}

/* A pair's influence on the correlation r of ranks a and b is p = ab - r (a^2 + b^2) / 2. The
 * bootstrap weighs it by w_i w_j, with weights of mean and variance 1, so the sum of all p varies
 * by sum_i (sum_j p_ij)^2 + sum p_ij^2. That takes one pass, where drawing would take a thousand.
 */
double lw_rsa_variance(const float *own, lw_matrix others, const double *correlations,
                       const double *weights, int64_t n, double *work) {
    double *sums = work, *influence = work + n, variance = 0;
    memset(sums, 0, n * sizeof *sums);
    for (int64_t i = 1, at = 0; i < n; at += i++) {
        memset(influence, 0, i * sizeof *influence);
        for (int64_t k = 0; k < others.rows; k++) {
            const float *a = own + at, *b = (const float *)lw_matrix_row(others, k) + at;
            float half = (float)correlations[k] / 2, weight = (float)weights[k];
#pragma omp simd
            for (int64_t j = 0; j < i; j++)
                influence[j] += weight * (a[j] * b[j] - half * (a[j] * a[j] + b[j] * b[j]));
        }
        double sum = 0;
#pragma omp simd reduction(+ : sum, variance)
        for (int64_t j = 0; j < i; j++) {
            sum += influence[j];
            sums[j] += influence[j];
            variance += influence[j] * influence[j];
        }
        sums[i] = sum;
    }
    for (int64_t i = 0; i < n; i++) variance += sums[i] * sums[i];
    return variance;
}

/* Symmetric in Fisher's z, with Student's quantile from the first terms of its series. */
double lw_rsa_bound(double correlation, double variance, int64_t n, int side) {
    double freedom = (double)(n - 1), quantile = 1.96 + 2.372 / freedom + 3.2 / (freedom * freedom);
    if (fabs(correlation) > 1 - 1e-6) return correlation;
    return tanh(atanh(correlation) +
                side * quantile * sqrt(variance) / (1 - correlation * correlation));
}

static void add_ranks(const float *ranks, double norm, int sign, int64_t count, double *sums) {
    for (int64_t i = 0; i < count; i++) sums[i] += sign * rint(ranks[i] * norm);
}

static lw_status rank_sums(const double *sums, int64_t count, float *pooled, lw_error *err) {
    double norm;
    for (int64_t i = 0; i < count; i++) pooled[i] = (float)sums[i];
    LW_TRY(lw_rsa_rank(pooled, count, 0, &norm, err));
    if (norm == 0) pooled[0] = NAN;
    return LW_OK;
}

static double mean_correlation(const float *pooled, lw_matrix ranks, const lw_partition *subjects,
                               int64_t subject) {
    double sum = 0;
    for (int64_t k = 0; k < lw_group_size(subjects, subject); k++) {
        const float *own = lw_matrix_row(ranks, lw_group_members(subjects, subject)[k]);
#pragma omp simd reduction(+ : sum)
        for (int64_t i = 0; i < ranks.columns; i++) sum += (double)pooled[i] * own[i];
    }
    return sum / (double)lw_group_size(subjects, subject);
}

/* Each subject is correlated with the mean ranks of the others, which underestimates what the true
 * model would reach, and with those of all, which overestimates it. */
lw_status lw_rsa_noise_ceiling(lw_matrix ranks, const double *norms, const lw_partition *subjects,
                               double bounds[2], lw_error *err) {
    int64_t count = ranks.columns;
    LW_LOCAL_POOL(pool);
    double *sums = LW_NEW(&pool, double, count);
    float *pooled = LW_NEW(&pool, float, count);
    if (pool.failed) return lw_fail_memory(err);
    bounds[0] = bounds[1] = 0;
    for (int64_t k = 0; k < ranks.rows; k++) {
        add_ranks(lw_matrix_row(ranks, k), norms[k], 1, count, sums);
        if (norms[k] == 0) bounds[0] = bounds[1] = NAN;
    }
    LW_TRY(rank_sums(sums, count, pooled, err));
    for (int64_t s = 0; s < subjects->count; s++)
        bounds[1] += mean_correlation(pooled, ranks, subjects, s) / (double)subjects->count;
    for (int64_t s = 0; s < subjects->count; s++) {
        const int64_t *own = lw_group_members(subjects, s), *end = own + lw_group_size(subjects, s);
        for (const int64_t *k = own; k < end; k++)
            add_ranks(lw_matrix_row(ranks, *k), norms[*k], -1, count, sums);
        LW_TRY(rank_sums(sums, count, pooled, err));
        bounds[0] += mean_correlation(pooled, ranks, subjects, s) / (double)subjects->count;
        for (const int64_t *k = own; k < end; k++)
            add_ranks(lw_matrix_row(ranks, *k), norms[*k], 1, count, sums);
    }
    return LW_OK;
}
