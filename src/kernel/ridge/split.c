#include "kernel/ridge/split.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"

typedef struct {
    uint64_t key; /* random, and equal within a group */
    int64_t position;
} ticket;

static int by_key(const void *a, const void *b) {
    const ticket *x = a, *y = b;
    if (x->key != y->key) return x->key < y->key ? -1 : 1;
    return (x->position > y->position) - (x->position < y->position);
}

void lw_ridge_centre(lw_matrix values, lw_matrix means) {
    double *mean = means.data;
    lw_matrix_clear(means);
    for (int64_t i = 0; i < values.rows; i++) {
        const double *row = lw_matrix_row(values, i);
        for (int64_t k = 0; k < values.columns; k++) mean[k] += row[k];
    }
    for (int64_t k = 0; k < values.columns; k++) mean[k] /= (double)values.rows;
    for (int64_t i = 0; i < values.rows; i++) {
        double *row = lw_matrix_row(values, i);
        for (int64_t k = 0; k < values.columns; k++) row[k] -= mean[k];
    }
}

double lw_ridge_loss(lw_matrix residuals, bool squared) {
    double loss = 0;
    for (int64_t i = 0; i < residuals.rows; i++) {
        const double *row = lw_matrix_row(residuals, i);
        for (int64_t k = 0; k < residuals.columns; k++)
            loss += squared ? row[k] * row[k] : fabs(row[k]);
    }
    return loss;
}

static void standardize(lw_matrix values, lw_matrix means) {
    lw_ridge_centre(values, means);
    for (int64_t k = 0; k < values.columns; k++) {
        double squares = lw_ridge_loss(lw_matrix_columns(values, k, 1), true);
        double factor = squares > 0 ? sqrt((double)values.rows / squares) : 0;
        for (int64_t i = 0; i < values.rows; i++) ((double *)lw_matrix_row(values, i))[k] *= factor;
    }
}

/* Cuts between groups, each time at the first place past an equal share of what is left, and at
 * the latest before the last group. */
static void cut(const ticket *tickets, int64_t count, lw_ridge_split *split) {
    for (int64_t i = 1; i < count && split->parts < LW_RIDGE_PARTS - 1; i++) {
        int64_t start = split->starts[split->parts];
        bool full = (i - start) * (LW_RIDGE_PARTS - split->parts) >= count - start;
        if (tickets[i].key != tickets[i - 1].key &&
            (full || tickets[i].key == tickets[count - 1].key))
            split->starts[++split->parts] = i;
    }
    split->starts[++split->parts] = count;
}

lw_ridge_split lw_ridge_split_sample(const lw_ridge_problem *problem, int64_t most, lw_pool *pool) {
    int64_t all = problem->items.count, count = LW_MIN(all, most);
    int64_t *positions = LW_NEW(pool, int64_t, all), *items = LW_NEW(pool, int64_t, count);
    ticket *tickets = LW_NEW(pool, ticket, count);
    lw_matrix means = lw_matrix_new(pool, LW_FLOAT64, 1, problem->targets.columns);
    lw_ridge_split split = {
        {items, count}, positions, lw_matrix_new(pool, LW_FLOAT64, count, means.columns)};
    if (pool->failed) return split;

    lw_random random = lw_random_stream(problem->seed, "ridge sample", 0);
    lw_random_permutation(&random, positions, all);
    for (int64_t i = 0; i < count; i++) {
        int64_t at = positions[i];
        random = lw_random_stream(problem->seed, "ridge part",
                                  problem->groups ? problem->groups[at] : at);
        tickets[i] = (ticket){lw_random_below(&random, INT64_MAX), at};
    }
    qsort(tickets, count, sizeof *tickets, by_key);
    for (int64_t i = 0; i < count; i++) {
        positions[i] = tickets[i].position;
        items[i] = problem->items.at[positions[i]];
    }
    lw_items_gather(problem->targets, (lw_items){positions, count}, split.targets);
    standardize(split.targets, means);
    cut(tickets, count, &split);
    return split;
}
