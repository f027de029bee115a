/* Picking features, labels and ids out of a table. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "data/names/columns.h"
#include "io/reader.h"

enum { FEWEST_COUNTED = 8, MOST_NAMED = 5 };

typedef struct {
    int64_t *columns, count;
} column_list;

static bool is_blank(const lw_text_table *table, int64_t column) {
    const char *const *names = table->values->column_names;
    return table->columns[column].gaps == table->rows && !(names && *names[column]);
}

/* Row names, and empty columns in the margin. */
static bool is_margin(const lw_text_table *table, int64_t column) {
    return (column == 0 && table->has_index) || is_blank(table, column);
}

static bool counts_rows(const lw_text_table *table, int64_t column) {
    const double *values = (const double *)table->values->data + column;
    for (int64_t i = 1; i < table->rows; i++)
        if (values[i * table->values->columns] != values[0] + i) return false;
    return table->rows >= FEWEST_COUNTED && (values[0] == 0 || values[0] == 1);
}

/* Flags the columns that are read as something other than `self`. */
static lw_status mark_claimed(lw_reader *reader, const lw_read_item *self, bool ignoring,
                              bool *marks, lw_error *err) {
    const lw_array *values = self->source->table.values;
    for (const lw_read_item *other = reader->beside; other < reader->beside + reader->beside_count;
         other++)
        if (other != self && other->source == self->source && other->key)
            LW_TRY(lw_columns_mark_list(values, other->key, marks, err));
    for (int64_t i = 0; i < reader->id.count; i++)
        if (lw_columns_mark(values, reader->id.items[i], marks)) break;
    for (int64_t i = 0; ignoring && i < reader->ignore.count; i++)
        reader->ignore.used[i] |= lw_columns_mark(values, reader->ignore.items[i], marks) > 0;
    if (ignoring) reader->last_table = values;
    return LW_OK;
}

/* The columns that the item names, or else all; for features, less those that serve otherwise. */
static lw_status choose(lw_reader *reader, const lw_read_item *item, bool features,
                        column_list *chosen, lw_error *err) {
    LW_TRY(lw_reader_parse(reader, item->source, err));
    const lw_text_table *table = &item->source->table;
    int64_t total = table->values->columns;
    bool *named = LW_NEW(&reader->pool, bool, total), *claimed = LW_NEW(&reader->pool, bool, total);
    *chosen = (column_list){LW_NEW(&reader->pool, int64_t, total)};
    if (!named || !claimed || !chosen->columns) return lw_fail_memory(err);
    if (item->key) LW_TRY(lw_columns_mark_list(table->values, item->key, named, err));
    if (features || !item->key)
        LW_TRY(mark_claimed(reader, item, features || reader->layer_count == 0, claimed, err));
    for (int64_t j = 0; j < total; j++)
        if (!claimed[j] && (item->key ? named[j] : !is_margin(table, j)))
            chosen->columns[chosen->count++] = j;
    if (!item->key && table->has_index && !claimed[0] && !is_blank(table, 0))
        lw_note(&reader->notes, "%s: left out column 1, which has no heading, as the rows' index",
                table->values->file);
    /* Where the header is numbers too, a number could mean either. */
    const char *key = item->key;
    if (key && chosen->count == 1 && !key[strspn(key, "0123456789")] &&
        strtoll(key, NULL, 10) != chosen->columns[0] + 1)
        lw_note(&reader->notes,
                "%s: took '%s' for the name of column %" PRId64
                "; write #%s for the column in that place",
                table->values->file, key, chosen->columns[0] + 1, key);
    return LW_OK;
}

/* Sets the item's array, which is to be freed also on failure. */
static lw_status select_numbers(lw_read_item *item, column_list chosen, lw_error *err) {
    const lw_array *values = item->source->table.values;
    LW_TRY(lw_array_select(values, NULL, 0, chosen.count < values->columns ? chosen.columns : NULL,
                           chosen.count, &item->array, err));
    return lw_array_set_origin(item->array, values->file, item->key, err);
}

/* A number with a currency sign or the other decimal mark, as against a word, a date or a time. */
static bool looks_numeric(const char *text) {
    int64_t digits = 0;
    for (int64_t i = 0; text[i]; i++) {
        char c = text[i];
        if (isalpha((unsigned char)c) || (digits && strchr("-/:_", c))) return false;
        /* As in 31.12.2024; groups of thousands have three digits. */
        if (c == '.' && i >= 2 && (text[i - 2] == '.' || (i >= 3 && text[i - 3] == '.')))
            return false;
        digits += isdigit((unsigned char)c) != 0;
    }
    return digits > 0;
}

static bool is_words(const lw_text_table *table, int64_t index) {
    const lw_column_counts *column = &table->columns[index];
    return 2 * column->texts > table->rows - column->gaps && !looks_numeric(column->text);
}

