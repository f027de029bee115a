/* Telling from its first rows how a text table is laid out. */
#ifndef LW_IO_TABLE_LAYOUT_H
#define LW_IO_TABLE_LAYOUT_H

#include "io/table/records.h"

/* The rows that are looked at: this many, or fewer, though at least a few, if they are long. */
enum { LW_SAMPLE_ROWS = 200, LW_SAMPLE_FEWEST = 12, LW_SAMPLE_BYTES = 1 << 18 };

static inline bool lw_sample_wants(const lw_cursor *start, const lw_cursor *now, int64_t rows) {
    return rows < LW_SAMPLE_FEWEST ||
           (rows < LW_SAMPLE_ROWS && now->at - start->at < LW_SAMPLE_BYTES);
}

typedef enum { LW_HEADER_GUESS = -1, LW_HEADER_NO, LW_HEADER_YES } lw_header_choice;

/* What the user said of a table. */
typedef struct {
    const char *names; /* columns that were asked for, with commas between; may be NULL */
    lw_header_choice header;
    char separator, decimal; /* 0 to find out */
    bool named_csv;          /* or .tsv, so blanks are unlikely to part its columns */
} lw_table_hints;

typedef struct {
    lw_cursor body, header; /* `header.at` is NULL where there is none */
    int levels;             /* the rows of the header, whose cells are joined: 1 or more */
    lw_cursor index_name;   /* pandas' row below such a header, with the heading of the index */
    int64_t columns;
    int64_t skipped;      /* rows above the body, apart from the header */
    bool doubtful_header; /* it was taken for the header though it looks like data */
    bool only_words;      /* so the first row may be a header without looking like one */
} lw_table_layout;

/* The three steps, in their order. They split rows into `record`, whose `failed` the caller tests:
 * once that is set, they find nothing, and their other errors mean nothing. */

/* Sets the cursor's separator, and returns the usual number of fields. */
int64_t lw_find_separator(lw_cursor *cursor, const lw_table_hints *hints, lw_record *record);

/* Finds the header and the body in the text at `start`. Fails if there is no row. */
lw_status lw_find_header(lw_cursor start, int64_t columns, const lw_table_hints *hints,
                         lw_record *record, lw_table_layout *layout, lw_error *err);

/* Sets the decimal mark of `body`. Fails where 1,234 could be either. */
lw_status lw_find_decimal(lw_cursor *body, const lw_table_hints *hints, lw_record *record,
                          lw_error *err);

/* For use before the decimal mark is known: a number by either is a number. */
lw_value_kind lw_field_guess(lw_span field, double *value);

#endif
