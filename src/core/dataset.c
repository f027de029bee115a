#include "core/dataset.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/missing.h"

#define AT(member) offsetof(lw_dataset_settings, member)

const lw_setting lw_dataset_table[] = {
    {"task", LW_SET_CHOICE, AT(task), LW_TASK_WORDS, NULL,
     "what the labels are (default: told from their values)"},
    {"drop-missing", LW_SET_SWITCH, AT(drop_missing), NULL, NULL,
     "leave out rows with a missing or infinite value"},
    {"drop-missing-columns", LW_SET_SWITCH, AT(drop_missing_columns), NULL, NULL,
     "leave out features with a missing or infinite value"},
    {0},
};

void lw_dataset_free(lw_dataset *data) {
    lw_layers_free(data->layers);
    lw_labels_free(&data->labels);
    lw_labels_free(&data->groups);
    *data = (lw_dataset){0};
}

static lw_status check_layer(const lw_layer *layer, const lw_array *other, const char *other_name,
                             lw_error *err) {
    const lw_array *array = layer->array;
    if (array->type == LW_TEXT)
        return lw_fail_in(err, LW_ERR_DATA, array->file, "layer '%s' holds text, not numbers",
                          layer->name);
    if (array->rows == 0 || array->columns == 0)
        return lw_fail_in(err, LW_ERR_DATA, array->file, "layer '%s' is empty", layer->name);
    if (array->rows == other->rows) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, array->file,
                      "layer '%s' has %" PRId64 " rows, but there are %" PRId64
                      " in %s; each needs one row for each sample",
                      layer->name, array->rows, other->rows,
                      lw_array_title(other, other_name).text);
}

/* The positions whose flag is not set. */
static int64_t *list_kept(lw_pool *pool, const bool *dropped, int64_t total, int64_t *count) {
    int64_t *kept = LW_NEW(pool, int64_t, total);
    *count = 0;
    for (int64_t i = 0; kept && i < total; i++)
        if (!dropped[i]) kept[(*count)++] = i;
    return kept;
}

static lw_status mark_missing(const lw_array *array, bool *rows, bool *columns, lw_error *err) {
    lw_cells cells;
    if (!array) return LW_OK;
    LW_TRY(lw_cells_open(&cells, array, err));
    lw_missing_mark(&cells, rows, columns);
    lw_cells_close(&cells);
    return LW_OK;
}

static lw_status add_complete_columns(const lw_layer *layer, lw_pool *pool, lw_layers *to,
                                      lw_error *err) {
    int64_t total = layer->array->columns, count;
    bool *dropped = LW_NEW(pool, bool, total);
    if (!dropped) return lw_fail_memory(err);
    LW_TRY(mark_missing(layer->array, NULL, dropped, err));
    const int64_t *kept = list_kept(pool, dropped, total, &count);
    if (!kept) return lw_fail_memory(err);
    if (count == total) return lw_layers_add(to, layer->name, layer->array, err);
    if (count == 0)
        return lw_fail_in(
            err, LW_ERR_DATA, layer->array->file,
            "every feature of layer '%s' has a missing value; try --drop-missing instead",
            layer->name);
    LW_TRY(lw_layers_note(to,
                          lw_json_format("dropped %" PRId64 " of %" PRId64
                                         " features of '%s' for missing values",
                                         total - count, total, layer->name),
                          err));
    lw_array *selection;
    LW_TRY(lw_array_select(layer->array, NULL, 0, kept, count, &selection, err));
    return lw_layers_take(to, layer->name, selection, err);
}

/* Leaves `*kept` NULL when every row is complete. */
static lw_status drop_incomplete_rows(const lw_array *labels, const lw_array *groups, lw_pool *pool,
                                      lw_dataset *data, const int64_t **kept, lw_error *err) {
    int64_t total = data->rows;
    lw_layers *layers = data->layers;
    bool *dropped = LW_NEW(pool, bool, total);
    if (!dropped) return lw_fail_memory(err);
    LW_TRY(mark_missing(labels, dropped, NULL, err));
    LW_TRY(mark_missing(groups, dropped, NULL, err));
    for (int64_t i = 0; i < layers->count; i++)
        LW_TRY(mark_missing(layers->items[i].array, dropped, NULL, err));
    const int64_t *rows = list_kept(pool, dropped, total, &data->rows);
    if (!rows) return lw_fail_memory(err);
    if (data->rows == total) return LW_OK;
    if (data->rows == 0)
        return lw_fail_in(err, LW_ERR_DATA, layers->items[0].array->file,
                          "every row has a missing value; try --drop-missing-columns instead");
    for (int64_t i = 0; i < layers->count; i++) {
        lw_array *selection;
        LW_TRY(lw_array_select(layers->items[i].array, rows, data->rows, NULL, 0, &selection, err));
        lw_array_free(layers->items[i].array);
        layers->items[i].array = selection;
    }
    *kept = rows;
    return lw_layers_note(layers,
                          lw_json_format("dropped %" PRId64 " of %" PRId64
                                         " rows for missing values",
                                         total - data->rows, total),
                          err);
}

static lw_status read_beside(const lw_array *array, const char *what, const int64_t *kept,
                             int64_t rows, lw_task task, lw_labels *labels, lw_error *err) {
    if (!array) return LW_OK;
    lw_array *selection;
    lw_cells cells;
    LW_TRY(lw_array_select(array, kept, rows, NULL, 0, &selection, err));
    lw_status status = lw_cells_open(&cells, selection, err);
    if (status == LW_OK) status = lw_missing_refuse(&cells, NULL, rows, what, err);
    if (status == LW_OK) status = lw_labels_read(selection, task, labels, err);
    lw_cells_close(&cells);
    lw_array_free(selection);
    return status;
}

static lw_status prepare(const lw_layers *layers, const lw_array *labels, const lw_array *groups,
                         const lw_dataset_settings *settings, lw_pool *pool, lw_dataset *data,
                         lw_error *err) {
    const lw_array *first = layers->items[0].array;
    if (groups) LW_TRY(check_layer(&layers->items[0], groups, "the groups", err));
    for (int64_t i = 0; i < layers->count; i++)
        LW_TRY(check_layer(&layers->items[i], labels ? labels : first,
                           labels ? "the labels" : "the first layer", err));
    data->rows = first->rows;
    data->layers = lw_layers_create();
    if (!data->layers || json_array_extend(data->layers->notes, layers->notes) != 0)
        return lw_fail_memory(err);
    for (const lw_layer *layer = layers->items; layer < layers->items + layers->count; layer++)
        LW_TRY(settings->drop_missing_columns
                   ? add_complete_columns(layer, pool, data->layers, err)
                   : lw_layers_add(data->layers, layer->name, layer->array, err));
    const int64_t *kept = NULL;
    if (settings->drop_missing)
        LW_TRY(drop_incomplete_rows(labels, groups, pool, data, &kept, err));
    LW_TRY(read_beside(labels, "the label array", kept, data->rows, settings->task, &data->labels,
                       err));
    return read_beside(groups, "the group array", kept, data->rows, LW_CLASSIFY, &data->groups,
                       err);
}

lw_status lw_dataset_prepare(const lw_layers *layers, const lw_array *labels,
                             const lw_array *groups, const lw_dataset_settings *settings,
                             lw_dataset *data, lw_error *err) {
    *data = (lw_dataset){0};
    if (!layers || layers->count == 0)
        return lw_fail(err, LW_ERR_DATA, "there is no layer to work on");
    lw_pool pool = {0};
    lw_status status = prepare(layers, labels, groups, settings, &pool, data, err);
    lw_pool_free(&pool);
    return status;
}
