/* Finding missing values: NaN, infinity, and absent text. */
#ifndef LW_DATA_MISSING_H
#define LW_DATA_MISSING_H

#include "data/cells.h"

/* Sets the flag of each row and each column that holds one. Either list of flags may be NULL. */
void lw_missing_mark(const lw_cells *cells, bool *rows, bool *columns);

/* The same for an array that is not open, and may be NULL. */
lw_status lw_missing_mark_array(const lw_array *array, bool *rows, bool *columns, lw_error *err);

/* Sets the flag of each row whose labels are all among `marks`, a list with commas between, and
 * counts those rows. "NaN" or "NA" in the list stands for a missing value. */
lw_status lw_missing_mark_unlabelled(const lw_array *labels, const char *marks, bool *rows,
                                     int64_t *count, lw_error *err);

typedef struct {
    int64_t count; /* of the rows that have it */
    bool partly;   /* some of those have other labels too */
    bool binary;   /* no label is above 1, or a word */
} lw_ignored_rows;

/* PyTorch and transformers mark a missing label by -100. It is a value like any other where the
 * labels come near it, and then the count is 0. Otherwise `rows`, unless NULL, gets their flags. */
lw_status lw_missing_find_ignored(const lw_array *labels, bool *rows, lw_ignored_rows *found,
                                  lw_error *err);

/* Fails at the first one among the listed rows (all, if NULL), and names its place. `what` names
 * the array: "the label array". */
lw_status lw_missing_refuse(const lw_cells *cells, const int64_t *rows, int64_t count,
                            const char *what, lw_error *err);

/* The same for the layer of this name. */
lw_status lw_missing_refuse_layer(const lw_cells *cells, const int64_t *rows, int64_t count,
                                  const char *name, lw_error *err);

#endif
