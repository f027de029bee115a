#include "analysis/signal.h"

#include <math.h>

#include "kernel/spectra/curve.h"

enum { FIRST_BATCH = 12, BATCH_ENTRIES = 1 << 23, STREAMED_COLUMNS = 2048 };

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

static int64_t batch_size(lw_matrix y, int64_t done, bool streamed) {
    /* Without signal, one of the first few usually matches. With few columns, all cost no more. */
    int64_t wanted = done == 0 && y.columns > 2 ? FIRST_BATCH : LW_SHUFFLES - done;
    int64_t fitting = streamed ? LW_MIN(4 * BATCH_ENTRIES / y.rows, STREAMED_COLUMNS / y.columns)
                               : BATCH_ENTRIES / (y.rows * y.columns);
    return LW_MAX(1, LW_MIN(wanted, fitting));
}

lw_shuffles lw_shuffles_draw(const lw_targets *targets, const lw_partition *groups, uint64_t seed,
                             int64_t done, bool streamed, lw_pool *pool) {
    int64_t n = targets->y.rows, count = batch_size(targets->y, done, streamed);
    int64_t *orders = LW_NEW(pool, int64_t, count * n), *order = LW_NEW(pool, int64_t, n);
    for (int64_t k = 0; !pool->failed && k < count; k++) {
        lw_random random = lw_random_stream(seed, "shuffle", done + k);
        if (!groups) lw_random_permutation(&random, orders + k * n, n);
        for (int64_t group = 0; groups && group < groups->count; group++) {
            const int64_t *members = lw_group_members(groups, group);
            lw_random_permutation(&random, order, lw_group_size(groups, group));
            for (int64_t i = 0; i < lw_group_size(groups, group); i++)
                orders[k * n + members[i]] = members[order[i]];
        }
    }
    return (lw_shuffles){targets, count, orders};
}

void lw_shuffles_fill(const void *shuffles, int64_t first, lw_matrix block) {
    const lw_shuffles *batch = shuffles;
    lw_matrix y = batch->targets->y;
    for (int64_t i = 0; i < block.rows; i++)
        for (int64_t k = 0; k < batch->count; k++)
            lw_targets_row(batch->targets,
                           batch->orders ? batch->orders[k * y.rows + first + i] : first + i,
                           lw_matrix_block(block, i, k * y.columns, 1, y.columns));
}
