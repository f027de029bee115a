/* Columns of values for molecules, and joining those of a file to them. */
#ifndef LW_CHEM_IO_JOIN_H
#define LW_CHEM_IO_JOIN_H

#include "chem/molecules.h"

typedef struct {
    const char *key;
    const char *table;  /* the file that it came from, or NULL */
    const char **cells; /* one for each molecule; NULL where it has none */
} lw_molecule_column;

/* Start from `set` and `pool`, which owns the keys and cells. Free `items` and both texts. */
typedef struct {
    const lw_molecules *set;
    lw_pool *pool;
    lw_molecule_column *items;
    int64_t count, capacity;
    lw_notes notes, warnings;
} lw_molecule_columns;

/* Appends a column without values, and returns its cells; NULL when memory runs out. */
const char **lw_columns_add(lw_molecule_columns *columns, const char *table, const char *key);

/* Appends the columns "a,b" of a file, or with NULL all its numeric ones. The rows of a table are
 * found by the molecules' names, and those of an array by position. */
lw_status lw_join_columns(lw_molecule_columns *columns, const char *path, const char *keys,
                          lw_error *err);

#endif
