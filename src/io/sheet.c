#include "io/sheet.h"

#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "io/bytes.h"
#include "io/csv_field.h"
#include "io/strings.h"

enum { QUOTED_TEXT = 40, CHECKED_FROM = 16 << 20 };

/* Excel's "Unicode text" and PowerShell's output are UTF-16, with a mark that says so. */
static lw_status from_utf16(const lw_array *bytes, lw_array **text, lw_error *err) {
    void *data;
    LW_TRY(lw_array_create(LW_UINT8, 1, (int64_t[]){bytes->rows / 2 * 3}, text, &data, err));
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return lw_fail_system(err, NULL, "convert from UTF-16");
    char *in = (char *)bytes->data, *out = data;
    size_t left = bytes->rows, room = (*text)->rows;
    iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    (*text)->rows -= (int64_t)room;
    return left ? lw_fail(err, LW_ERR_FORMAT, "the UTF-16 text is damaged; save it as UTF-8")
                : LW_OK;
}

static lw_cursor start_of(const lw_array *bytes) {
    const char *at = bytes->data, *end = at + bytes->rows;
    if (lw_bytes_start_with(bytes, "\xef\xbb\xbf", 3)) at += 3;
    /* Excel for the Mac ended lines with a return alone. */
    const char *feed = memchr(at, '\n', end - at);
    const char *first_return = memchr(at, '\r', (feed ? feed : end) - at);
    bool returns = first_return && (!feed || (feed == end - 1 && feed - first_return > 2));
    return (lw_cursor){at, end - (returns && feed), 1, .newline = returns ? '\r' : '\n'};
}

/* Nearly every row is plain numbers, which need no splitting first. False for any other. */
static bool read_plain_row(lw_cursor *cursor, int64_t columns, double *values) {
    const char *at = cursor->at, *end = cursor->end;
    char separator = cursor->separator, decimal = cursor->decimal;
    for (int64_t j = 0; j < columns; j++) {
        if (j > 0 && (at == end || *at++ != separator)) return false;
        while (at < end && *at == ' ') at++;
        if (!(at = lw_number_scan(at, end, decimal, &values[j]))) return false;
    }
    while (at < end && *at != cursor->newline && (*at == '\r' || *at == ' ' || *at == separator))
        at++;
    if (at < end && *at++ != cursor->newline) return false;
    cursor->at = at;
    cursor->line++;
    return true;
}

static lw_status check_record(const lw_record *record, int64_t columns, lw_error *err) {
    int64_t width = lw_record_width(record, columns), line = record->start.line;
    char separator = record->start.separator;
    if (record->unclosed)
        return lw_fail_at(err, LW_ERR_FORMAT, NULL, line, "a quote opens here and never closes");
    if (width == columns) return LW_OK;
    return lw_fail_at(err, LW_ERR_FORMAT, NULL, line,
                      "expected %" PRId64 " columns, found %" PRId64
                      "; complete or remove the row, or give --separator if it is not %s",
                      columns, width,
                      separator == ','    ? "a comma"
                      : separator == ';'  ? "a semicolon"
                      : separator == '\t' ? "a tab"
                      : separator == '|'  ? "a bar"
                                          : "a space");
}

/* Returns whether every cell is a number. */
static bool store_record(lw_sheet *sheet, const lw_record *record, double *values) {
    bool numbers = true;
    for (int64_t j = 0; j < sheet->layout.columns; j++) {
        lw_field field = record->fields[j];
        lw_column *column = &sheet->columns[j];
        lw_cell_kind kind = lw_field_value(field, sheet->layout.body.decimal, &values[j]);
        if (kind == LW_CELL_NUMBER) continue;
        numbers = false;
        column->gaps += kind == LW_CELL_MISSING;
        if (kind != LW_CELL_TEXT || column->texts++ > 0) continue;
        const char *copy = lw_pool_format(&sheet->pool, "%.*s",
                                          (int)LW_MIN(field.length, QUOTED_TEXT), field.text);
        column->text_line = record->start.line;
        column->text = (lw_field){copy, copy ? (int64_t)strlen(copy) : 0};
    }
    return numbers;
}

typedef struct {
    double *values;
    int64_t *lines;
    int64_t rows, value_capacity, line_capacity;
} body;

