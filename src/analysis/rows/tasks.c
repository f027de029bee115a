#include "analysis/rows/tasks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "data/missing.h"
#include "data/names/frame.h"

/* The numbers that pandas gives to columns without names are no names. */
static bool has_named_columns(const lw_array *array) {
    bool named = false;
    for (int64_t j = 0; array->column_names && j < array->columns; j++) {
        const char *name = array->column_names[lw_array_stored_column(array, j)];
        if (!name || !*name) return false;
        named |= name[strspn(name, "0123456789")] != '\0';
    }
    return named && array->columns > 1 && array->rows > 1;
}

/* A table that cannot be read as one task, as one with text or gaps, is several. */
static lw_status is_one_task(const lw_array *array, bool *one, lw_error *err) {
    lw_ignored_rows ignored;
    LW_TRY(lw_missing_find_ignored(array, NULL, &ignored, err));
    bool missing = ignored.partly;
    lw_labels labels;
    lw_status status = lw_labels_read(array, LW_TASK_GUESS, &labels, NULL);
    for (int64_t i = 0; status == LW_OK && labels.values.data && i < labels.rows; i++)
        for (int64_t j = 0; j < labels.columns; j++)
            missing |= isnan(lw_labels_value(&labels, i, j));
    *one = status == LW_OK && !missing && (labels.classes || array->columns > LW_FEW_COLUMNS);
    lw_labels_free(&labels);
    return status == LW_ERR_MEMORY ? lw_fail_memory(err) : LW_OK;
}

static lw_status add_task(lw_layers *tasks, const char *name, const lw_array *array,
                          lw_error *err) {
    if (lw_layers_find(tasks, name) < 0) return lw_layers_add(tasks, name, array, err);
    return lw_fail_in(err, LW_ERR_DATA, array->file, "two tasks are named '%.100s'; rename one",
                      name);
}

lw_status lw_tasks_split(const lw_layers *given, lw_task task, lw_layers **tasks, lw_error *err) {
    *tasks = lw_layers_create();
    if (!*tasks) return lw_fail_memory(err);
    for (const lw_layer *entry = given->items; entry < given->items + given->count; entry++) {
        LW_LOCAL_ARRAY(array);
        array = lw_array_hold(entry->array);
        LW_TRY(lw_frame_drop_ids(&array, err));
        bool one = task != LW_TASK_GUESS || !has_named_columns(array);
        if (!one) LW_TRY(is_one_task(array, &one, err));
        if (one) LW_TRY(add_task(*tasks, entry->name, array, err));
        for (int64_t j = 0; !one && j < array->columns; j++) {
            lw_array *column;
            LW_TRY(lw_array_select(array, NULL, 0, &j, 1, &column, err));
            lw_status status = add_task(
                *tasks, array->column_names[lw_array_stored_column(array, j)], column, err);
            lw_array_free(column);
            LW_TRY(status);
        }
        if (!one)
            lw_note(&(*tasks)->notes,
                    "each of the %" PRId64 " columns of the labels is a task; --task regress or "
                    "multilabel takes them as one",
                    array->columns);
    }
    return LW_OK;
}
