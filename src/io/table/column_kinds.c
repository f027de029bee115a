/* What a column of a text table holds. */
#include <ctype.h>

#include "data/names/columns.h"
#include "data/names/headings.h"
#include "io/table/table.h"

bool lw_text_looks_numeric(const char *text) {
    int64_t digits = 0;
    for (int64_t i = 0; text[i]; i++) {
        char c = text[i];
        if (isalpha((unsigned char)c) || (digits && strchr("-/:_", c))) return false;
        /* As in 31.12.2024; groups of thousands have three digits. */
        if (c == '.' && i >= 2 && (text[i - 2] == '.' || (i >= 3 && text[i - 3] == '.')))
            return false;
        digits += isdigit((unsigned char)c) != 0;
    }
    return digits > 0;
}

bool lw_table_is_blank(const lw_text_table *table, int64_t column) {
    const char *name = lw_column_name(table->values, column);
    return table->columns[column].gaps == table->rows && !(name && *name);
}

bool lw_table_holds_words(const lw_text_table *table, int64_t column) {
    const lw_column_counts *cells = &table->columns[column];
    if (cells->texts == 0) return false;
    return lw_heading_kind_of(lw_column_name(table->values, column)) == LW_HEADING_ID ||
           (2 * cells->texts > table->rows - cells->gaps && !lw_text_looks_numeric(cells->text));
}
