/* The separator and the decimal mark of a text table. */

#include "base/error.h"
#include "base/memory.h"
#include "io/table/layout.h"

typedef struct {
    int64_t columns;       /* 1 where the rows do not agree on more */
    double numbers, texts; /* in a row, on average; one with other columns counts for none */
    bool lone_first;       /* the first row is one field */
} separator_fit;

lw_value_kind lw_field_guess(lw_span field, double *value) {
    lw_value_kind kind = lw_field_value(field, '.', value);
    return kind == LW_VALUE_TEXT ? lw_field_value(field, ',', value) : kind;
}

/* Titles are at the top, so the second half of the sample has the say. */
static separator_fit commonest(const separator_fit *rows, int64_t count) {
    int64_t first = count / 2, most = 0;
    separator_fit best = {1};
    for (int64_t i = first; i < count; i++) {
        int64_t alike = 0;
        separator_fit sum = {rows[i].columns};
        for (int64_t j = first; j < count; j++) {
            if (rows[j].columns != sum.columns) continue;
            alike++;
            sum.numbers += rows[j].numbers;
            sum.texts += rows[j].texts;
        }
        if (alike < most || (alike == most && rows[i].columns <= best.columns)) continue;
        most = alike;
        best = (separator_fit){sum.columns, sum.numbers / (count - first),
                               sum.texts / (count - first), rows[0].columns == 1};
    }
    return 2 * most >= count - first || best.numbers > 0 ? best : (separator_fit){1};
}

static separator_fit try_separator(lw_cursor start, lw_record *record) {
    lw_cursor cursor = start;
    separator_fit rows[LW_SAMPLE_ROWS];
    int64_t count = 0;
    while (lw_sample_wants(&start, &cursor, count) && lw_record_read(&cursor, record) &&
           !record->unclosed) {
        double value;
        rows[count] = (separator_fit){record->count};
        for (int64_t j = 0; j < record->count; j++) {
            lw_value_kind kind = lw_field_guess(record->fields[j], &value);
            rows[count].numbers += kind == LW_VALUE_NUMBER;
            rows[count].texts += kind == LW_VALUE_TEXT;
        }
        count++;
    }
    return commonest(rows, count);
}

/* Under the wrong separator a quote seems never to close, and the whole text would be one field. */
static lw_cursor first_part(lw_cursor cursor, lw_record *record) {
    const char *at = cursor.at;
    for (int lines = 0; at && (lines < 4 * LW_SAMPLE_FEWEST || at - cursor.at < LW_SAMPLE_BYTES);
         lines++)
        if ((at = memchr(at, cursor.newline, cursor.end - at))) at++;
    lw_cursor part = cursor, rest;
    if (at) part.end = at;
    part.separator = ',';
    rest = part;
    int rows = 0;
    while (rows < 2 && lw_record_read(&rest, record)) rows++;
    return rows < 2 ? cursor : part; /* so far there were only comments */
}

/* A weak separator also comes inside names, as in "big cat" and "grade 2". Finding a number in a
 * name is no gain, so it must leave less text than the others. */
static bool is_better(separator_fit found, separator_fit best, bool weak, bool named_csv) {
    if (found.columns < 2) return false;
    if (!weak && found.numbers > best.numbers) return true;
    if (found.numbers == 0 || found.numbers < best.numbers) return false;
    /* A comma finds as many numbers in "a;b;2,5", and less text; only a header can speak for it. */
    if (best.columns > 1)
        return found.texts < best.texts && (weak || (best.lone_first && !found.lone_first));
    return found.texts == 0 || found.numbers > 1 || !(named_csv || found.lone_first);
}

int64_t lw_find_separator(lw_cursor *cursor, const lw_table_hints *hints, lw_record *record) {
    lw_cursor part = first_part(*cursor, record);
    separator_fit best = {1, -1};
    cursor->separator = hints->separator ? hints->separator : LW_ONE_COLUMN;
    for (const char *candidate = "\t;,| "; *candidate; candidate++) {
        part.separator = *candidate;
        if (hints->separator ? *candidate != hints->separator : *candidate == hints->decimal)
            continue;
        if (*candidate != ' ' && !memchr(part.at, *candidate, part.end - part.at)) continue;
        separator_fit found = try_separator(part, record);
        bool weak = (*candidate == ' ' || *candidate == '|') && !hints->separator;
        if (!is_better(found, best, weak, hints->named_csv)) continue;
        best = found;
        cursor->separator = *candidate;
    }
    return best.columns;
}

typedef struct {
    int64_t point, comma;  /* cells that are numbers by that mark alone */
    int64_t doubtful_line; /* of the first such as 1,234 */
    char doubtful[16];
} decimal_evidence;

static void weigh(const lw_record *record, decimal_evidence *seen) {
    for (const lw_span *field = record->fields; field < record->fields + record->count; field++) {
        double by_point, by_comma;
        bool point = lw_field_value(*field, '.', &by_point) == LW_VALUE_NUMBER,
             comma = lw_field_value(*field, ',', &by_comma) == LW_VALUE_NUMBER;
        seen->point += point && !comma;
        seen->comma += comma && !point;
        if (point && comma && !seen->doubtful_line && memchr(field->text, ',', field->length)) {
            seen->doubtful_line = record->start.line;
            memcpy(seen->doubtful, field->text, LW_MIN(field->length, 15));
        }
    }
}

lw_status lw_find_decimal(lw_cursor *body, const lw_table_hints *hints, lw_record *record,
                          lw_error *err) {
    lw_cursor cursor = *body;
    body->decimal = hints->decimal ? hints->decimal : '.';
    if (hints->decimal ||
        !memchr(body->at, body->separator == ',' ? '"' : ',', body->end - body->at))
        return LW_OK;
    decimal_evidence seen = {0};
    /* A long run of whole numbers says nothing, so this may look beyond the sample. */
    for (int64_t rows = 0;
         lw_sample_wants(body, &cursor, rows) ||
         (seen.point + seen.comma == 0 && (body->separator != ',' || seen.doubtful_line));
         rows++) {
        if (!lw_record_read(&cursor, record) || record->unclosed) break;
        weigh(record, &seen);
    }
    bool undecided = seen.point + seen.comma == 0 && seen.doubtful_line;
    if (seen.comma > seen.point || (undecided && body->separator == ';')) body->decimal = ',';
    if (!undecided || body->separator == ';') return LW_OK;
    return lw_fail_at(err, LW_ERR_DATA, NULL, seen.doubtful_line,
                      "the comma in '%s' may mark decimals or thousands; say which with "
                      "--decimal comma or --decimal point",
                      seen.doubtful);
}
