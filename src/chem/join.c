/* Properties that stand in a file of their own. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <layerwise/read.h>

#include "chem/columns.h"
#include "chem/read.h"
#include "core/cells.h"
#include "io/format.h"
#include "io/sheet.h"

/* The names are looked for in this many columns from the left, and in any that has text. */
enum { LEADING_COLUMNS = 8 };

typedef struct {
    lw_chem_data *data;
    const char *path;
    lw_sheet sheet;
    int64_t name_column;
    lw_array *names; /* that column's cells */
    int64_t *rows;   /* each molecule's, or -1 */
    int64_t matched;
} join;

static const char *const *cells_of(const lw_array *text) {
    return text->data;
}

/* "Mol2.xyz" and "mol2" are one name. */
static const char *plain_name(const char *name, lw_text *room) {
    int length;
    const char *stem = lw_molecule_stem(name, &length);
    room->length = 0;
    lw_text_format(room, "%.*s", length, stem);
    for (int64_t i = 0; !room->failed && i < room->length; i++)
        if (room->data[i] >= 'A' && room->data[i] <= 'Z') room->data[i] |= 0x20;
    return room->failed ? "" : room->data;
}

/* A row as an index holds it: from 1, and negated where a later row has the name again. */
static void enter(json_t *index, const char *name, int64_t row, bool *failed) {
    json_t *earlier = json_object_get(index, name);
    if (earlier)
        json_integer_set(earlier, -llabs(json_integer_value(earlier)));
    else
        *failed |= json_object_set_new_nocheck(index, name, json_integer(row + 1)) != 0;
}

/* Exact names come first, since CO and Co are different molecules. */
static bool look_up(const lw_molecules *set, const lw_array *names, int64_t *entries) {
    json_t *exact = json_object(), *plain = json_object();
    lw_text room = {0};
    bool failed = !exact || !plain;
    for (int64_t row = 0; !failed && row < names->rows; row++) {
        if (!cells_of(names)[row]) continue;
        enter(exact, cells_of(names)[row], row, &failed);
        enter(plain, plain_name(cells_of(names)[row], &room), row, &failed);
    }
    for (int64_t i = 0; !failed && i < set->count; i++) {
        const char *own[] = {lw_molecule_name(set, i), set->text.data + set->records[i].alias};
        const json_t *found = NULL;
        for (int k = 0; k < 2 && !found && *own[k]; k++) {
            found = json_object_get(exact, own[k]);
            if (!found) found = json_object_get(plain, plain_name(own[k], &room));
        }
        entries[i] = json_integer_value(found);
    }
    json_decref(exact);
    json_decref(plain);
    free(room.data);
    return !failed && !room.failed;
}

static const char *heading(const join *j, int64_t column) {
    const char *const *names = j->sheet.values->column_names;
    return names && names[column] ? names[column] : "";
}

/* The row numbers that pandas and R write match numbered molecules too, so they lose a tie. */
static lw_status try_column(join *j, int64_t column, int64_t *entries, lw_error *err) {
    lw_array *names;
    LW_TRY(lw_sheet_text(&j->sheet, &column, 1, &names, err));
    bool done = look_up(j->data->set, names, entries);
    int64_t matched = 0, count = j->data->set->count;
    for (int64_t i = 0; done && i < count; i++) matched += entries[i] != 0;
    if (matched > j->matched ||
        (matched && matched == j->matched && j->sheet.has_index && j->name_column == 0)) {
        lw_array_free(j->names);
        j->names = lw_array_hold(names);
        j->name_column = column;
        j->matched = matched;
        memcpy(j->rows, entries, count * sizeof *entries);
    }
    lw_array_free(names);
    return done ? LW_OK : lw_fail_memory(err);
}

static lw_status refuse_repeat(const join *j, int64_t molecule, int64_t row, lw_error *err) {
    const int64_t *lines = j->sheet.values->lines;
    return lw_fail_at(err, LW_ERR_DATA, j->path, lines ? lines[row] : 0,
                      "the name '%.100s' is repeated further down, so molecule '%.100s' has "
                      "several rows; keep one",
                      cells_of(j->names)[row], lw_molecule_name(j->data->set, molecule));
}

/* Turns the entries into rows, and tells what did not pair off. */
static lw_status settle_rows(join *j, lw_error *err) {
    int64_t rows = j->names->rows, unused = 0, first_unused = 0, shared = -1;
    bool *used = LW_NEW(&j->data->pool, bool, rows);
    if (!used) return lw_fail_memory(err);
    for (int64_t i = 0; i < j->data->set->count; i++) {
        if (j->rows[i] < 0) return refuse_repeat(j, i, -j->rows[i] - 1, err);
        if (--j->rows[i] < 0) continue;
        if (used[j->rows[i]] && shared < 0) shared = i;
        used[j->rows[i]] = true;
    }
    for (int64_t row = 0; row < rows; row++)
        if (!used[row] && cells_of(j->names)[row] && !unused++) first_unused = row;
    lw_result_note(j->data->result, "%s: joined by the names in %s", j->path,
                   lw_array_column_title(j->sheet.values, j->name_column).text);
    if (unused)
        lw_chem_warn(j->data,
                     lw_json_format("%s: %" PRId64 " of %" PRId64
                                    " rows match no molecule; the first is '%s'",
                                    j->path, unused, rows, cells_of(j->names)[first_unused]));
    if (shared >= 0)
        lw_chem_warn(j->data, lw_json_format("molecules with a repeated name, such as '%s', share "
                                             "a row of %s",
                                             lw_molecule_name(j->data->set, shared), j->path));
    return LW_OK;
}

