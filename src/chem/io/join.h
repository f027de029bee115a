/* A table whose rows are paired with molecules by name. */
#ifndef LW_CHEM_IO_JOIN_H
#define LW_CHEM_IO_JOIN_H

#include "chem/io/columns.h"
#include "io/table/sheet.h"

typedef struct {
    lw_chem_data *data;
    const char *path;
    lw_sheet sheet;
    int64_t name_column;
    lw_array *names; /* that column's cells */
    int64_t *rows;   /* each molecule's, or -1 */
} lw_join;

static inline const char *const *lw_join_cells(const lw_array *text) {
    return text->data;
}

static inline const char *lw_join_heading(const lw_join *j, int64_t column) {
    const char *const *names = j->sheet.values->column_names;
    return names && names[column] ? names[column] : "";
}

/* Finds the column of names in `sheet`, and sets the members after it. Free `names`. */
lw_status lw_join_match(lw_join *j, lw_error *err);

#endif