static lw_status refuse_text(const lw_text_table *table, int64_t index, lw_error *err) {
    const lw_column_counts *column = &table->columns[index];
    bool marked = looks_numeric(column->text) &&
                  strchr(column->text, table->layout.body.decimal == ',' ? '.' : ',');
    return lw_fail_at(err, LW_ERR_DATA, table->values->file, column->text_line,
                      "'%s' in %s is not a number%s; correct it, or leave the column out with "
                      "--ignore",
                      column->text, lw_array_column_title(table->values, index).text,
                      !marked ? ""
                      : table->layout.body.decimal == ','
                          ? " with a decimal comma (see --decimal)"
                          : " with a decimal point (see --decimal)");
}

static void note_skipped(lw_notes *notes, const lw_text_table *table, int64_t index,
                         int64_t before) {
    const char *file = table->values->file;
    if (before < MOST_NAMED)
        lw_note(notes, "%s: skipped %s, which holds %s", file,
                lw_array_column_title(table->values, index).text,
                table->columns[index].texts ? "text" : "no values");
    if (before == MOST_NAMED) lw_note(notes, "%s: skipped more columns without numbers", file);
}

/* Leaves out columns of words or of nothing, with a note. A word among numbers is an error. */
static lw_status keep_numbers(lw_reader *reader, const lw_read_item *item, column_list *chosen,
                              lw_error *err) {
    const lw_text_table *table = &item->source->table;
    int64_t kept = 0;
    for (int64_t i = 0; i < chosen->count; i++) {
        int64_t j = chosen->columns[i];
        bool unused = !item->key && table->columns[j].gaps == table->rows;
        if (unused || is_words(table, j))
            note_skipped(&reader->notes, table, j, i - kept);
        else if (table->columns[j].texts > 0)
            return refuse_text(table, j, err);
        else
            chosen->columns[kept++] = j;
    }
    chosen->count = kept;
    return LW_OK;
}

lw_status lw_columns_add_layer(lw_reader *reader, lw_read_item item, lw_error *err) {
    column_list chosen;
    LW_TRY(choose(reader, &item, true, &chosen, err));
    LW_TRY(keep_numbers(reader, &item, &chosen, err));
    const lw_text_table *table = &item.source->table;
    if (chosen.count == 0)
        return lw_fail_in(err, LW_ERR_DATA, table->values->file,
                          "no column of numbers is left to be a feature; read as a text table, the "
                          "file has %s",
                          lw_columns_listing(table->values).text);
    if (chosen.count > 1 && !item.key && counts_rows(table, chosen.columns[0]))
        lw_note(&reader->notes,
                "%s: %s counts the rows, and is used as a feature; --ignore leaves it out",
                table->values->file, lw_array_column_title(table->values, chosen.columns[0]).text);
    lw_status status = select_numbers(&item, chosen, err);
    if (status == LW_OK) return lw_reader_add(reader, item.source, item.array, err);
    lw_array_free(item.array);
    return status;
}

lw_status lw_columns_take_one(lw_reader *reader, lw_read_item *item, lw_error *err) {
    column_list chosen;
    LW_TRY(choose(reader, item, false, &chosen, err));
    const lw_text_table *table = &item->source->table;
    if (!item->key && chosen.count == 2 && reader->layer_count &&
        counts_rows(table, chosen.columns[0])) {
        chosen = (column_list){chosen.columns + 1, 1};
        lw_note(&reader->notes, "%s: left out the column that counts the rows",
                table->values->file);
    }
    int64_t with_text = 0, words = 0, stray = -1;
    for (int64_t i = 0; i < chosen.count; i++) {
        int64_t j = chosen.columns[i];
        with_text += table->columns[j].texts > 0;
        words += is_words(table, j);
        if (stray < 0 && table->columns[j].texts > 0 && !is_words(table, j)) stray = j;
    }
    if (chosen.count && !with_text) return select_numbers(item, chosen, err);

    bool one_row = table->rows == 1;
    if (stray >= 0 && !words && chosen.count > 1 && !one_row) return refuse_text(table, stray, err);
    if (!item->key && chosen.count != 1 && !(one_row && chosen.count))
        return lw_fail_in(err, LW_ERR_DATA, table->values->file,
                          "name the column to read as FILE:COLUMN; the table has %s",
                          lw_columns_listing(table->values).text);
    LW_TRY(lw_text_table_strings(table, chosen.columns, chosen.count, &item->array, err));
    return lw_array_set_origin(item->array, table->values->file, item->key, err);
}

lw_status lw_columns_find_ids(lw_reader *reader, lw_input_file *source, lw_error *err) {
    const lw_array *values = source->table.values;
    bool *marks = LW_NEW(&reader->pool, bool, values->columns);
    if (!marks) return lw_fail_memory(err);
    for (int64_t i = 0; i < reader->id.count; i++) {
        int64_t count = lw_columns_mark(values, reader->id.items[i], marks), column = 0;
        if (count == 0) continue;
        if (count > 1)
            return lw_fail_in(err, LW_ERR_DATA, values->file, "--id '%.100s' means several columns",
                              reader->id.items[i]);
        while (!marks[column]) column++;
        return lw_text_table_strings(&source->table, &column, 1, &source->ids, err);
    }
    return LW_OK;
}