static lw_status match_rows(join *j, lw_error *err) {
    const lw_molecules *set = j->data->set;
    int64_t *entries = LW_NEW(&j->data->pool, int64_t, set->count), texts = 0;
    j->rows = LW_NEW(&j->data->pool, int64_t, set->count);
    if (j->data->pool.failed) return lw_fail_memory(err);
    for (int64_t column = 0; column < j->sheet.values->columns; column++)
        if (column < LEADING_COLUMNS ||
            (j->sheet.columns[column].texts && texts++ < LEADING_COLUMNS))
            LW_TRY(try_column(j, column, entries, err));
    if (j->matched) return settle_rows(j, err);
    return lw_fail_in(err, LW_ERR_DATA, j->path,
                      "no column holds the molecules' names, such as '%.100s'; add one, since rows "
                      "are joined by name and never by their order",
                      lw_molecule_name(set, 0));
}

/* Numbers are taken as the table's reader understood them, whatever their decimal mark. */
static lw_status add_column(join *j, int64_t column, lw_molecule_columns *columns, lw_error *err) {
    lw_pool *pool = &j->data->pool;
    const lw_array *values = j->sheet.values;
    const char **cells = lw_columns_add(
        j->data, j->path, *heading(j, column) ? heading(j, column) : "target", columns);
    if (!cells) return lw_fail_memory(err);
    lw_array *text;
    LW_TRY(lw_sheet_text(&j->sheet, &column, 1, &text, err));
    for (int64_t i = 0; i < j->data->set->count; i++) {
        int64_t row = j->rows[i];
        if (row < 0 || !cells_of(text)[row]) continue;
        double value = ((const double *)values->data)[row * values->columns + column];
        cells[i] = isnan(value) ? lw_pool_format(pool, "%s", cells_of(text)[row])
                                : lw_pool_format(pool, "%.17g", value);
    }
    lw_array_free(text);
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

/* By its heading, or else in another letter case, or else by its number from 1. */
static int64_t find_column(const join *j, const char *key) {
    int64_t count = j->sheet.values->columns;
    for (int pass = 0; pass < 2; pass++)
        for (int64_t column = 0; column < count; column++)
            if ((pass ? strcasecmp : strcmp)(heading(j, column), key) == 0) return column;
    char *end;
    int64_t number = strtoll(key, &end, 10);
    return !*end && number >= 1 && number <= count ? number - 1 : -1;
}

static lw_status refuse_key(const join *j, const char *key, lw_error *err) {
    const char *list = "";
    for (int64_t column = 0; list && column < LW_MIN(j->sheet.values->columns, 24); column++)
        list = lw_pool_format(&j->data->pool, "%s%s%.40s", list, column ? ", " : "",
                              heading(j, column));
    return lw_fail_in(err, LW_ERR_DATA, j->path, "there is no column '%.100s'; the table has: %s",
                      key, list && j->sheet.values->column_names ? list : "no headings");
}

static lw_status add_numeric_columns(join *j, lw_molecule_columns *columns, lw_error *err) {
    for (int64_t column = j->sheet.has_index; column < j->sheet.values->columns; column++) {
        const lw_column *about = &j->sheet.columns[column];
        if (column != j->name_column && 2 * about->texts + about->gaps < j->sheet.values->rows)
            LW_TRY(add_column(j, column, columns, err));
    }
    if (columns->count) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, j->path,
                      "there is no column of numbers beside the names; name one as FILE:COLUMN");
}

static lw_status join_table(join *j, const lw_array *bytes, char *keys,
                            lw_molecule_columns *columns, lw_error *err) {
    lw_table_hints hints = {.header = LW_HEADER_GUESS, .names = keys};
    LW_TRY(lw_sheet_read(bytes, &hints, &j->sheet, err));
    LW_TRY(match_rows(j, err));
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
    join j = {data, path};
    LW_TRY(lw_bytes_read(path, &bytes, err));
    lw_status status = lw_format_of(bytes) ? join_array(data, path, keys, columns, err)
                                           : join_table(&j, bytes, keys, columns, err);
    lw_array_free(j.names);
    lw_sheet_free(&j.sheet);
    lw_array_free(bytes);
    return status;
}
