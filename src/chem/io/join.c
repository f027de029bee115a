/* Properties that stand in a file of their own. */
#include "chem/io/join.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <layerwise/read.h>

#include "data/cells.h"
#include "io/formats/format.h"

/* Numbers are taken as the table's reader understood them, whatever their decimal mark. */
static lw_status add_column(lw_join *j, int64_t column, lw_molecule_columns *columns,
                            lw_error *err) {
    lw_pool *pool = &j->data->pool;
    const lw_array *values = j->sheet.values;
    const char **cells = lw_columns_add(
        j->data, j->path, *lw_join_heading(j, column) ? lw_join_heading(j, column) : "target",
        columns);
    if (!cells) return lw_fail_memory(err);
    lw_array *text;
    LW_TRY(lw_sheet_text(&j->sheet, &column, 1, &text, err));
    for (int64_t i = 0; i < j->data->set->count; i++) {
        int64_t row = j->rows[i];
        if (row < 0 || !lw_join_cells(text)[row]) continue;
        double value = ((const double *)values->data)[row * values->columns + column];
        cells[i] = isnan(value) ? lw_pool_format(pool, "%s", lw_join_cells(text)[row])
                                : lw_pool_format(pool, "%.17g", value);
    }
    lw_array_free(text);
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

/* By its heading, or else in another letter case, or else by its number from 1. */
static int64_t find_column(const lw_join *j, const char *key) {
    int64_t count = j->sheet.values->columns;
    for (int pass = 0; pass < 2; pass++)
        for (int64_t column = 0; column < count; column++)
            if ((pass ? strcasecmp : strcmp)(lw_join_heading(j, column), key) == 0) return column;
    char *end;
    int64_t number = strtoll(key, &end, 10);
    return !*end && number >= 1 && number <= count ? number - 1 : -1;
}

static lw_status refuse_key(const lw_join *j, const char *key, lw_error *err) {
    const char *list = "";
    for (int64_t column = 0; list && column < LW_MIN(j->sheet.values->columns, 24); column++)
        list = lw_pool_format(&j->data->pool, "%s%s%.40s", list, column ? ", " : "",
                              lw_join_heading(j, column));
    return lw_fail_in(err, LW_ERR_DATA, j->path, "there is no column '%.100s'; the table has: %s",
                      key, list && j->sheet.values->column_names ? list : "no headings");
}

static lw_status add_numeric_columns(lw_join *j, lw_molecule_columns *columns, lw_error *err) {
    for (int64_t column = j->sheet.has_index; column < j->sheet.values->columns; column++) {
        const lw_column *about = &j->sheet.columns[column];
        if (column != j->name_column && 2 * about->texts + about->gaps < j->sheet.values->rows)
            LW_TRY(add_column(j, column, columns, err));
    }
    if (columns->count) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, j->path,
                      "there is no column of numbers beside the names; name one as FILE:COLUMN");
}

static lw_status join_table(lw_join *j, const lw_array *bytes, char *keys,
                            lw_molecule_columns *columns, lw_error *err) {
    lw_table_hints hints = {.header = LW_HEADER_GUESS, .names = keys};
    LW_TRY(lw_sheet_read(bytes, &hints, &j->sheet, err));
    LW_TRY(lw_join_match(j, err));
    if (!keys) return add_numeric_columns(j, columns, err);
    if (find_column(j, keys) >= 0) return add_column(j, find_column(j, keys), columns, err);
    for (const char *key; (key = lw_next_key(&keys));) {
        if (find_column(j, key) < 0) return refuse_key(j, key, err);
        LW_TRY(add_column(j, find_column(j, key), columns, err));
    }
    return LW_OK;
}

static lw_status add_array_columns(lw_chem_data *data, const lw_cells *from, const char *path,
                                   const char *key, lw_molecule_columns *columns, lw_error *err) {
    const lw_array *array = from->array;
    if (array->rows != data->set->count)
        return lw_fail_in(err, LW_ERR_DATA, path,
                          "there are %" PRId64 " rows for %" PRId64 " molecules", array->rows,
                          data->set->count);
    for (int64_t k = 0; k < array->columns; k++) {
        const char *name =
            array->columns > 1 ? lw_pool_format(&data->pool, "%s%" PRId64, key, k + 1) : key;
        const char **cells = name ? lw_columns_add(data, path, name, columns) : NULL;
        if (!cells) return lw_fail_memory(err);
        for (int64_t i = 0; i < array->rows; i++) {
            if (array->type != LW_TEXT)
                cells[i] = lw_pool_format(&data->pool, "%.17g", lw_cells_number(from, i, k));
            else if (lw_cells_text(from, i, k))
                cells[i] = lw_pool_format(&data->pool, "%s", lw_cells_text(from, i, k));
        }
    }
    lw_result_note(data->result, "%s: rows are taken in the order of the molecules", path);
    if (!columns->count) return lw_fail_in(err, LW_ERR_DATA, path, "the array has no columns");
    return data->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status join_array(lw_chem_data *data, const char *path, const char *key,
                            lw_molecule_columns *columns, lw_error *err) {
    lw_array *array;
    lw_cells cells;
    const char *name = key ? lw_pool_format(&data->pool, "%s:%s", path, key) : path;
    if (!name) return lw_fail_memory(err);
    LW_TRY(lw_array_read(name, NULL, &array, err));
    lw_status status = lw_cells_open(&cells, array, err);
    if (status == LW_OK)
        status = add_array_columns(data, &cells, path, key ? key : "target", columns, err);
    lw_cells_close(&cells);
    lw_array_free(array);
    return status;
}

lw_status lw_join_columns(lw_chem_data *data, const char *path, char *keys,
                          lw_molecule_columns *columns, lw_error *err) {
    lw_array *bytes;
    lw_join j = {data, path};
    LW_TRY(lw_bytes_read(path, &bytes, err));
    lw_status status = lw_format_of(bytes) ? join_array(data, path, keys, columns, err)
                                           : join_table(&j, bytes, keys, columns, err);
    lw_array_free(j.names);
    lw_sheet_free(&j.sheet);
    lw_array_free(bytes);
    return status;
}
