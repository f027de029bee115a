/* Sorting labels into classes: the different names or numbers among them, in natural order.
 * Text that differs only in its Unicode form is one class, named in the composed form.
 * Results belong to `pool`, and mean nothing if it says that memory ran out. */
#ifndef LW_DATA_NAMES_CLASSES_H
#define LW_DATA_NAMES_CLASSES_H

#include "data/cells.h"
#include "data/names/match.h"

typedef struct {
    int64_t count;
    const char **names;
    int64_t *of; /* each label's class */
} lw_classes;

/* None of the names may be NULL. */
lw_classes lw_classes_of_names(lw_names names, lw_pool *pool);

/* Each row is one label; several columns are joined, as in "cat / 2". */
lw_classes lw_classes_of_rows(const lw_cells *cells, lw_pool *pool);

/* Each cell is a label, or in text a list of them with ';', '|' or ',' between. There are `*count`
 * in all, and `*rows` gives the row of each. */
lw_classes lw_classes_of_lists(const lw_cells *cells, lw_pool *pool, int64_t **rows,
                               int64_t *count);

/* Makes one class of those that are spellings of one name ("Cat", "cat."), under the commonest, and
 * returns a spelling that is gone, or NULL. `labels` is the length of `classes->of`. Where case
 * carries meaning, as in a and A or in the genotypes AA, Aa and aa, nothing is merged. */
const char *lw_classes_merge_spellings(lw_classes *classes, int64_t labels, lw_pool *pool);

/* Finds each of `wanted` among the classes, as it is spelled or else in any spelling that fits just
 * one. Returns their positions, with -1 for none. */
int64_t *lw_classes_find(lw_names wanted, lw_names classes, lw_pool *pool);

/* The name of a class that lists what other classes are or list, such as "cat;dog"; or NULL. */
const char *lw_classes_find_list(lw_names classes, lw_pool *pool);

#endif