static void free_body(void *context) {
    free(((body *)context)->values);
    free(((body *)context)->lines);
}

static lw_status make_room(body *read, int64_t columns, lw_error *err) {
    int64_t needed = (read->rows + 1) * columns;
    if (needed > read->value_capacity && needed >= CHECKED_FROM)
        LW_TRY(lw_memory_check(4.0 * needed, "reading more of the table",
                               "save it with numpy.save, which is not copied", err));
    return lw_reserve(&read->values, &read->value_capacity, needed, sizeof(double)) &&
                   lw_reserve(&read->lines, &read->line_capacity, read->rows + 1, sizeof(int64_t))
               ? LW_OK
               : lw_fail_memory(err);
}

static lw_status read_rows(lw_sheet *sheet, lw_record *record, body *read, lw_error *err) {
    lw_cursor cursor = sheet->layout.body;
    int64_t columns = sheet->layout.columns;
    for (bool plain = true; cursor.at < cursor.end; read->rows++) {
        LW_TRY(make_room(read, columns, err));
        double *values = read->values + read->rows * columns;
        read->lines[read->rows] = cursor.line;
        if (plain && read_plain_row(&cursor, columns, values)) continue;
        if (!lw_record_read(&cursor, record)) break;
        LW_TRY(check_record(record, columns, err));
        read->lines[read->rows] = record->start.line;
        plain = store_record(sheet, record, values);
    }
    if (record->failed) return lw_record_fail(record, err);
    if (sheet->pool.failed) return lw_fail_memory(err);
    return read->rows ? LW_OK : lw_fail(err, LW_ERR_DATA, "the table has a header, but no rows");
}

static lw_status read_body(lw_sheet *sheet, lw_record *record, lw_error *err) {
    body read = {0}, *kept = NULL;
    lw_status status = read_rows(sheet, record, &read, err);
    if (status == LW_OK)
        status = lw_array_describe(LW_FLOAT64, 2, (int64_t[]){read.rows, sheet->layout.columns},
                                   &sheet->values, err);
    if (status == LW_OK) kept = LW_NEW(&sheet->values->pool, body, 1);
    if (!kept) {
        free_body(&read);
        return status == LW_OK ? lw_fail_memory(err) : status;
    }
    *kept = read;
    sheet->values->data = read.values;
    sheet->values->lines = read.lines;
    sheet->values->context = kept;
    sheet->values->release = free_body;
    return LW_OK;
}

static lw_status read_names(lw_sheet *sheet, lw_record *record, lw_error *err) {
    lw_cursor cursor = sheet->layout.header;
    if (!cursor.at || !lw_record_read(&cursor, record)) return LW_OK;
    int64_t columns = sheet->layout.columns, unnamed = record->count < columns, size = columns;
    for (int64_t j = unnamed; j < columns; j++) size += record->fields[j - unnamed].length;
    const char **names = LW_NEW(&sheet->values->pool, const char *, columns);
    char *next = LW_NEW(&sheet->values->pool, char, size);
    if (!names || !next) return lw_fail_memory(err);
    for (int64_t j = 0; j < columns; j++) {
        lw_field field = j < unnamed ? (lw_field){""} : record->fields[j - unnamed];
        memcpy(next, field.text, field.length);
        names[j] = next + (lw_csv_is_guarded(next) || (j == 0 && *next == '#' && next[1]));
        next += field.length + 1;
    }
    sheet->values->column_names = names;
    sheet->has_index = columns > 1 && (!*names[0] || strcmp(names[0], "Unnamed: 0") == 0);
    return LW_OK;
}

/* One heading over 1,5 and 2,25 is a column of decimals at least as likely as two of integers. */
static lw_status refuse_split_decimals(const lw_sheet *sheet, const lw_table_hints *hints,
                                       const lw_record *header, lw_error *err) {
    const lw_layout *layout = &sheet->layout;
    if (hints->separator || hints->decimal || layout->body.separator != ',' ||
        layout->columns != 2 || !layout->header.at || header->count != 1)
        return LW_OK;
    const double *values = sheet->values->data;
    for (int64_t i = 0; i < 2 * sheet->values->rows; i++)
        if (values[i] != floor(values[i])) return LW_OK;
    return lw_fail_at(err, LW_ERR_DATA, NULL, layout->body.line,
                      "the comma may mark decimals or part two columns; say which with "
                      "--decimal comma or --separator comma");
}

