/* The names of an array's columns, and the columns that a user means by what they type. */
#ifndef LW_DATA_NAMES_COLUMNS_H
#define LW_DATA_NAMES_COLUMNS_H

#include "base/array.h"
#include "data/names/match.h"

/* The heading of a column of the array or selection; NULL if the array has no headings. */
static inline const char *lw_column_name(const lw_array *array, int64_t column) {
    return array->column_names ? array->column_names[lw_array_stored_column(array, column)] : NULL;
}

/* All of them, for lw_match_names. The list belongs to `pool`, which says if memory ran out. */
lw_names lw_column_names(const lw_array *array, lw_pool *pool);

/* Sets the flag in `marks` of each column that `term` means, and returns their number. The first
 * of these to fit decides: a heading; one in another case; a number from 1 ("3", "#3", "2-10",
 * "2-", "last"); a pattern of the shell. `marks` may be NULL. */
int64_t lw_columns_mark(const lw_array *table, const char *term, bool *marks);

/* The same for a list with commas between, unless all of it is one heading. Fails with LW_ERR_DATA
 * where a term means no column, or is the heading of several. */
lw_status lw_columns_mark_list(const lw_array *table, const char *list, bool *marks, lw_error *err);

/* The first few columns and the last, for a message. */
lw_phrase lw_columns_listing(const lw_array *table);

#endif
