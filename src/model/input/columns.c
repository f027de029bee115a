#include "model/input/columns.h"

#include <inttypes.h>

static const char *name_of(const lw_array *array, int64_t column) {
    return array->column_names ? array->column_names[lw_array_stored_column(array, column)] : NULL;
}

lw_status lw_columns_remember(lw_model *model, const lw_array *given, const lw_array *used,
                              lw_error *err) {
    bool failed = false;
    if (used->column_names) {
        json_t *names = lw_json_set(model->facts, "column_names", json_array(), &failed);
        for (int64_t j = 0; j < used->columns; j++)
            lw_json_add(names, lw_json_string(name_of(used, j)), &failed);
    }
    if (used->columns < given->columns) {
        lw_json_set(model->facts, "columns_given", json_integer(given->columns), &failed);
        json_t *kept = lw_json_set(model->facts, "columns_kept", json_array(), &failed);
        for (int64_t j = 0, next = 0; j < given->columns && next < used->columns; j++) {
            if (lw_array_stored_column(given, j) != lw_array_stored_column(used, next)) continue;
            lw_json_add(kept, json_integer(j), &failed);
            next++;
        }
    }
    return failed ? lw_fail_memory(err) : LW_OK;
}

/* How many of `names` stand exactly once in `given`; `*absent` is the first that does not.
 * Returns -1 when memory runs out. */
static int64_t find_names(const json_t *names, const lw_array *given, int64_t *columns,
                          const char **absent) {
    json_t *positions = json_object();
    bool failed = false;
    for (int64_t j = 0; j < given->columns; j++) {
        const char *name = name_of(given, j);
        if (name)
            failed |= json_object_set_new_nocheck(
                          positions, name,
                          json_object_get(positions, name) ? json_null() : json_integer(j)) != 0;
    }
    int64_t found = 0;
    for (size_t j = 0; j < json_array_size(names); j++) {
        const char *name = json_string_value(json_array_get(names, j));
        const json_t *position = name ? json_object_get(positions, name) : NULL;
        columns[j] = json_integer_value(position);
        found += json_is_integer(position);
        if (!position && !*absent) *absent = name;
    }
    json_decref(positions);
    return failed ? -1 : found;
}

static bool find_kept(const lw_model *model, const lw_array *given, int64_t *columns) {
    const json_t *kept = json_object_get(model->facts, "columns_kept");
    if (lw_json_get(model->facts, "columns_given") != (double)given->columns) return false;
    for (int64_t j = 0; j < model->columns; j++) {
        columns[j] = json_integer_value(json_array_get(kept, j));
        if (columns[j] < 0 || columns[j] >= given->columns) return false;
    }
    return true;
}

static lw_status match(const lw_model *model, const lw_array *given, int64_t *columns,
                       lw_array **matched, lw_error *err) {
    const json_t *names = json_object_get(model->facts, "column_names");
    const char *absent = NULL;
    int64_t found = 0;
    if (given->column_names && (int64_t)json_array_size(names) == model->columns)
        found = find_names(names, given, columns, &absent);
    if (found < 0) return lw_fail_memory(err);
    if (found > 0 && absent)
        return lw_fail_in(err, LW_ERR_DATA, given->file,
                          "the model was trained with a column '%.100s', which is not here",
                          absent);
    if (found == model->columns || find_kept(model, given, columns))
        return lw_array_select(given, NULL, 0, columns, model->columns, matched, err);
    *matched = lw_array_hold(given);
    return LW_OK;
}

lw_status lw_columns_match(const lw_model *model, const lw_array *given, lw_array **matched,
                           lw_error *err) {
    *matched = NULL;
    if (given->columns < model->columns && !given->column_names) {
        *matched = lw_array_hold(given);
        return LW_OK;
    }
    lw_pool pool = {0};
    int64_t *columns = LW_NEW(&pool, int64_t, model->columns);
    lw_status status = columns ? match(model, given, columns, matched, err) : lw_fail_memory(err);
    lw_pool_free(&pool);
    return status;
}
