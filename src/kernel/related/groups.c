#include "kernel/related/groups.h"

#include <inttypes.h>

#include "base/error.h"
#include "kernel/related/repeats.h"

static lw_status read_given(const lw_dataset *data, const lw_array *given, lw_pool *pool,
                            lw_partition *groups, lw_error *err) {
    LW_LOCAL_ARRAY(kept);
    LW_TRY(lw_dataset_align(data, given, "the groups", &kept, err));
    if (!kept || kept->columns != 1)
        return lw_fail_in(err, LW_ERR_DATA, given->file,
                          "--groups is %" PRId64 " by %" PRId64
                          ", but needs one name or number for each training row",
                          given->rows, given->columns);
    lw_labels names;
    lw_status status = lw_labels_read(kept, LW_CLASSIFY, &names, err);
    if (status == LW_OK) *groups = lw_partition_rows(&names, NULL, data->rows, pool);
    lw_labels_free(&names);
    LW_TRY(status);
    if (pool->failed) return lw_fail_memory(err);
    if (groups->count > 1) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, given->file,
                      "all rows are in one group, so none can be held out; leave out --groups");
}

lw_status lw_related_rows(const lw_dataset *data, const lw_array *given, lw_pool *pool,
                          lw_partition *groups, lw_error *err) {
    lw_layer_rows of = {data->layers, lw_items_range(pool, 0, data->rows)};
    if (pool->failed) return lw_fail_memory(err);
    bool categorical;
    LW_TRY(lw_repeats_find(&of, data->labels.classes, pool, groups, &categorical, err));
    int64_t repeats = data->rows - groups->count;
    if (given) {
        lw_partition named;
        LW_TRY(read_given(data, given, pool, &named, err));
        *groups = lw_partition_join(&named, groups, pool);
        if (pool->failed) return lw_fail_memory(err);
        if (2 * groups->largest > data->rows) *groups = named;
        lw_note(&data->layers->notes, "%" PRId64 " groups were held out whole", groups->count);
    } else if (repeats > 0) {
        lw_note(&data->layers->notes,
                "%" PRId64 " of %" PRId64 " rows repeat another, and were held out with it",
                repeats, data->rows);
    }
    return LW_OK;
}
