/* Labels as a task: classes, several labels a row, or numeric targets. */
#ifndef LW_DATA_LABELS_H
#define LW_DATA_LABELS_H

#include "base/array.h"
#include "data/matrix.h"

typedef enum { LW_TASK_GUESS = -1, LW_CLASSIFY, LW_MULTILABEL, LW_REGRESS } lw_task;

#define LW_TASK_WORDS "classify|multilabel|regress"

typedef struct {
    lw_task task;
    int64_t rows, columns;   /* a column is a class, a label or a target */
    const char **names;      /* of the columns; classes are in natural order */
    int64_t *classes;        /* LW_CLASSIFY: each row's class */
    int64_t *counts;         /* LW_CLASSIFY: each class's rows */
    lw_matrix values;        /* float64, rows by columns; no data where `classes` says it all */
    const char *description; /* how the array was understood: "10 classes" */
    const char *decision;    /* a note on a guess that the user may overrule; or NULL */
    lw_pool pool;
} lw_labels;

/* The array has one row for each sample, and no missing values, unless it is text and the task is
 * LW_MULTILABEL. docs/tables.md says how a task is guessed; `layers`, if not NULL, have the same
 * rows and help with that. Free the labels also on failure. */
lw_status lw_labels_read_beside(const lw_array *array, lw_task task, const lw_layers *layers,
                                lw_labels *labels, lw_error *err);

static inline lw_status lw_labels_read(const lw_array *array, lw_task task, lw_labels *labels,
                                       lw_error *err) {
    return lw_labels_read_beside(array, task, NULL, labels, err);
}

void lw_labels_free(lw_labels *labels);

const char *lw_task_name(lw_task task);

/* One entry of the label matrix, in which classes are indicator columns. */
static inline double lw_labels_value(const lw_labels *labels, int64_t row, int64_t column) {
    if (labels->values.data) return lw_matrix_get(labels->values, row, column);
    return labels->classes && labels->classes[row] == column;
}

#endif
