#include "kernel/gram.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"
#include "simd/real/pairs.h"

typedef struct {
    double *values;
    int64_t count, capacity, below;
} selection;

/* Two values that almost surely enclose the quantile, from a sample of pairs (Floyd and Rivest). */
static bool bracket(lw_matrix pairs, double quantile, selection *sample, double *low,
                    double *high) {
    int64_t n = pairs.rows, size = 4 * n;
    if (!lw_reserve(&sample->values, &sample->capacity, size, sizeof(double))) return false;
    lw_random random = lw_random_stream(0, "width", 0);
    for (int64_t drawn = 0; drawn < size; drawn++) {
        int64_t i = lw_random_below(&random, n), j = (i + 1 + lw_random_below(&random, n - 1)) % n;
        sample->values[drawn] = lw_matrix_get(pairs, LW_MAX(i, j), LW_MIN(i, j));
    }
    double centre = quantile * (double)size, margin = 4 * sqrt(centre * (1 - quantile)) + 4;
    if (centre - margin >= 0) *low = lw_select(sample->values, size, (int64_t)(centre - margin));
    if (centre + margin < (double)size)
        *high = lw_select(sample->values, size, (int64_t)(centre + margin));
    return true;
}

static bool collect(lw_matrix pairs, double low, double high, selection *kept) {
    const lw_pair_loops *loops = lw_simd_pairs(pairs.type);
    kept->count = kept->below = 0;
    for (int64_t i = 1; i < pairs.rows; i++) {
        if (!lw_reserve(&kept->values, &kept->capacity, kept->count + i, sizeof(double)))
            return false;
        kept->count += loops->keep_between(lw_matrix_row(pairs, i), i, low, high,
                                           kept->values + kept->count, &kept->below);
    }
    return true;
}

/* The value at a fractional `position` among all `total` distances in ascending order. */
static bool value_at(lw_matrix pairs, double position, int64_t total, selection *kept,
                     double *value) {
    int64_t first = (int64_t)position, second = LW_MIN(first + 1, total - 1);
    double low = -INFINITY, high = INFINITY;
    if (!bracket(pairs, position / (double)total, kept, &low, &high) ||
        !collect(pairs, low, high, kept))
        return false;
    if ((first < kept->below || second >= kept->below + kept->count) &&
        !collect(pairs, -INFINITY, INFINITY, kept))
        return false;
    double lower = lw_select(kept->values, kept->count, first - kept->below),
           upper = second > first ? INFINITY : lower;
    for (int64_t i = first + 1 - kept->below; i < kept->count; i++)
        upper = LW_MIN(upper, kept->values[i]);
    *value = lower + (position - (double)first) * (upper - lower);
    return true;
}

lw_status lw_width(const lw_distances *distances, double quantile, double *width,
                   bool *skipped_zeros, lw_error *err) {
    int64_t n = distances->pairs.rows, total = n * (n - 1) / 2, zeros = distances->zero_pairs;
    double position = quantile * (double)(total - 1);
    *skipped_zeros = position <= (double)(zeros - 1);
    *width = 1;
    if (distances->norms) {
        double largest = 0;
        for (int64_t i = 0; i < n; i++) largest = fmax(largest, distances->norms[i]);
        *skipped_zeros = false;
        if (largest > 0) *width = largest;
        return LW_OK;
    }
    if (zeros == total) return LW_OK;
    if (*skipped_zeros) position = (double)zeros + quantile * (double)(total - zeros - 1);
    selection kept = {0};
    bool found = value_at(distances->pairs, position, total, &kept, width);
    free(kept.values);
    return found ? LW_OK : lw_fail_memory(err);
}

void lw_gram_plus(lw_matrix pairs, double width, double constant, lw_matrix gram) {
    const lw_pair_loops *loops = lw_simd_pairs(pairs.type);
#pragma omp parallel for schedule(dynamic, 32)
    for (int64_t i = 0; i < pairs.rows; i++) {
        loops->exponential(lw_matrix_row(pairs, i), i + 1, -1 / width, lw_matrix_row(gram, i));
        if (constant != 0) loops->add(lw_matrix_row(gram, i), i + 1, constant);
    }
}

void lw_gram(lw_matrix pairs, double width, lw_matrix gram) {
    lw_gram_plus(pairs, width, 0, gram);
}

void lw_kernel_matrix(const lw_distances *distances, double width, lw_matrix gram) {
    const double *norms = distances->norms;
    if (!norms) {
        lw_gram(distances->pairs, width, gram);
        return;
    }
    /* Equal rows at the origin would give a matrix of zeros, which has no leading component. */
    bool constant = distances->zero_pairs == gram.rows * (gram.rows - 1) / 2;
#pragma omp parallel for schedule(dynamic, 32)
    for (int64_t i = 0; i < gram.rows; i++)
        for (int64_t j = 0; j <= i; j++) {
            double product = (norms[i] + norms[j] - lw_matrix_get(distances->pairs, i, j)) / 2;
            lw_matrix_set(gram, i, j, constant ? 1 : product / width);
        }
}

static double row_means(lw_matrix lower, double *means) {
    double all = 0, share = 1 / (double)lower.rows;
    for (int64_t i = 0; i < lower.rows; i++) {
        double sum = lw_matrix_get(lower, i, i) * share;
        for (int64_t j = 0; j < i; j++) {
            double part = lw_matrix_get(lower, i, j) * share;
            sum += part;
            means[j] += part;
        }
        means[i] = sum;
    }
    for (int64_t i = 0; i < lower.rows; i++) all += means[i] * share;
    return all;
}

static void subtract_means(lw_matrix from, const double *means, double all, double factor,
                           lw_matrix to) {
#pragma omp parallel for schedule(dynamic, 32)
    for (int64_t i = 0; i < from.rows; i++)
        for (int64_t j = 0; j <= i; j++)
            lw_matrix_set(to, i, j,
                          factor * ((lw_matrix_get(from, i, j) - means[j]) - (means[i] - all)));
}

double lw_centre_gram(lw_matrix gram, double *means) {
    double all = row_means(gram, means);
    subtract_means(gram, means, all, 1, gram);
    return all;
}

void lw_centred_products(lw_matrix pairs, lw_matrix products, double *means) {
    double all = row_means(pairs, means);
    subtract_means(pairs, means, all, all > 0 ? -1 / all : 0, products);
}
