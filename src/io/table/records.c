/* A line without quotes is split where it lies; the others are copied without them (RFC 4180). */
#include "io/table/records.h"

#include <stdlib.h>

#include "base/memory.h"

static int is_blank(unsigned char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == 0x1a; /* the last ends files from DOS */
}

static inline lw_span trimmed(const char *start, const char *end) {
    if (start < end && (signed char)*start > ' ' && (signed char)end[-1] > ' ')
        return (lw_span){start, end - start};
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
    while (stop < end && (unsigned char)*stop > '"' && *stop != separator) stop++;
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

static const char *past_blanks(const char *at, const char *end, char separator) {
    while (at < end && *at != separator && is_blank(*at)) at++;
    return at;
}

/* Copies the field that opens at `at`, and returns its end, which may be on a later `line`. A quote
 * that neither is doubled nor ends the field is text. */
static const char *unquote(lw_cursor *cursor, lw_span *line, const char *at, lw_record *record) {
    for (at++;;) {
        const char *end = line->text + line->length, *quote = memchr(at, '"', end - at);
        lw_text_append(&record->unquoted, at, (quote ? quote : end) - at);
        if (quote) {
            const char *after = past_blanks(quote + 1, end, cursor->separator);
            if (after == end || *after == cursor->separator) return after;
            lw_text_append(&record->unquoted, quote, 1);
            at = quote + (quote[1] == '"' ? 2 : 1);
        } else if (cursor->at < cursor->end) {
            lw_text_append(&record->unquoted, "\n", 1);
            *line = next_line(cursor);
            at = line->text;
        } else {
            record->unclosed = true;
            return end;
        }
    }
}

static void split_quoted(lw_cursor *cursor, lw_record *record) {
    char separator = cursor->separator;
    lw_span line = next_line(cursor);
    record->unquoted.length = 0;
    for (const char *next = line.text; !record->failed; next++) {
        const char *end = line.text + line.length, *start = past_blanks(next, end, separator);
        int64_t before = record->unquoted.length;
        if (start < end && *start == '"') {
            next = unquote(cursor, &line, start, record);
        } else {
            if (!(next = memchr(start, separator, end - start))) next = end;
            lw_text_append(&record->unquoted, start, next - start);
        }
        record->failed |= record->unquoted.failed;
        /* The copy may still move, so a field is only a length for now. */
        if (!record->unclosed && (separator != ' ' || next > start))
            add_field(record, (lw_span){NULL, record->unquoted.length - before});
        if (next == line.text + line.length) break;
    }
    const char *at = record->unquoted.data;
    for (int64_t i = 0; !record->failed && i < record->count; i++) {
        const char *end = at + record->fields[i].length;
        record->fields[i] = trimmed(at, end);
        at = end;
    }
}

/* "#1" and "#N/A" are cells, and so is the heading "#". */
static bool is_comment(lw_span line, char separator) {
    if (line.length >= 3 && memcmp(line.text, "```", 3) == 0) return true; /* Markdown's fence */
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
