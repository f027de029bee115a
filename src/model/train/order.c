#include "model/train/order.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/sort.h"
#include "data/missing.h"
#include "kernel/related/groups.h"

static const double FIRST_SHARE = 0.1; /* the share of rows that a curriculum starts with */

typedef struct {
    double difficulty;
    int64_t place, row;
} graded_row;

static int compare_difficulty(const void *first, const void *second) {
    const graded_row *a = first, *b = second;
    if (a->difficulty != b->difficulty) return a->difficulty < b->difficulty ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* The rows arrive shuffled, which breaks ties at random. */
static lw_status sort_by_difficulty(lw_order *order, const lw_loader *loader, lw_pool *pool,
                                    lw_error *err) {
    const lw_array *given = order->model->loop.curriculum;
    LW_LOCAL_ARRAY(array);
    LW_TRY(lw_dataset_align(&loader->data, given, "the curriculum", &array, err));
    if (!array || array->rows != loader->rows || array->columns != 1 || array->type == LW_TEXT)
        return lw_fail_in(err, LW_ERR_DATA, given->file,
                          "--curriculum needs one number for each row of the inputs");
    graded_row *list = LW_NEW(pool, graded_row, order->count);
    if (!list) return lw_fail_memory(err);
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, array, err));
    lw_status status = lw_missing_refuse(&cells, NULL, array->rows, "the curriculum", err);
    for (int64_t i = 0; i < order->count; i++)
        list[i] = (graded_row){lw_cells_number(&cells, order->rows[i], 0), i, order->rows[i]};
    lw_cells_close(&cells);
    LW_TRY(status);
    qsort(list, order->count, sizeof *list, compare_difficulty);
    for (int64_t i = 0; i < order->count; i++) order->rows[i] = list[i].row;
    return LW_OK;
}

lw_status lw_training_find_groups(lw_training *training, lw_error *err) {
    const lw_loader *loader = training->loader;
    const lw_array *given = loader->model->groups;
    if (training->groups.count > 0) return LW_OK;
    if (loader->rows == loader->data.rows)
        return lw_related_rows(&loader->data, given, &training->pool, &training->groups, err);
    if (given)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "groups belong to whole rows, so they cannot go with patches; leave out "
                       "--groups");
    training->groups = lw_partition_by_id(NULL, NULL, loader->rows, &training->pool);
    return training->pool.failed ? lw_fail_memory(err) : LW_OK;
}

/* Marks the groups that come first in `shuffled` until `wanted` rows are held out. It passes over a
 * group that has most of the rows. */
static void mark_groups(const lw_partition *groups, const int64_t *shuffled, int64_t wanted,
                        bool *is_held) {
    int64_t total = groups->starts[groups->count];
    for (int64_t i = 0, count = 0; i < total && count < wanted; i++) {
        int64_t group = groups->of[shuffled[i]], size = lw_group_size(groups, group);
        const int64_t *members = lw_group_members(groups, group);
        if (*members != shuffled[i] || 2 * size > total || count + size == total) continue;
        for (int64_t k = 0; k < size; k++) is_held[members[k]] = true;
        count += size;
    }
}

lw_status lw_order_plan(lw_order *order, lw_training *training, lw_error *err) {
    const lw_loader *loader = training->loader;
    const lw_loop_settings *loop = &loader->model->loop;
    lw_items given = training->config->held;
    lw_pool *pool = &training->pool;
    int64_t total = loader->rows, wanted = (int64_t)ceil(loop->validation * (double)total);
    if (wanted >= total)
        return lw_fail(err, LW_ERR_DATA, "--validation leaves no row of %" PRId64 " to train on",
                       total);
    int64_t *all = lw_identity(pool, total), *shuffled = lw_identity(pool, total), held = 0;
    bool *is_held = LW_NEW(pool, bool, total);
    if (pool->failed) return lw_fail_memory(err);
    *order = (lw_order){loader->model, all, total, all, 0, shuffled, -1};
    if (wanted == 0 && given.count == 0 && !loop->curriculum) return LW_OK;

    lw_random random = lw_random_stream(loader->model->seed, "validation", 0);
    lw_random_choose(&random, shuffled, total, total);
    for (int64_t i = 0; i < given.count; i++) is_held[given.at[i]] = true;
    if (wanted > 0) {
        LW_TRY(lw_training_find_groups(training, err));
        mark_groups(&training->groups, shuffled, wanted, is_held);
    }
    for (int64_t i = 0; i < total; i++)
        if (is_held[i]) all[held++] = i;
    *order = (lw_order){loader->model, all + held, 0, all, held, shuffled, -1};
    for (int64_t i = 0; i < total; i++)
        if (!is_held[shuffled[i]]) order->rows[order->count++] = shuffled[i];
    if (loop->curriculum) return sort_by_difficulty(order, loader, pool, err);
    lw_sort_integers(order->rows, order->count);
    return LW_OK;
}

void lw_order_batch(lw_order *order, int64_t index, int64_t number, int64_t *rows) {
    const lw_loop_settings *loop = &order->model->loop;
    double ramp = loop->curriculum ? loop->curriculum_share * (double)loop->steps : 0;
    if ((double)index < ramp) {
        double share = FIRST_SHARE + (1 - FIRST_SHARE) * (double)index / ramp;
        int64_t admitted = (int64_t)ceil(share * (double)order->count);
        lw_random random = lw_random_stream(order->model->seed, "curriculum", number);
        for (int64_t i = 0; i < loop->batch; i++)
            rows[i] = order->rows[lw_random_below(&random, admitted)];
        return;
    }
    for (int64_t i = 0; i < loop->batch; i++) {
        uint64_t position = (uint64_t)number * loop->batch + i;
        int64_t epoch = position / order->count, place = position % order->count;
        if (!loop->no_shuffle && epoch != order->epoch) {
            lw_random random = lw_random_stream(order->model->seed, "epoch", epoch);
            lw_random_permutation(&random, order->shuffled, order->count);
            order->epoch = epoch;
        }
        rows[i] = order->rows[loop->no_shuffle ? place : order->shuffled[place]];
    }
}
