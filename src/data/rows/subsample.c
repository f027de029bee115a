#include "data/rows/subsample.h"

#include <string.h>

#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"

static int64_t class_size(const lw_sampling *plan, int64_t slot) {
    return plan->starts[slot + 1] - plan->starts[slot];
}

static void sort_by_class(lw_sampling *plan, int64_t total, const bool *excluded,
                          const int64_t *classes) {
    int64_t *next = plan->starts + 1;
    for (int64_t row = 0; row < total; row++)
        if (!excluded || !excluded[row]) next[classes ? classes[row] : 0]++;
    for (int64_t slot = 0; slot < plan->slots; slot++) {
        int64_t size = next[slot];
        next[slot] = plan->available;
        plan->available += size;
    }
    for (int64_t row = 0; row < total; row++)
        if (!excluded || !excluded[row]) plan->members[next[classes ? classes[row] : 0]++] = row;
}

lw_status lw_sampling_plan(lw_sampling *plan, int64_t total, const bool *excluded,
                           const lw_labels *labels, int64_t wanted, bool balance, lw_pool *pool,
                           lw_error *err) {
    const int64_t *classes = labels ? labels->classes : NULL;
    if (balance && !classes)
        return lw_fail(err, LW_ERR_DATA, "--balance needs labels that are classes");
    *plan = (lw_sampling){.balance = balance, .slots = classes ? labels->columns : 1};
    plan->starts = LW_NEW(pool, int64_t, plan->slots + 1);
    plan->members = LW_NEW(pool, int64_t, total);
    if (pool->failed) return lw_fail_memory(err);
    sort_by_class(plan, total, excluded, classes);

    int64_t fewest = total + 1;
    for (int64_t slot = 0; slot < plan->slots; slot++) {
        if (class_size(plan, slot) == 0) continue;
        plan->classes++;
        if (class_size(plan, slot) >= fewest) continue;
        fewest = class_size(plan, slot);
        plan->rarest = slot;
    }
    if (plan->classes == 0) return LW_OK;
    int64_t usable = balance ? fewest * plan->classes : plan->available;
    plan->size = LW_MIN(wanted, usable);
    plan->whole_classes =
        plan->size < usable && plan->classes > LW_MAX(plan->size / LW_ROWS_PER_CLASS, 2);
    if (balance && !plan->whole_classes) plan->size -= plan->size % plan->classes;
    plan->rarest_rows = plan->whole_classes ? LW_MIN(fewest, LW_ROWS_PER_CLASS)
                        : balance           ? plan->size / plan->classes
                                            : fewest * plan->size / plan->available;
    return LW_OK;
}

/* Systematic rounding: each class gets its exact share on average, and never a row more or less. */
static void share_in_proportion(const lw_sampling *plan, lw_random *random, int64_t *quota) {
    int64_t carried = lw_random_below(random, plan->available);
    for (int64_t slot = 0; slot < plan->slots; slot++) {
        __int128_t owed = carried + (__int128_t)class_size(plan, slot) * plan->size;
        quota[slot] = (int64_t)(owed / plan->available);
        carried = (int64_t)(owed % plan->available);
    }
}

/* Gives the classes, in random order, `step` rows each, and goes round again while rows are left.
 */
static void share_in_turn(const lw_sampling *plan, int64_t step, lw_random *random, int64_t *order,
                          int64_t *quota) {
    lw_random_permutation(random, order, plan->slots);
    for (int64_t left = plan->size, turn = 0; left > 0; turn++) {
        int64_t slot = order[turn % plan->slots],
                given = LW_MIN(LW_MIN(step, left), class_size(plan, slot) - quota[slot]);
        quota[slot] += given;
        left -= given;
    }
}

lw_status lw_sampling_draw(const lw_sampling *plan, uint64_t seed, int64_t repeat, int64_t *rows,
                           lw_error *err) {
    lw_pool pool = {0};
    int64_t *quota = LW_NEW(&pool, int64_t, plan->slots),
            *order = LW_NEW(&pool, int64_t, plan->slots);
    int64_t *members = LW_NEW(&pool, int64_t, plan->available);
    if (pool.failed) {
        lw_pool_free(&pool);
        return lw_fail_memory(err);
    }
    lw_random random = lw_random_stream(seed, "subsample", repeat);
    int64_t step = LW_MIN(LW_ROWS_PER_CLASS, plan->size / 2);
    if (plan->balance)
        step = plan->whole_classes ? LW_MIN(step, plan->rarest_rows) : plan->rarest_rows;
    if (plan->balance || plan->whole_classes)
        share_in_turn(plan, step, &random, order, quota);
    else
        share_in_proportion(plan, &random, quota);

    memcpy(members, plan->members, plan->available * sizeof *members);
    for (int64_t slot = 0, filled = 0; slot < plan->slots; filled += quota[slot++]) {
        lw_random_choose(&random, members + plan->starts[slot], class_size(plan, slot),
                         quota[slot]);
        memcpy(rows + filled, members + plan->starts[slot], quota[slot] * sizeof *rows);
    }
    lw_sort_integers(rows, plan->size);
    lw_pool_free(&pool);
    return LW_OK;
}
