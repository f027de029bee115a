/* Where a text table's header and body are. A header shows itself by words above numbers. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "data/names/index.h"
#include "io/table/layout.h"

enum {
    TELLING_RUN = 5
}; /* so many cells that count from 0 are pandas' names, even over integers */

enum { MOST_LEVELS = 4 };

typedef struct {
    lw_cursor start;
    const char *comment;
    int64_t width, filled, words, dashes; /* in all columns */
    int64_t numbers, texts;               /* in the columns of numbers */
    int64_t run;                          /* how many numbers, if they are 0, 1, 2, ...; else 0 */
    double first;                         /* NaN for no number */
    bool first_empty, first_only, named, fractions;
    bool points; /* a number is written with a decimal mark */
} row_summary;

typedef struct {
    row_summary rows[LW_SAMPLE_ROWS];
    int64_t count, columns, numeric_columns;
    int *lead; /* of numbers over texts, in each column */
    lw_record *record;
    lw_cursor after;
} row_sample;

/* Collects the rows, and drops columns at the right that are empty in all of them. */
static void collect_rows(lw_cursor start, row_sample *s) {
    lw_cursor cursor = start;
    int64_t widest = 1;
    while (lw_sample_wants(&start, &cursor, s->count) && lw_record_read(&cursor, s->record)) {
        s->rows[s->count++] = (row_summary){s->record->start, s->record->comment};
        widest = LW_MAX(widest, lw_record_width(s->record, 0));
    }
    s->after = cursor;
    s->columns = LW_MIN(s->columns, widest);
}

static int64_t reread(row_sample *s, int64_t index) {
    lw_cursor cursor = s->rows[index].start;
    return lw_record_read(&cursor, s->record) ? LW_MIN(s->record->count, s->columns) : 0;
}

static void find_numeric_columns(row_sample *s) {
    for (int64_t i = s->count / 2; i < s->count; i++) {
        for (int64_t j = 0, width = reread(s, i); j < width; j++) {
            double value;
            lw_value_kind kind = lw_field_guess(s->record->fields[j], &value);
            s->lead[j] += (kind == LW_VALUE_NUMBER) - (kind == LW_VALUE_TEXT);
        }
    }
    for (int64_t j = 0; j < s->columns; j++) s->numeric_columns += s->lead[j] > 0;
}

static bool is_named(lw_span field, const char *names) {
    for (size_t length; names && *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        if ((int64_t)length == field.length && strncasecmp(names, field.text, length) == 0)
            return true;
    }
    return false;
}

static void describe(row_sample *s, int64_t index, const char *names) {
    row_summary *r = &s->rows[index];
    int64_t width = reread(s, index), counted = 0;
    r->width = lw_record_width(s->record, s->columns);
    r->first = NAN;
    r->first_only = lw_record_width(s->record, 0) == 1;
    for (int64_t j = 0; j < width; j++) {
        lw_span field = s->record->fields[j];
        double value;
        lw_value_kind kind = lw_field_guess(field, &value);
        if (j == 0) r->first = value;
        if (j == 0) r->first_empty = field.length == 0;
        r->filled += field.length > 0;
        r->dashes += field.length == 1 && *field.text == '-';
        r->words += kind == LW_VALUE_TEXT;
        r->named |= kind == LW_VALUE_TEXT && is_named(field, names);
        r->texts += kind == LW_VALUE_TEXT && s->lead[j] > 0;
        if (kind != LW_VALUE_NUMBER) continue;
        r->numbers += s->lead[j] > 0;
        r->fractions |= value != floor(value);
        r->points |= memchr(field.text, '.', field.length) || memchr(field.text, ',', field.length);
        r->run += value == counted++ && !memchr(field.text, '.', field.length);
    }
    if (r->run != counted) r->run = 0;
}

static bool is_plain_data(const row_sample *s, const row_summary *r) {
    if (r->width != s->columns) return false;
    if (s->numeric_columns == 0) return 2 * r->filled > s->columns;
    return r->texts == 0 && 2 * r->numbers > s->numeric_columns;
}

