#include "model/input/columns.h"
#include "data/names/columns.h"

lw_status lw_columns_remember(lw_model *model, const lw_array *given, const lw_array *used,
                              lw_error *err) {
    bool failed = false;
    if (used->column_names) {
        json_t *names = lw_json_set(model->facts, "column_names", json_array(), &failed);
        for (int64_t j = 0; j < used->columns; j++)
            lw_json_add(names, lw_json_string(lw_column_name(used, j)), &failed);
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

static bool find_kept(const lw_model *model, const lw_array *given, int64_t *columns) {
    const json_t *kept = json_object_get(model->facts, "columns_kept");
    if (lw_json_get(model->facts, "columns_given") != (double)given->columns) return false;
    for (int64_t j = 0; j < model->columns; j++) {
        columns[j] = json_integer_value(json_array_get(kept, j));
        if (columns[j] < 0 || columns[j] >= given->columns) return false;
    }
    return true;
}

lw_status lw_columns_match(const lw_model *model, const lw_array *given, lw_array **matched,
                           lw_error *err) {
    *matched = NULL;
    LW_LOCAL_POOL(pool);
    const json_t *stored = json_object_get(model->facts, "column_names");
    const char **names = LW_NEW(&pool, const char *, model->columns);
    bool named = names && (int64_t)json_array_size(stored) == model->columns;
    for (int64_t j = 0; named && j < model->columns; j++)
        names[j] = json_string_value(json_array_get(stored, j));
    lw_match found = {0};
    if (!lw_match_names((lw_names){names, model->columns}, lw_column_names(given, &pool),
                        (lw_name_rule){0}, &pool, &found))
        return lw_fail_memory(err);
    int64_t unique = found.matched - found.repeated.count;
    if (named && unique > 0 && found.missing.count)
        return lw_fail_in(err, LW_ERR_DATA, given->file,
                          "the model was trained with a column '%.100s', which is not here",
                          names[found.missing.first]);
    if (unique == model->columns || find_kept(model, given, found.partner))
        return lw_array_select(given, NULL, 0, found.partner, model->columns, matched, err);
    *matched = lw_array_hold(given);
    return LW_OK;
}
