#include "data/rows/subsample.h"

#include <string.h>

#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"

/* No group takes more than this share of a subsample in one piece. */
enum { PIECES = 40 };

static void count_classes(lw_sampling *plan) {
    const lw_partition *parts = &plan->parts;
    int64_t rarest = 0;
    for (int64_t part = 1; part < parts->count; part++)
        if (lw_group_size(parts, part) < lw_group_size(parts, rarest)) rarest = part;
    int64_t fewest = lw_group_size(parts, rarest), size = plan->size;
    plan->classes = parts->count;
    plan->rarest = plan->labels->classes[plan->rows[*lw_group_members(parts, rarest)]];
    plan->rarest_rows = (int64_t)((double)fewest * (double)size / (double)plan->available);
    if (size == plan->available) return;
    if (plan->classes > LW_MAX(size / LW_ROWS_PER_CLASS, 2)) {
        plan->kind = LW_DRAW_CLASSES;
        plan->rarest_rows = LW_MIN(fewest, LW_ROWS_PER_CLASS);
    } else if (plan->rarest_rows < plan->least_per_class) {
        plan->kind = LW_DRAW_BALANCED;
        plan->rarest_rows = LW_MIN(fewest, size / plan->classes);
    }
}

lw_status lw_sampling_plan(lw_sampling *plan, lw_pool *pool, lw_error *err) {
    plan->rows = LW_NEW(pool, int64_t, plan->total);
    if (!plan->rows) return lw_fail_memory(err);
    for (int64_t row = 0; row < plan->total; row++)
        if (!plan->excluded || !plan->excluded[row]) plan->rows[plan->available++] = row;
    plan->size = plan->rarest_rows = LW_MIN(plan->wanted, plan->available);
    plan->classes = 1;
    if (plan->labels && plan->labels->classes && plan->size > 0) {
        plan->parts = lw_partition_rows(plan->labels, plan->rows, plan->available, pool);
        if (!pool->failed) count_classes(plan);
    }
    /* Of a few large groups, a subsample had better see all. */
    if (plan->kind == LW_DRAW_ROWS && plan->size < plan->available && plan->groups &&
        plan->groups->columns > plan->size / LW_ROWS_PER_CLASS) {
        plan->kind = LW_DRAW_GROUPS;
        plan->parts = lw_partition_rows(plan->groups, plan->rows, plan->available, pool);
    }
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

/* Each of these writes positions among the available rows. `members` is a copy of the parts'. */

/* Gives the classes, in random order, `step` rows each, and goes round until none is left. */
static void draw_classes(const lw_sampling *plan, int64_t step, lw_random *random, int64_t *members,
                         lw_pool *pool, int64_t *drawn) {
    const lw_partition *parts = &plan->parts;
    int64_t *quota = LW_NEW(pool, int64_t, parts->count),
            *order = LW_NEW(pool, int64_t, parts->count);
    if (pool->failed) return;
    lw_random_permutation(random, order, parts->count);
    for (int64_t left = plan->size, turn = 0; left > 0; turn++) {
        int64_t part = order[turn % parts->count],
                given = LW_MIN(LW_MIN(step, left), lw_group_size(parts, part) - quota[part]);
        quota[part] += given;
        left -= given;
    }
    for (int64_t part = 0; part < parts->count; drawn += quota[part++]) {
        int64_t *own = members + parts->starts[part];
        lw_random_choose(random, own, lw_group_size(parts, part), quota[part]);
        memcpy(drawn, own, quota[part] * sizeof *drawn);
    }
}

/* Every piece has the same chance, and so has every row. */
static void draw_groups(const lw_sampling *plan, lw_random *random, int64_t *members, lw_pool *pool,
                        int64_t *drawn) {
    const lw_partition *parts = &plan->parts;
    int64_t longest = LW_MAX(plan->size / PIECES, LW_MIN(LW_ROWS_PER_CLASS, plan->size / 2));
    int64_t *starts = LW_NEW(pool, int64_t, plan->available + 1), pieces = 0;
    int64_t *order = LW_NEW(pool, int64_t, plan->available);
    if (pool->failed) return;
    for (int64_t part = 0; part < parts->count; part++) {
        int64_t size = lw_group_size(parts, part);
        if (size > longest) lw_random_choose(random, members + parts->starts[part], size, size);
        for (int64_t at = 0; at < size; at += longest) starts[pieces++] = parts->starts[part] + at;
    }
    starts[pieces] = plan->available;
    lw_random_permutation(random, order, pieces);
    for (int64_t count = 0; count < plan->size; order++)
        for (int64_t at = starts[*order]; at < starts[*order + 1] && count < plan->size; at++)
            drawn[count++] = members[at];
}

static void draw(const lw_sampling *plan, lw_random *random, lw_pool *pool, int64_t *drawn) {
    int64_t *members = LW_NEW(pool, int64_t, plan->available);
    if (!members) return;
    for (int64_t i = 0; i < plan->available; i++)
        members[i] = plan->kind == LW_DRAW_ROWS ? i : plan->parts.members[i];
    if (plan->kind == LW_DRAW_GROUPS) {
        draw_groups(plan, random, members, pool, drawn);
    } else if (plan->kind == LW_DRAW_ROWS) {
        lw_random_choose(random, members, plan->available, plan->size);
        memcpy(drawn, members, plan->size * sizeof *drawn);
    } else {
        int64_t step =
            plan->kind == LW_DRAW_CLASSES ? LW_MIN(LW_ROWS_PER_CLASS, plan->size / 2) : 1;
        draw_classes(plan, step, random, members, pool, drawn);
    }
}

lw_status lw_sampling_draw(const lw_sampling *plan, uint64_t seed, int64_t repeat, int64_t *rows,
                           lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_random random = lw_random_stream(seed, "subsample", repeat);
    draw(plan, &random, &pool, rows);
    bool failed = pool.failed;
    if (failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < plan->size; i++) rows[i] = plan->rows[rows[i]];
    lw_sort_integers(rows, plan->size);
    return LW_OK;
}