/* pandas heads columns without names 0, 1, 2, ..., and its index with nothing. */
static bool is_numbering(const row_sample *s, int64_t index) {
    const row_summary *r = &s->rows[index];
    if (index + 1 >= s->count || r->width != s->columns) return false;
    bool counts_rows = r[1].first == 0 || r[1].first == 1, fractions = false;
    for (int64_t i = index + 1; i < s->count; i++) {
        counts_rows &= i == index + 1 || s->rows[i].first == s->rows[i - 1].first + 1;
        fractions |= s->rows[i].fractions;
        if (s->rows[i].run == r->run && r->run > 0 && !r->first_empty) return false;
    }
    if (r->first_empty && r->filled == s->columns - 1 &&
        ((counts_rows && index + 2 < s->count) || r->run == r->filled))
        return true;
    return r->run >= s->numeric_columns - r->texts - r->first_empty &&
           (r->run >= TELLING_RUN || (r->run >= 2 && fractions));
}

/* R leaves out the heading of its row names. A title fills one cell. */
static bool may_head(const row_sample *s, const row_summary *r) {
    if (r->width == s->columns - 1 && s->columns > 1) return r->filled == r->width;
    return r->width == s->columns && (s->columns == 1 || !r->first_only);
}

/* The best header down to the first row of plain data, or -1. */
static int64_t choose_header(const row_sample *s, int64_t plain, lw_header_choice choice) {
    int64_t best = -1, best_merit = 0;
    for (int64_t i = 0; choice != LW_HEADER_NO && i <= plain && i < s->count; i++) {
        const row_summary *r = &s->rows[i];
        if (!may_head(s, r)) continue;
        bool full = r->width == s->columns;
        int64_t merit = 0;
        if (r->named)
            merit = 5;
        else if (i < plain && r->words > 0 && r->texts >= r->numbers && (r->texts > 0 || !full))
            merit = 2 * r->filled > s->columns ? 4 : 3;
        else if (is_numbering(s, i))
            merit = best_merit ? 0 : 2;
        else if (full && (r->texts > 0 || choice == LW_HEADER_YES))
            merit = best_merit ? 0 : 1;
        if (merit == 0 || merit < best_merit) continue;
        best = i;
        best_merit = merit;
    }
    return best;
}

/* A title, or a row of units. With a number in it, a row under the header is data, right or wrong.
 */
static bool is_remark(const row_sample *s, const row_summary *r, bool under_header) {
    if (r->words == 0) return under_header && r->dashes > 0 && r->dashes == r->filled;
    if (under_header) return r->numbers == 0 && r->texts > 0;
    return r->width != s->columns || (r->numbers == 0 && (r->texts > 0 || r->first_only));
}

/* numpy.savetxt writes the header as a comment. */
static void take_comment_as_header(row_sample *s, const char *comment, lw_table_layout *layout) {
    lw_cursor start = layout->body;
    start.at = comment;
    start.end = layout->body.at;
    lw_cursor cursor = start;
    if (lw_record_read(&cursor, s->record) && s->record->count == s->columns)
        layout->header = start;
}

/* Whether two columns have the same cells in all the rows from `first` to `last`. Cells of the
 * upper rows reach over the empty ones to their right, as merged cells do. */
static bool has_repeats(row_sample *s, int64_t first, int64_t last) {
    LW_LOCAL_POOL(pool);
    const char **names = LW_NEW(&pool, const char *, s->columns);
    for (int64_t i = first; names && i <= last; i++) {
        lw_span cell = {""};
        for (int64_t j = 0, width = reread(s, i); j < width; j++) {
            if (s->record->fields[j].length || (i == last && i > first))
                cell = s->record->fields[j];
            if (s->record->fields[j].length || i < last || i > first)
                names[j] = lw_pool_format(&pool, "%s/%.*s", names[j] ? names[j] : "",
                                          (int)cell.length, cell.text);
        }
    }
    lw_name_index index = {0};
    int64_t named = 0;
    for (int64_t j = 0; names && j < s->columns; j++) {
        named += names[j] != NULL;
        lw_name_index_add(&index, lw_span_of(names[j]), j);
    }
    s->record->failed |= pool.failed || index.failed;
    free(index.slots);
    return index.count < named;
}

/* Numbers head columns, as units 0, 1, 2 of "left" and of "right", where the index has no value in
 * their row, or they are whole above rows that are not. */
