/* The columns of a table that a user means by a name, a number from 1, a range or a pattern. */
#ifndef LW_IO_TABLE_COLUMN_NAMES_H
#define LW_IO_TABLE_COLUMN_NAMES_H

#include "base/array.h"

/* Sets the flag of each column that one term means, and returns their number. */
int64_t lw_columns_mark(const lw_array *table, const char *term, bool *marks);

/* The same for a list with commas between. It fails where a term means none, or is ambiguous. */
lw_status lw_columns_mark_list(const lw_array *table, const char *list, bool *marks, lw_error *err);

/* The first few columns, for a message. */
lw_phrase lw_columns_listing(const lw_array *table);

#endif
