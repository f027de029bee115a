/* What --target, --folds and --groups name: a property of the molecules, or a column of a table. */
#ifndef LW_CHEM_IO_COLUMNS_H
#define LW_CHEM_IO_COLUMNS_H

#include "chem/settings.h"
#include "data/result.h"

typedef struct {
    const char *key;
    const char *table;  /* the file that it came from, or NULL */
    const char **cells; /* one for each molecule; NULL where it has none */
} lw_molecule_column;

typedef struct {
    lw_molecule_column *items;
    int64_t count, capacity;
} lw_molecule_columns;

/* What a job works on. Start from `set` and `result`, which takes the notes, and free the pool. */
typedef struct {
    const lw_molecules *set;
    lw_result *result;
    lw_items items; /* all of the set */
    const char **target_names;
    lw_matrix
        targets; /* float64, a row for every molecule of the set; no columns without --target */
    const lw_molecules *whole; /* as read, if --drop-missing has made `set` a view of it */
    const int64_t *places;     /* of the molecules of `set` in that one */
    lw_pool pool;
} lw_chem_data;

/* Passes on the set's notes and warnings, and reads the targets. Under --drop-missing, `set` then
 * becomes a view of the molecules that have them. */
lw_status lw_chem_data_prepare(lw_chem_data *data, const lw_target_settings *settings,
                               bool needs_target, lw_error *err);

/* Adds a sentence to the result's "warnings", unless it is there already. */
void lw_chem_warn(const lw_chem_data *data, json_t *sentence);

/* The classes into which a column sorts the molecules, in the natural order of their names. */
typedef struct {
    int64_t count;
    const char **names;
    int64_t *of; /* each molecule's class */
} lw_molecule_classes;

lw_status lw_chem_classes(lw_chem_data *data, const char *key, lw_molecule_classes *classes,
                          lw_error *err);

/* Appends the columns "a,b" of a file, or with NULL all its numeric ones. The rows of a table are
 * found by the molecules' names, and those of an array by position. Free `columns->items`. */
lw_status lw_join_columns(lw_chem_data *data, const char *path, char *keys,
                          lw_molecule_columns *columns, lw_error *err);

/* Cuts the next key off "a, b"; NULL after the last. */
char *lw_next_key(char **keys);

/* Appends a column without values, and returns its cells; NULL when memory runs out. */
const char **lw_columns_add(lw_chem_data *data, const char *table, const char *key,
                            lw_molecule_columns *columns);

#endif
