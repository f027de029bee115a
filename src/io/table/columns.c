/* Picking features, labels and ids out of a table. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "data/names/columns.h"
#include "io/reading.h"

enum { FEWEST_COUNTED = 8, MOST_NAMED = 5 };

typedef struct {
    int64_t *columns, count;
} choice;

static bool is_blank(const lw_sheet *sheet, int64_t column) {
    const char *const *names = sheet->values->column_names;
    return sheet->columns[column].gaps == sheet->values->rows && !(names && *names[column]);
}

/* Row names, and empty columns in the margin. */
static bool is_furniture(const lw_sheet *sheet, int64_t column) {
    return (column == 0 && sheet->has_index) || is_blank(sheet, column);
}

static bool counts_rows(const lw_sheet *sheet, int64_t column) {
    const lw_array *table = sheet->values;
    const double *values = (const double *)table->data + column;
    for (int64_t i = 1; i < table->rows; i++)
        if (values[i * table->columns] != values[0] + i) return false;
    return table->rows >= FEWEST_COUNTED && (values[0] == 0 || values[0] == 1);
}

/* Flags the columns that are read as something other than `self`. */
static lw_status mark_claimed(lw_reading *reading, const lw_item *self, bool ignoring, bool *marks,
                              lw_error *err) {
    const lw_array *table = self->source->sheet.values;
    for (const lw_item *other = reading->beside; other < reading->beside + reading->beside_count;
         other++)
        if (other != self && other->source == self->source && other->key)
            LW_TRY(lw_columns_mark_list(table, other->key, marks, err));
    for (int64_t i = 0; i < reading->id.count; i++)
        if (lw_columns_mark(table, reading->id.items[i], marks)) break;
    for (int64_t i = 0; ignoring && i < reading->ignore.count; i++)
        reading->ignore.used[i] |= lw_columns_mark(table, reading->ignore.items[i], marks) > 0;
    if (ignoring) reading->last_table = table;
    return LW_OK;
}

/* Where the header is numbers too, a number could mean either. */
static lw_status note_numeric_name(lw_reading *reading, const lw_item *item, choice chosen,
                                   lw_error *err) {
    const char *key = item->key;
    if (!key || chosen.count != 1 || key[strspn(key, "0123456789")] ||
        strtoll(key, NULL, 10) == chosen.columns[0] + 1)
        return LW_OK;
    return lw_reading_note(reading,
                           lw_json_format("%s: took '%s' for the name of column %" PRId64
                                          "; write #%s for the column in that place",
                                          item->source->bytes->file, key, chosen.columns[0] + 1,
                                          key),
                           err);
}

/* The columns that the item names, or else all; for features, less those that serve otherwise. */
static lw_status choose(lw_reading *reading, const lw_item *item, bool features, choice *chosen,
                        lw_error *err) {
    LW_TRY(lw_source_parse(reading, item->source, err));
    const lw_sheet *sheet = &item->source->sheet;
    int64_t total = sheet->values->columns;
    bool *named = LW_NEW(&reading->pool, bool, total),
         *claimed = LW_NEW(&reading->pool, bool, total);
    *chosen = (choice){LW_NEW(&reading->pool, int64_t, total)};
    if (!named || !claimed || !chosen->columns) return lw_fail_memory(err);
    if (item->key) LW_TRY(lw_columns_mark_list(sheet->values, item->key, named, err));
    if (features || !item->key)
        LW_TRY(mark_claimed(reading, item, features || reading->layer_count == 0, claimed, err));
    for (int64_t j = 0; j < total; j++)
        if (!claimed[j] && (item->key ? named[j] : !is_furniture(sheet, j)))
            chosen->columns[chosen->count++] = j;
    if (!item->key && sheet->has_index && !claimed[0] && !is_blank(sheet, 0))
        LW_TRY(lw_reading_note(
            reading,
            lw_json_format("%s: left out column 1, which has no heading, as the rows' index",
                           sheet->values->file),
            err));
    return note_numeric_name(reading, item, *chosen, err);
}

static lw_status select_numbers(const lw_item *item, choice chosen, lw_array **array,
                                lw_error *err) {
    const lw_array *table = item->source->sheet.values;
    LW_TRY(lw_array_select(table, NULL, 0, chosen.count < table->columns ? chosen.columns : NULL,
                           chosen.count, array, err));
    if (lw_array_set_origin(*array, table->file, item->key, err) == LW_OK) return LW_OK;
    lw_array_free(*array);
    *array = NULL;
    return LW_ERR_MEMORY;
}

/* A number with a currency sign or the other decimal mark, as against a word, a date or a time. */
static bool looks_numeric(lw_span text) {
    int64_t digits = 0;
    for (int64_t i = 0; i < text.length; i++) {
        char c = text.text[i];
        if (isalpha((unsigned char)c) || (digits && strchr("-/:_", c))) return false;
        /* As in 31.12.2024; groups of thousands have three digits. */
        if (c == '.' && i >= 2 && (text.text[i - 2] == '.' || (i >= 3 && text.text[i - 3] == '.')))
            return false;
        digits += isdigit((unsigned char)c) != 0;
    }
    return digits > 0;
}

static bool is_words(const lw_sheet *sheet, int64_t index) {
    const lw_column *column = &sheet->columns[index];
    return 2 * column->texts > sheet->values->rows - column->gaps && !looks_numeric(column->text);
}

