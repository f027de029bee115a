/* Splitting text into records and fields. Empty rows and comments are passed over. */
#ifndef LW_IO_TABLE_RECORDS_H
#define LW_IO_TABLE_RECORDS_H

#include "data/text/number.h"

enum { LW_COLUMN_LIMIT = 1 << 22 };

/* As a separator, a space stands for any run of blanks, and this for none at all. */
#define LW_ONE_COLUMN '\n'

/* A place in the text, and how to read on from it. */
typedef struct {
    const char *at, *end;
    int64_t line; /* of `at`, from 1 */
    char separator, decimal, newline;
} lw_cursor;

/* Start from {0}, and reuse it. Fields are trimmed, and last until the next record is read. */
typedef struct {
    lw_span *fields;
    int64_t count, capacity;
    lw_cursor start;
    const char *comment; /* the text of the last comment above it, or NULL */
    lw_text unquoted;
    bool unclosed; /* a quote was still open at the end of the text */
    bool failed;   /* memory ran out, or there are more than LW_COLUMN_LIMIT fields */
} lw_record;

/* False at the end of the text, and on failure. */
bool lw_record_read(lw_cursor *cursor, lw_record *record);
void lw_record_free(lw_record *record);

/* Takes the field at `at` where it lies, and returns where it ends. Returns NULL if that needs
 * lw_record_read: for a quote inside a field, or a line break inside quotes. */
const char *lw_field_cut(const lw_cursor *cursor, const char *at, lw_span *field);

/* The number of fields less the empty ones at the end, but no less than `least` if there are. */
int64_t lw_record_width(const lw_record *record, int64_t least);

#endif
