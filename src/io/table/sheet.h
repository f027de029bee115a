/* A text table that has been read: CSV, TSV, or columns with blanks between. */
#ifndef LW_IO_TABLE_SHEET_H
#define LW_IO_TABLE_SHEET_H

#include "base/array.h"
#include "io/table/layout.h"

typedef struct {
    int64_t gaps, texts; /* the other cells are numbers */
    int64_t text_line;   /* of the first text */
    lw_span text;
} lw_column;

/* Where a cell begins, so that its text can be had without splitting the row again. */
typedef struct {
    const char *at;
    int32_t column;
    uint8_t kind; /* an lw_value_kind */
    bool tangled; /* its row can only be split whole, by lw_record_read */
} lw_place;

typedef struct {
    lw_array *values; /* every cell as a double, with the lines and the columns' names */
    lw_column *columns;
    bool has_index; /* the first column is the row names of pandas or R */
    lw_layout layout;
    lw_array *bytes;  /* in UTF-8 */
    lw_place *places; /* of the first cell of each row, and of the cells with text */
    int64_t place_count, place_capacity;
    lw_pool pool;
} lw_sheet;

/* Free the sheet also on failure. */
lw_status lw_sheet_read(const lw_array *bytes, const lw_table_hints *hints, lw_sheet *sheet,
                        lw_error *err);
void lw_sheet_free(lw_sheet *sheet);

/* The listed columns, which must ascend, as they were typed. */
lw_status lw_sheet_text(const lw_sheet *sheet, const int64_t *columns, int64_t count,
                        lw_array **array, lw_error *err);

#endif
