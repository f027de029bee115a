/* A table, filled row by row, for a terminal, a page or a CSV file. The first row is the header. */
#ifndef LW_REPORT_TABLE_H
#define LW_REPORT_TABLE_H

#include "base/json.h"
#include "base/text.h"

typedef struct {
    enum { LW_CELL_TEXT, LW_CELL_FIGURE, LW_CELL_BAR } kind;
    char *text;
    double value, spread;
    bool marked, is_error; /* its row stands out; the spread is a standard error */
    char flag;
} lw_cell;

/* Start from {.alignment = "lrr"}: a letter for each column, left or right. Or start from {0} and
 * add the columns with lw_table_column. */
typedef struct {
    const char *alignment;
    lw_cell *cells;
    int64_t count, capacity;
    lw_text own_alignment;
    bool failed;
} lw_table;

void lw_table_cell(lw_table *table, const char *format, ...) LW_PRINTF(2, 3);

/* A cell for each word of "layer|noise". */
void lw_table_header(lw_table *table, const char *titles);

/* One more column of a table that has no rows yet. `alignment` is 'l' or 'r'. */
void lw_table_column(lw_table *table, char alignment, const char *title);

/* "0.21 ± 0.01"; without the spread where that is NaN, and "-" where the value is. A CSV file gets
 * all the digits, and the spreads in a column of their own. */
void lw_table_figure(lw_table *table, double value, double spread, int decimals);

/* The same for a standard error, which CSV calls "se" where the other is "sd". */
void lw_table_estimate(lw_table *table, double value, double error, int decimals);

/* Sets a sign, which must be no markup, before the last figure. CSV leaves it out. */
void lw_table_flag(lw_table *table, char sign);

/* A bar for a share from 0 to 1. CSV leaves its column out. */
void lw_table_bar(lw_table *table, double share);

/* Makes the row of the last cell stand out on a page. */
void lw_table_mark(lw_table *table);

/* A column that shows one member of a JSON record. A list of them ends with {0}. */
typedef struct {
    const char *title, *path; /* the path is that of lw_json_at */
    const char *format;       /* of a number; if NULL, it is a figure with `decimals` */
    int decimals;
    bool is_text, hidden;
} lw_table_field;

/* A table with a row for each of `records`, which may be NULL; and one more row for it. */
lw_table lw_table_of(const json_t *records, const lw_table_field *fields);
void lw_table_record(lw_table *table, const json_t *record, const lw_table_field *fields);

/* Each appends the table, in which users' text stays text. */
void lw_table_text(const lw_table *table, lw_text *out);
void lw_table_html(const lw_table *table, lw_text *out);
void lw_table_csv(const lw_table *table, lw_text *out);

/* As lw_table_text, and frees the table. */
void lw_table_print(lw_table table, lw_text *out);
void lw_table_free(lw_table *table);

#endif
