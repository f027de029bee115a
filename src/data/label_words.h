/* Labels that are names, one or several a row: the part of data/labels.c that sorts and counts. */
#ifndef LW_DATA_LABEL_WORDS_H
#define LW_DATA_LABEL_WORDS_H

#include "data/cells.h"
#include "data/labels.h"

/* A class for each different row. Sets `columns`, `names`, `classes` and `counts`. */
lw_status lw_labels_from_names(const lw_cells *cells, lw_labels *labels, lw_error *err);

/* An indicator column for each different name; a cell of text may list several, with ';', '|' or
 * ',' between. Sets `columns`, `names` and `values`. */
lw_status lw_labels_from_lists(const lw_cells *cells, lw_labels *labels, lw_error *err);

/* A class whose name lists what other classes are or list, such as "cat;dog"; or NULL. */
const char *lw_labels_find_list(const lw_labels *labels, bool *failed);

#endif