static lw_status read_sheet(const lw_array *bytes, const lw_table_hints *hints, lw_record *record,
                            lw_sheet *sheet, lw_error *err) {
    if (lw_bytes_are_utf16(bytes))
        LW_TRY(from_utf16(bytes, &sheet->bytes, err));
    else
        sheet->bytes = lw_array_hold(bytes);
    lw_cursor start = start_of(sheet->bytes);
    int64_t columns;
    LW_TRY(lw_find_separator(&start, hints, &columns, err));
    LW_TRY(lw_find_header(start, columns, hints, &sheet->layout, err));
    LW_TRY(lw_find_decimal(&sheet->layout, hints, err));
    sheet->columns = LW_NEW(&sheet->pool, lw_column, sheet->layout.columns);
    if (!sheet->columns) return lw_fail_memory(err);
    LW_TRY(read_body(sheet, record, err));
    LW_TRY(read_names(sheet, record, err));
    LW_TRY(refuse_split_decimals(sheet, hints, record, err));
    return lw_array_set_origin(sheet->values, bytes->file, NULL, err);
}

lw_status lw_sheet_read(const lw_array *bytes, const lw_table_hints *hints, lw_sheet *sheet,
                        lw_error *err) {
    *sheet = (lw_sheet){0};
    lw_record record = {0};
    lw_status status = read_sheet(bytes, hints, &record, sheet, err);
    lw_record_free(&record);
    if (status != LW_OK && err) lw_error_set(err, status, bytes->file, err->line, "%s", err->cause);
    return status;
}

void lw_sheet_free(lw_sheet *sheet) {
    lw_array_free(sheet->values);
    lw_array_free(sheet->bytes);
    lw_pool_free(&sheet->pool);
    *sheet = (lw_sheet){0};
}

static void add_cell(lw_strings *strings, lw_field field) {
    lw_text *all = &strings->all;
    int64_t start = all->length;
    lw_strings_add(strings, lw_field_is_missing(field) ? NULL : field.text, field.length);
    if (!all->failed && lw_csv_is_guarded(all->data + start))
        memmove(all->data + start, all->data + start + 1, all->length-- - start);
}

/* Lets messages about the text name its place in the table. Frees the array on failure. */
static lw_status relate(const lw_array *table, const int64_t *columns, lw_array **array,
                        lw_error *err) {
    lw_array *text = *array;
    const char **names = LW_NEW(&text->pool, const char *, text->columns);
    int64_t *place = LW_NEW(&text->pool, int64_t, 1);
    if (!names || !place) {
        lw_array_free(text);
        *array = NULL;
        return lw_fail_memory(err);
    }
    for (int64_t j = 0; table->column_names && j < text->columns; j++)
        names[j] = table->column_names[columns[j]];
    text->column_names = names;
    text->lines = table->lines;
    text->file = table->file;
    text->parent = lw_array_hold(table);
    if (text->columns > 1) return LW_OK;
    /* One column can keep its number: it poses as a selection from a table of its copies. */
    *place = columns[0];
    text->column_map = place;
    text->column_names = table->column_names;
    text->shape[1] = table->columns;
    text->strides[1] = 0;
    return LW_OK;
}

lw_status lw_sheet_text(const lw_sheet *sheet, const int64_t *columns, int64_t count,
                        lw_array **array, lw_error *err) {
    lw_cursor cursor = sheet->layout.body;
    lw_record record = {0};
    lw_strings strings = {0};
    for (int64_t i = 0; i < sheet->values->rows && !strings.all.failed; i++) {
        bool whole = lw_record_read(&cursor, &record) && record.count >= sheet->layout.columns;
        for (int64_t j = 0; whole && j < count; j++) add_cell(&strings, record.fields[columns[j]]);
        strings.all.failed |= !whole;
    }
    lw_record_free(&record);
    LW_TRY(lw_strings_finish(&strings, 2, (int64_t[]){sheet->values->rows, count}, array, err));
    return relate(sheet->values, columns, array, err);
}
