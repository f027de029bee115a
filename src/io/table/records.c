/* A line without quotes is split where it lies; libcsv takes the others (RFC 4180). */
#include "io/table/records.h"

#include <csv.h>
#include <stdlib.h>

#include "base/memory.h"

static int is_blank(unsigned char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == 0x1a; /* the last ends files from DOS */
}

static lw_span trimmed(const char *start, const char *end) {
    while (start < end && is_blank(*start)) start++;
    while (start < end && is_blank(end[-1])) end--;
    while (end - start >= 2 && memcmp(start, "\u00a0", 2) == 0) start += 2;
    while (end - start >= 2 && memcmp(end - 2, "\u00a0", 2) == 0) end -= 2;
    return (lw_span){start, end - start};
}

static void add_field(lw_record *record, lw_span field) {
    if (record->count < LW_COLUMN_LIMIT &&
        lw_reserve(&record->fields, &record->capacity, record->count + 1, sizeof field))
        record->fields[record->count++] = field;
    else
        record->failed = true;
}

static void split_plain(const char *at, const char *end, char separator, lw_record *record) {
    while (!record->failed) {
        const char *stop = at;
        if (separator == ' ') {
            while (at < end && is_blank(*at)) at++;
            if (at == end) return;
            for (stop = at; stop < end && !is_blank(*stop);) stop++;
        } else if (!(stop = memchr(at, separator, end - at))) {
            stop = end;
        }
        add_field(record, trimmed(at, stop));
        if (stop == end) return;
        at = stop + 1;
    }
}

static bool stops_field(const lw_cursor *cursor, char c) {
    return c == '"' || c == '\n' || c == cursor->newline;
}

const char *lw_field_cut(const lw_cursor *cursor, const char *at, lw_span *field) {
    const char *end = cursor->end;
    char separator = cursor->separator;
    while (at < end && *at == ' ') at++;
    const char *stop = at;
    if (at < end && *at == '"') {
        for (stop++; stop < end && !stops_field(cursor, *stop);) stop++;
        *field = trimmed(at + 1, stop);
        return stop < end && *stop == '"' ? stop + 1 : NULL;
    }
    while (stop < end && !stops_field(cursor, *stop) &&
           (separator == ' ' ? !is_blank(*stop) : *stop != separator))
        stop++;
    *field = trimmed(at, stop);
    return (stop < end && *stop == '"') || (separator == ' ' && stop == at) ? NULL : stop;
}

/* Takes the next line off the text. */
static lw_span next_line(lw_cursor *cursor) {
    const char *start = cursor->at, *stop = memchr(start, cursor->newline, cursor->end - start);
    cursor->at = stop ? stop + 1 : cursor->end;
    cursor->line++;
    return (lw_span){start, (stop ? stop : cursor->end) - start};
}

typedef struct {
    lw_record *record;
    bool ended;
} quoting;

/* The buffer may still move, so a field is only a length for now. */
static void take_field(void *text, size_t length, void *context) {
    lw_record *record = ((quoting *)context)->record;
    if (!text && record->start.separator == ' ') return;
    lw_text_append(&record->unquoted, text, text ? (int64_t)length : 0);
    add_field(record, (lw_span){NULL, text ? (int64_t)length : 0});
}

static void take_end(int terminator, void *context) {
    (void)terminator;
    ((quoting *)context)->ended = true;
}

static int is_line_feed(unsigned char c) {
    return c == '\n';
}

static void split_quoted(lw_cursor *cursor, lw_record *record) {
    struct csv_parser parser;
    quoting state = {record};
    csv_init(&parser, CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, cursor->separator == LW_ONE_COLUMN ? '\0' : cursor->separator);
    csv_set_space_func(&parser, is_blank);
    csv_set_term_func(&parser, is_line_feed);
    record->unquoted.length = 0;
    while (!state.ended && !record->failed && cursor->at < cursor->end) {
        lw_span line = next_line(cursor);
        /* libcsv grows its buffer by a fixed step, which would be quadratic in a long field. */
        csv_set_blk_size(&parser, LW_MAX(csv_get_buffer_size(&parser), (size_t)line.length + 64));
        csv_parse(&parser, line.text, line.length, take_field, take_end, &state);
        csv_parse(&parser, "\n", 1, take_field, take_end, &state);
        record->failed |= csv_error(&parser) != CSV_SUCCESS || record->unquoted.failed;
    }
    csv_free(&parser);
    record->unclosed = !state.ended;
    const char *at = record->unquoted.data;
    for (int64_t i = 0; !record->failed && i < record->count; i++) {
        const char *end = at + record->fields[i].length;
        record->fields[i] = trimmed(at, end);
        at = end;
    }
}

/* "#1" and "#N/A" are cells, and so is the heading "#". */
static bool is_comment(lw_span line, char separator) {
    if (line.length == 0 || (*line.text != '#' && *line.text != '%')) return false;
    if (line.length == 1 || line.text[1] == line.text[0] || line.text[1] == ' ') return true;
    return is_blank(line.text[1]) && line.text[1] != separator;
}

bool lw_record_read(lw_cursor *cursor, lw_record *record) {
    record->comment = NULL;
    record->unclosed = false;
    while (cursor->at < cursor->end && !record->failed) {
        record->start = *cursor;
        record->count = 0;
        lw_span line = next_line(cursor);
        if (is_comment(line, cursor->separator)) {
            record->comment = line.text + 1;
        } else if (memchr(line.text, '"', line.length)) {
            *cursor = record->start;
            split_quoted(cursor, record);
            /* pandas writes "" for a missing value in a table of one column. */
            if (record->failed || record->unclosed || record->count == 1) return !record->failed;
        } else {
            split_plain(line.text, line.text + line.length, cursor->separator, record);
        }
        if (!record->failed && lw_record_width(record, 0) > 0) return true;
    }
    return false;
}

void lw_record_free(lw_record *record) {
    free(record->fields);
    free(record->unquoted.data);
    *record = (lw_record){0};
}

int64_t lw_record_width(const lw_record *record, int64_t least) {
    int64_t width = record->count;
    while (width > least && record->fields[width - 1].length == 0) width--;
    return width;
}
