#include "data/result.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

enum { JSON_FORMAT = 1 };

lw_status lw_result_create(const char *kind, const lw_job *job, lw_result **result, lw_error *err) {
    lw_result *made = *result = calloc(1, sizeof *made);
    if (!made) return lw_fail_memory(err);
    made->kind = kind;
    made->json = json_object();
    made->arrays = lw_layers_create();
    made->failed = !made->arrays;
    lw_result_set(made, "format", json_integer(JSON_FORMAT));
    lw_result_set(made, "version", json_string(LW_VERSION));
    made->settings = lw_result_set(made, "settings", json_object());
    made->notes = lw_result_set(made, "notes", json_array());
    if (job) {
        lw_settings_record(job->table, job->settings, made->settings, &made->failed);
        lw_settings_record(lw_job_table, job, made->settings, &made->failed);
    }
    return lw_result_finish(result, LW_OK, err);
}

void lw_result_free(lw_result *result) {
    if (!result) return;
    json_decref(result->json);
    lw_layers_free(result->arrays);
    lw_array_free(result->ids);
    free(result);
}

json_t *lw_result_set(lw_result *result, const char *key, json_t *value) {
    return lw_json_set(result->json, key, value, &result->failed);
}

void lw_result_note(lw_result *result, const char *format, ...) {
    LW_LOCAL_TEXT(text);
    LW_TEXT_FROM_ARGUMENTS(&text, format);
    lw_json_add(result->notes, text.failed ? NULL : lw_json_string(text.data), &result->failed);
}

void lw_result_notes(lw_result *result, lw_notes notes) {
    result->failed |= notes.text.failed;
    for (const char *note = NULL; (note = lw_notes_next(notes, note));)
        lw_result_note(result, "%s", note);
}

void lw_result_layer_axis(lw_result *result, const lw_layers *layers, const lw_layers *named) {
    if (layers->sliced_count == 0) return;
    LW_LOCAL_POOL(pool);
    bool *failed = &result->failed;
    json_t *list = lw_result_set(result, "layer_axis", json_array());
    for (int64_t k = 0; k < layers->sliced_count; k++) {
        lw_sliced_array sliced = layers->sliced[k];
        json_t *entry = lw_json_add(list, json_object(), failed);
        lw_json_set(entry, "array", lw_json_string(sliced.name), failed);
        lw_json_set(entry, "axis", json_integer(sliced.axis), failed);
        json_t *names = lw_json_set(entry, "layers", json_array(), failed),
               *indices = lw_json_set(entry, "indices", json_array(), failed);
        for (int64_t i = 0; i < sliced.length; i++) {
            const char *name = lw_slice_name(sliced, i, &pool);
            int64_t layer = name ? lw_layers_find(layers, name) : -1;
            if (layer < 0) continue;
            lw_json_add(names, lw_json_string(named->items[layer].name), failed);
            lw_json_add(indices, json_integer(i), failed);
        }
    }
    *failed |= pool.failed;
}

lw_array *lw_result_add_array(lw_result *result, const char *name, lw_type type, int64_t rows,
                              int64_t columns) {
    lw_array *array;
    void *data;
    int64_t shape[] = {rows, columns};
    bool added = name &&
                 lw_array_create(type, columns > 1 ? 2 : 1, shape, &array, &data, NULL) == LW_OK &&
                 lw_layers_take(result->arrays, name, array, NULL) == LW_OK;
    result->failed |= !added;
    return added ? array : NULL;
}

void lw_result_add_texts(lw_result *result, const char *name, const char *const *texts,
                         int64_t rows) {
    lw_array *array = lw_result_add_array(result, name, LW_TEXT, rows, 1);
    for (int64_t i = 0; array && i < rows; i++)
        ((const char **)array->data)[i] =
            lw_pool_format(&array->pool, "%s", texts[i] ? texts[i] : "");
    result->failed |= array && array->pool.failed;
}

json_t *lw_result_strings(lw_result *result, const char *const *texts, int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        lw_json_add(list, lw_json_string(texts[i]), &result->failed);
    return list;
}

json_t *lw_result_rows(lw_result *result, lw_matrix values) {
    json_t *list = json_array();
    for (int64_t i = 0; i < values.rows; i++) {
        const double *row = lw_matrix_row(values, i);
        lw_json_add(list,
                    values.columns == 1 ? lw_json_real(*row) : lw_json_reals(row, values.columns),
                    &result->failed);
    }
    return list;
}

const char *lw_result_id_name(const lw_result *result) {
    return lw_layers_find(result->arrays, result->ids->key) < 0 ? result->ids->key : "row_id";
}

void lw_result_list_ids(lw_result *result) {
    const lw_array *ids = result->ids;
    json_t *list = ids ? lw_result_set(result, "ids", json_array()) : NULL;
    for (int64_t i = 0; list && i < ids->rows; i++)
        lw_json_add(list,
                    ids->type == LW_TEXT ? lw_json_string(((const char *const *)ids->data)[i])
                                         : json_integer(((const int64_t *)ids->data)[i]),
                    &result->failed);
}

lw_status lw_result_finish(lw_result **result, lw_status status, lw_error *err) {
    if (status == LW_OK && (*result)->failed) status = lw_fail_memory(err);
    if (status == LW_OK) return LW_OK;
    lw_result_free(*result);
    *result = NULL;
    return status;
}

double lw_result_number(const lw_result *result, const char *path, ...) {
    va_list arguments;
    va_start(arguments, path);
    const json_t *value = lw_json_follow(result->json, path, arguments);
    va_end(arguments);
    return json_is_array(value) ? (double)json_array_size(value) : lw_json_number(value);
}

const char *lw_result_string(const lw_result *result, const char *path, ...) {
    va_list arguments;
    va_start(arguments, path);
    const json_t *value = lw_json_follow(result->json, path, arguments);
    va_end(arguments);
    return json_string_value(value);
}

const lw_layers *lw_result_arrays(const lw_result *result) {
    return result->arrays;
}