static lw_status refuse_text(const lw_sheet *sheet, int64_t index, lw_error *err) {
    const lw_column *column = &sheet->columns[index];
    bool marked = looks_numeric(column->text) &&
                  strchr(column->text.text, sheet->layout.body.decimal == ',' ? '.' : ',');
    return lw_fail_at(err, LW_ERR_DATA, sheet->values->file, column->text_line,
                      "'%s' in %s is not a number%s; correct it, or leave the column out with "
                      "--ignore",
                      column->text.text, lw_array_column_title(sheet->values, index).text,
                      !marked ? ""
                      : sheet->layout.body.decimal == ','
                          ? " with a decimal comma (see --decimal)"
                          : " with a decimal point (see --decimal)");
}

static lw_status note_skipped(lw_reading *reading, const lw_sheet *sheet, int64_t index,
                              int64_t before, lw_error *err) {
    const char *file = sheet->values->file;
    if (before > MOST_NAMED) return LW_OK;
    if (before == MOST_NAMED)
        return lw_reading_note(
            reading, lw_json_format("%s: skipped more columns without numbers", file), err);
    return lw_reading_note(reading,
                           lw_json_format("%s: skipped %s, which holds %s", file,
                                          lw_array_column_title(sheet->values, index).text,
                                          sheet->columns[index].texts ? "text" : "no values"),
                           err);
}

/* Leaves out columns of words or of nothing, with a note. A word among numbers is an error. */
static lw_status keep_numbers(lw_reading *reading, const lw_item *item, choice *chosen,
                              lw_error *err) {
    const lw_sheet *sheet = &item->source->sheet;
    int64_t kept = 0;
    for (int64_t i = 0; i < chosen->count; i++) {
        int64_t j = chosen->columns[i];
        bool unused = !item->key && sheet->columns[j].gaps == sheet->values->rows;
        if (unused || is_words(sheet, j))
            LW_TRY(note_skipped(reading, sheet, j, i - kept, err));
        else if (sheet->columns[j].texts > 0)
            return refuse_text(sheet, j, err);
        else
            chosen->columns[kept++] = j;
    }
    chosen->count = kept;
    return LW_OK;
}

lw_status lw_columns_add_layer(lw_reading *reading, lw_item item, lw_error *err) {
    choice chosen;
    lw_array *array;
    LW_TRY(choose(reading, &item, true, &chosen, err));
    LW_TRY(keep_numbers(reading, &item, &chosen, err));
    const lw_sheet *sheet = &item.source->sheet;
    if (chosen.count == 0)
        return lw_fail_in(err, LW_ERR_DATA, sheet->values->file,
                          "no column of numbers is left to be a feature; read as a text table, the "
                          "file has %s",
                          lw_columns_listing(sheet->values).text);
    if (chosen.count > 1 && !item.key && counts_rows(sheet, chosen.columns[0]))
        LW_TRY(lw_reading_note(
            reading,
            lw_json_format(
                "%s: %s counts the rows, and is used as a feature; --ignore leaves it out",
                sheet->values->file, lw_array_column_title(sheet->values, chosen.columns[0]).text),
            err));
    LW_TRY(select_numbers(&item, chosen, &array, err));
    return lw_reading_add(reading, item.source, array, err);
}

lw_status lw_columns_take_one(lw_reading *reading, lw_item *item, lw_error *err) {
    choice chosen;
    LW_TRY(choose(reading, item, false, &chosen, err));
    const lw_sheet *sheet = &item->source->sheet;
    if (!item->key && chosen.count == 2 && reading->layer_count &&
        counts_rows(sheet, chosen.columns[0])) {
        chosen = (choice){chosen.columns + 1, 1};
        LW_TRY(lw_reading_note(
            reading,
            lw_json_format("%s: left out the column that counts the rows", sheet->values->file),
            err));
    }
    int64_t with_text = 0, words = 0, stray = -1;
    for (int64_t i = 0; i < chosen.count; i++) {
        int64_t j = chosen.columns[i];
        with_text += sheet->columns[j].texts > 0;
        words += is_words(sheet, j);
        if (stray < 0 && sheet->columns[j].texts > 0 && !is_words(sheet, j)) stray = j;
    }
    if (chosen.count && !with_text) return select_numbers(item, chosen, &item->array, err);
    bool one_row = sheet->values->rows == 1;
    if (stray >= 0 && !words && chosen.count > 1 && !one_row) return refuse_text(sheet, stray, err);
    if (!item->key && chosen.count != 1 && !(one_row && chosen.count))
        return lw_fail_in(err, LW_ERR_DATA, sheet->values->file,
                          "name the column to read as FILE:COLUMN; the table has %s",
                          lw_columns_listing(sheet->values).text);
    LW_TRY(lw_sheet_text(sheet, chosen.columns, chosen.count, &item->array, err));
    return lw_array_set_origin(item->array, sheet->values->file, item->key, err);
}

lw_status lw_columns_find_ids(lw_reading *reading, lw_source *source, lw_error *err) {
    const lw_array *table = source->sheet.values;
    bool *marks = LW_NEW(&reading->pool, bool, table->columns);
    if (!marks) return lw_fail_memory(err);
    for (int64_t i = 0; i < reading->id.count; i++) {
        int64_t count = lw_columns_mark(table, reading->id.items[i], marks), column = 0;
        if (count == 0) continue;
        if (count > 1)
            return lw_fail_in(err, LW_ERR_DATA, table->file, "--id '%.100s' means several columns",
                              reading->id.items[i]);
        while (!marks[column]) column++;
        return lw_sheet_text(&source->sheet, &column, 1, &source->ids, err);
    }
    return LW_OK;
}
