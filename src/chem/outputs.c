/* The arrays of a result that are columns of a table with a row for each molecule. */
#include "chem/io/columns.h"

static lw_status add_texts(const lw_chem_data *data, const char *name, const char *const *texts,
                           lw_items items, lw_error *err) {
    lw_array *array;
    void *room;
    LW_TRY(lw_array_create(LW_TEXT, 1, &items.count, &array, &room, err));
    for (int64_t i = 0; i < items.count; i++)
        ((const char **)room)[i] =
            lw_pool_format(&array->pool, "%s",
                           texts ? texts[items.at[i]] : lw_molecule_name(data->set, items.at[i]));
    data->result->failed |= array->pool.failed;
    return lw_layers_take(data->result->arrays, name, array, err);
}

lw_status lw_chem_add_names(const lw_chem_data *data, lw_items items, lw_error *err) {
    return add_texts(data, "name", NULL, items, err);
}

lw_status lw_chem_add_texts(const lw_chem_data *data, const char *name, const char *const *texts,
                            lw_items items, lw_error *err) {
    return add_texts(data, name, texts, items, err);
}

lw_status lw_chem_add_numbers(lw_chem_data *data, const char *name, const char *suffix,
                              lw_matrix values, int64_t column, lw_items items, lw_error *err) {
    name = lw_pool_format(&data->pool, "%s%s", name, suffix);
    while (name && lw_layers_find(data->result->arrays, name) >= 0)
        name = lw_pool_format(&data->pool, "%s_", name);
    if (!name) return lw_fail_memory(err);
    lw_array *array;
    void *room;
    LW_TRY(lw_array_create(LW_FLOAT64, 1, &items.count, &array, &room, err));
    for (int64_t i = 0; i < items.count; i++)
        ((double *)room)[i] = lw_matrix_get(values, items.at[i], column);
    return lw_layers_take(data->result->arrays, name, array, err);
}
