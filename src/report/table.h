/* A table of text cells, filled row by row. The first row is the header. */
#ifndef LW_REPORT_TABLE_H
#define LW_REPORT_TABLE_H

#include "core/memory.h"
#include "core/text.h"

/* Start from {.alignment = "lrr"}: a letter for each column, left or right. */
typedef struct {
    const char *alignment;
    char **cells;
    int64_t count, capacity;
    bool failed;
} lw_table;

void lw_table_cell(lw_table *table, const char *format, ...) LW_PRINTF(2, 3);

/* A cell for each word of "layer|noise". */
void lw_table_header(lw_table *table, const char *titles);

/* "0.21 ± 0.01"; without the spread where that is NaN, and "-" where the value is. */
void lw_table_figure(lw_table *table, double value, double spread, int decimals);

/* Appends the table for a terminal, with users' text made printable. */
void lw_table_text(const lw_table *table, lw_text *out);
void lw_table_free(lw_table *table);

#endif
