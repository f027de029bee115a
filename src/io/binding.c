/* Files and strings, for a binding to another language. */
#include <layerwise/binding.h>

#include "base/error.h"
#include "data/cells.h"
#include "data/names/headings.h"
#include "data/names/join.h"
#include "data/names/schema.h"
#include "io/read.h"

int lw_read_takes(const char *option) {
    return lw_settings_find(lw_read_table, option) != NULL;
}

int lw_heading_names_ids(const char *heading) {
    lw_heading_kind kind = lw_heading_kind_of(heading);
    return kind == LW_HEADING_ID ? 2 : kind == LW_HEADING_MAYBE_ID;
}

lw_status lw_layers_read_beside(const char *const *names, int64_t count, const char *const *beside,
                                int beside_count, const lw_options *options, lw_array **arrays,
                                lw_layers **layers, lw_error *err) {
    LW_LOCAL_POOL(pool);
    *layers = NULL;
    for (int i = 0; i < beside_count; i++) arrays[i] = NULL;
    lw_beside *wanted = LW_NEW(&pool, lw_beside, beside_count + 1);
    if (!wanted) return lw_fail_memory(err);
    for (int i = 0; i < beside_count; i++) wanted[i].name = beside[i];
    lw_status status = lw_read_together(names, count, wanted, beside_count, options, layers, err);
    for (int i = 0; i < beside_count; i++) arrays[i] = wanted[i].array;
    return status;
}

lw_status lw_array_align(const lw_array *labels, const lw_array *inputs, const char *const *names,
                         int64_t count, lw_array **aligned, lw_error *err) {
    *aligned = NULL;
    if (!labels || !inputs) return lw_fail(err, LW_ERR_ARGUMENT, "aligning needs two arrays");
    LW_LOCAL_ARRAY(leader);
    LW_LOCAL_ARRAY(follower);
    leader = lw_array_hold(inputs);
    follower = lw_array_hold(labels);
    LW_TRY(lw_frame_drop_ids(&follower, err));
    LW_TRY(lw_columns_follow((lw_names){names, count}, "the model", &follower, err));
    lw_notes notes = {0};
    lw_join_member members[] = {{&leader, "the inputs"}, {&follower, "the labels"}};
    lw_status status = lw_rows_join(members, LW_COUNT(members), NULL, NULL, &notes, err);
    lw_text_release(&notes.text);
    if (status == LW_OK) *aligned = lw_array_hold(follower);
    return status;
}

lw_status lw_array_render(const lw_array *array, char **json, lw_error *err) {
    *json = NULL;
    if (array->type != LW_TEXT)
        return lw_fail(err, LW_ERR_ARGUMENT, "the array holds numbers; use lw_array_copy");
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_cells_open(&cells, array, err));
    json_t *list = json_array();
    bool failed = false;
    for (int64_t i = 0; i < array->rows; i++)
        for (int64_t j = 0; j < array->columns; j++)
            lw_json_add(list, lw_json_string(lw_cells_text(&cells, i, j)), &failed);
    if (!failed) *json = lw_json_dump(list, JSON_COMPACT);
    json_decref(list);
    return *json ? LW_OK : lw_fail_memory(err);
}
