/* The labels as the methods see them, and other answers to the same question: the test rows' true
 * labels, or a model's predictions. */
#ifndef LW_RELIABILITY_TASK_H
#define LW_RELIABILITY_TASK_H

#include "data/layers.h"
#include "data/partition.h"
#include "data/statistics.h"

typedef struct {
    const lw_labels *labels;
    bool has_classes;
    lw_matrix y; /* standardised targets or indicators; of two classes, the second's alone */
    lw_statistics statistics; /* of those columns before that */
    double first, step; /* two classes are shown as first and first + step: their own numbers */
} lw_local_task;

/* Borrows `labels`, and allocates in `pool`. Refuses labels that are constant or too large to be
 * squared, naming `file`. */
lw_status lw_local_task_create(const lw_labels *labels, const char *file, lw_pool *pool,
                               lw_local_task *task, lw_error *err);

static inline bool lw_is_binary(const lw_local_task *task) {
    return task->has_classes && task->y.columns == 1;
}

/* What column `column` of `y` is for a class, before it is standardised. */
static inline double lw_indicator(const lw_local_task *task, int64_t class, int64_t column) {
    return class == (lw_is_binary(task) ? 1 : column);
}

enum { LW_UNSEEN_CLASS = -1 }; /* as a name without a partner in lw_match */

typedef struct {
    bool *known;      /* for each row, whether it has an answer; NULL where none was given at all */
    int64_t *classes; /* among those of the training labels, or LW_UNSEEN_CLASS */
    lw_matrix values; /* where there are no classes */
} lw_answers;

typedef struct {
    const lw_array *array; /* may be NULL */
    const char *flag;      /* for messages */
    int64_t rows;
    bool may_be_missing, may_be_unseen;
    const char *unlabelled; /* as for lw_missing_mark_unlabelled; may be NULL */
} lw_answer_source;

/* Classes come as one column of names, or as one column of scores for each class. The answers go
 * into `pool`. Fails on a wrong shape, and on missing values or new classes that `source` forbids.
 */
lw_status lw_answers_read(const lw_local_task *task, lw_answer_source source, lw_pool *pool,
                          lw_answers *answers, lw_error *err);

/* The training labels of some rows, without `known`. Fails only through the pool. */
lw_answers lw_answers_of_rows(const lw_local_task *task, lw_items rows, lw_pool *pool);

#endif