static bool heads_with_numbers(const row_sample *s, int64_t index) {
    const row_summary *r = &s->rows[index];
    bool indexed = true, points = true;
    for (int64_t i = index + 1; i < s->count; i++) {
        if (s->rows[i].first_only) continue;
        indexed &= !isnan(s->rows[i].first) || (r->first_empty && !s->rows[i].first_empty);
        points &= s->rows[i].points;
    }
    return r->width == s->columns && r->filled > 1 && index + 2 < s->count &&
           ((indexed && isnan(r->first)) || (points && !r->points));
}

static bool is_row_of_words(const row_sample *s, int64_t index) {
    const row_summary *r = &s->rows[index];
    return r->width == s->columns && !r->first_only && r->texts > 0 && r->texts >= r->numbers;
}

static bool follows_directly(const row_sample *s, int64_t index) {
    return s->rows[index].start.line == s->rows[index - 1].start.line + 1;
}

/* Of several rows of headings, `*last` is the lowest. Returns the first of those that make the
 * names: the upper ones tell apart columns that share a lower heading, and a row of units under
 * distinct headings is none. */
static int64_t find_levels(row_sample *s, int64_t *last) {
    int64_t first = *last;
    if (first > 0 && !s->rows[first].named && is_row_of_words(s, first - 1) &&
        follows_directly(s, first) && s->rows[first - 1].filled >= s->columns - 1 &&
        s->rows[first - 1].filled >= s->rows[first].filled && s->rows[first - 1].numbers == 0 &&
        !has_repeats(s, first - 1, first - 1))
        return *last = first - 1;
    while (*last - first < MOST_LEVELS && has_repeats(s, first, *last)) {
        if (first > 0 && is_row_of_words(s, first - 1) && follows_directly(s, first))
            first--;
        else if (*last + 2 < s->count &&
                 (heads_with_numbers(s, *last + 1) || is_row_of_words(s, *last + 1)))
            ++*last;
        else
            break;
    }
    return first;
}

static void choose_layout(row_sample *s, lw_header_choice choice, lw_table_layout *layout) {
    int64_t plain = 0;
    while (plain < s->count && !is_plain_data(s, &s->rows[plain])) plain++;
    if (plain == s->count) plain = LW_MIN(1, s->count - 1);
    int64_t last = choose_header(s, plain, choice), header = last;
    if (last >= 0 && s->columns > 1) header = find_levels(s, &last);
    int64_t body = last + 1;
    const row_summary *index_name =
        last >= 0 && body + 1 < s->count && s->columns > 2 && s->rows[body].first_only &&
                s->rows[body].width == s->columns && s->rows[body].words && last > header
            ? &s->rows[body++]
            : NULL;
    while (body < plain && is_remark(s, &s->rows[body], header >= 0)) body++;
    *layout = (lw_table_layout){.body = body < s->count ? s->rows[body].start : s->after,
                                .columns = s->columns,
                                .levels = (int)(last - header + 1),
                                .skipped = body - (header >= 0 ? last - header + 1 : 0)};
    if (index_name) {
        layout->index_name = index_name->start;
        layout->skipped--;
    }
    if (header >= 0) {
        const row_summary *r = &s->rows[header];
        layout->header = r->start;
        layout->doubtful_header =
            choice == LW_HEADER_GUESS && !r->named && !r->first_empty && r->numbers > r->texts;
    } else if (choice == LW_HEADER_GUESS && s->rows[body].comment) {
        take_comment_as_header(s, s->rows[body].comment, layout);
    }
    layout->only_words = choice == LW_HEADER_GUESS && !layout->header.at && !s->numeric_columns;
}

lw_status lw_find_header(lw_cursor start, int64_t columns, const lw_table_hints *hints,
                         lw_record *record, lw_table_layout *layout, lw_error *err) {
    row_sample s = {.columns = columns, .record = record};
    collect_rows(start, &s);
    if (s.count == 0) return lw_fail(err, LW_ERR_FORMAT, "the file has no rows; it is empty");
    if (!(s.lead = calloc(s.columns, sizeof *s.lead))) return lw_fail_memory(err);
    find_numeric_columns(&s);
    for (int64_t i = 0; i < s.count; i++) describe(&s, i, hints->names);
    choose_layout(&s, hints->header, layout);
    free(s.lead);
    return LW_OK;
}
