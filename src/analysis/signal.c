#include "analysis/signal.h"

#include <math.h>

#include "analysis/curve.h"

enum { FIRST_BATCH = 12, BATCH_ENTRIES = 1 << 23 };

/* Shuffled labels pass this log-likelihood ratio well over 1% of the time, even at a single d. */
static const double COMMONPLACE = 1.5;
static const double BOUND_LEVEL = 1e-3;

/* The log-likelihood ratio of two components against one, for one column of labels. */
static double evidence(double left, int64_t d, int64_t n) {
    return (double)n / 2 * (-log((double)n) - lw_curve_loss(left, d, n));
}

lw_signal lw_signal_bound(const double *curve, int64_t rank, int widths,
                          const lw_targets *targets) {
    int64_t n = targets->y.rows, limit = lw_search_limit(n, rank);
    double plain = 0, discounted = 0;
    for (int64_t d = 1; d <= limit; d++) {
        plain = fmax(plain, evidence(curve[d], d, n));
        /* A few heavy rows may land on components of their own by luck; credit them with nothing.
         */
        discounted = fmax(discounted, evidence(fmin(1, curve[d] + targets->heavy), d, n));
    }
    /* Chernoff: at one d and width, c independent columns pass t with probability under exp(-t).
     * 1 / sqrt(overlap) is a lower bound on c, and 1 / overlap its usual estimate. */
    if (discounted / sqrt(targets->overlap) > log((double)(limit * widths) / BOUND_LEVEL))
        return LW_SIGNAL_CLEAR;
    return plain / targets->overlap < COMMONPLACE ? LW_SIGNAL_ABSENT : LW_SIGNAL_DOUBTFUL;
}

int64_t lw_shuffle_batch(lw_matrix y, int64_t done) {
    /* Without signal, one of the first few usually matches. With few columns, all cost no more. */
    int64_t wanted = done == 0 && y.columns > 2 ? FIRST_BATCH : LW_SHUFFLES - done;
    return LW_MAX(1, LW_MIN(wanted, BATCH_ENTRIES / (y.rows * y.columns)));
}

lw_matrix lw_shuffles(lw_matrix y, const lw_partition *groups, uint64_t seed, int64_t first,
                      int64_t count, lw_pool *pool) {
    int64_t *order = LW_NEW(pool, int64_t, y.rows);
    lw_matrix shuffles = lw_matrix_new(pool, LW_FLOAT64, y.rows, count * y.columns);
    for (int64_t k = 0; !pool->failed && k < count; k++) {
        lw_random random = lw_random_stream(seed, "shuffle", first + k);
        for (int64_t group = 0; group < (groups ? groups->count : 1); group++) {
            int64_t size = groups ? lw_group_size(groups, group) : y.rows;
            const int64_t *members = groups ? lw_group_members(groups, group) : NULL;
            lw_random_permutation(&random, order, size);
            for (int64_t i = 0; i < size; i++)
                lw_matrix_copy(lw_matrix_block(shuffles, members ? members[i] : i, k * y.columns, 1,
                                               y.columns),
                               lw_matrix_rows(y, members ? members[order[i]] : order[i], 1));
        }
    }
    return shuffles;
}
