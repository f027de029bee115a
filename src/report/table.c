#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void lw_table_cell(lw_table *table, const char *format, ...) {
    lw_text cell = {0};
    va_list arguments;
    va_start(arguments, format);
    lw_text_vformat(&cell, format, arguments);
    va_end(arguments);
    if (cell.failed ||
        !lw_reserve(&table->cells, &table->capacity, table->count + 1, sizeof(char *))) {
        table->failed = true;
        free(cell.data);
        return;
    }
    table->cells[table->count++] = cell.data;
}

void lw_table_header(lw_table *table, const char *titles) {
    for (;; titles++) {
        int length = (int)strcspn(titles, "|");
        lw_table_cell(table, "%.*s", length, titles);
        titles += length;
        if (!*titles) return;
    }
}

void lw_table_figure(lw_table *table, double value, double spread, int decimals) {
    if (isnan(value))
        lw_table_cell(table, "-");
    else if (isnan(spread))
        lw_table_cell(table, "%.*f", decimals, value);
    else
        lw_table_cell(table, "%.*f ± %.*f", decimals, value, decimals, spread);
}

void lw_table_free(lw_table *table) {
    for (int64_t i = 0; i < table->count; i++) free(table->cells[i]);
    free(table->cells);
    *table = (lw_table){0};
}

/* Puts the cell's printable form in `shown`, and returns its length in characters. */
static int64_t show(const char *cell, lw_text *shown) {
    shown->length = 0;
    lw_text_printable(shown, cell);
    int64_t width = 0;
    for (int64_t i = 0; i < shown->length; i++) width += (shown->data[i] & 0xc0) != 0x80;
    return width;
}

void lw_table_text(const lw_table *table, lw_text *out) {
    int64_t columns = (int64_t)strlen(table->alignment), *widths = calloc(columns, sizeof *widths);
    int64_t owed = 0; /* blanks are written only when something follows them */
    lw_text shown = {0};
    for (int64_t i = 0; widths && i < table->count; i++) {
        int64_t width = show(table->cells[i], &shown);
        widths[i % columns] = LW_MAX(widths[i % columns], width);
    }
    for (int64_t i = 0; widths && i < table->count; i++) {
        int64_t column = i % columns, slack = widths[column] - show(table->cells[i], &shown);
        bool right = table->alignment[column] == 'r';
        if (right) owed += slack;
        if (shown.length > 0 && !shown.failed) {
            lw_text_format(out, "%*s%s", (int)owed, "", shown.data);
            owed = 0;
        }
        owed += (right ? 0 : slack) + 2;
        if (column == columns - 1) {
            lw_text_format(out, "\n");
            owed = 0;
        }
    }
    out->failed |= !widths || table->failed || shown.failed;
    free(widths);
    free(shown.data);
}
