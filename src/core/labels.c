#include "core/labels.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/cells.h"
#include "core/error.h"
#include "core/text.h"

typedef struct {
    const char *text;
    double number;
    int64_t row;
} label;

const char *lw_task_name(lw_task task) {
    return task == LW_CLASSIFY ? "classify" : task == LW_MULTILABEL ? "multilabel" : "regress";
}

void lw_labels_free(lw_labels *labels) {
    lw_pool_free(&labels->pool);
    *labels = (lw_labels){0};
}

static int compare_labels(const void *first, const void *second) {
    const label *a = first, *b = second;
    if (a->text && b->text) return lw_natural_compare(a->text, b->text);
    return (a->number > b->number) - (a->number < b->number);
}

static void number_classes(const label *sorted, lw_labels *labels) {
    lw_pool *pool = &labels->pool;
    labels->columns = 0;
    for (int64_t i = 0; i < labels->rows; i++) {
        if (i == 0 || compare_labels(&sorted[i - 1], &sorted[i]) != 0)
            labels->names[labels->columns++] =
                sorted[i].text ? lw_pool_format(pool, "%s", sorted[i].text)
                               : lw_pool_format(pool, "%.15g", sorted[i].number);
        labels->classes[sorted[i].row] = labels->columns - 1;
        labels->counts[labels->columns - 1]++;
    }
}

static lw_status read_classes(const lw_cells *cells, lw_labels *labels, lw_error *err) {
    int64_t rows = labels->rows;
    label *sorted = lw_allocate(rows, sizeof *sorted);
    labels->classes = LW_NEW(&labels->pool, int64_t, rows);
    labels->counts = LW_NEW(&labels->pool, int64_t, rows);
    labels->names = LW_NEW(&labels->pool, const char *, rows);
    bool failed = !sorted || labels->pool.failed;
    if (!failed) {
        for (int64_t i = 0; i < rows; i++)
            sorted[i] = (label){cells->array->type == LW_TEXT ? lw_cells_text(cells, i, 0) : NULL,
                                lw_cells_number(cells, i, 0), i};
        qsort(sorted, rows, sizeof *sorted, compare_labels);
        number_classes(sorted, labels);
        labels->reading = lw_pool_format(&labels->pool, "%" PRId64 " classes", labels->columns);
    }
    free(sorted);
    return failed || labels->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status read_values(const lw_cells *cells, lw_labels *labels, lw_error *err) {
    lw_pool *pool = &labels->pool;
    labels->columns = cells->array->columns;
    labels->values = lw_matrix_new(pool, LW_FLOAT64, labels->rows, labels->columns);
    labels->names = LW_NEW(pool, const char *, labels->columns);
    if (pool->failed) return lw_fail_memory(err);
    lw_cells_read(cells, 0, 0, labels->values);
    for (int64_t j = 0; j < labels->columns; j++)
        labels->names[j] = lw_pool_format(pool, "%" PRId64, j + 1);
    labels->reading = lw_pool_format(pool, "%" PRId64 " %s%s", labels->columns,
                                     labels->task == LW_REGRESS ? "numeric target" : "label",
                                     labels->columns == 1 ? "" : "s");
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

static bool is_one_column_of_names(const lw_cells *cells) {
    const lw_array *array = cells->array;
    if (array->columns != 1) return false;
    for (int64_t i = 0; array->type != LW_TEXT && i < array->rows; i++) {
        double value = lw_cells_number(cells, i, 0);
        if (value != floor(value)) return false;
    }
    return true;
}

static lw_status read_as_task(const lw_cells *cells, lw_task task, lw_labels *labels,
                              lw_error *err) {
    const lw_array *array = cells->array;
    bool guessed = task == LW_TASK_GUESS;
    labels->task = !guessed ? task : is_one_column_of_names(cells) ? LW_CLASSIFY : LW_REGRESS;
    if (labels->task != LW_CLASSIFY) {
        if (array->type != LW_TEXT) return read_values(cells, labels, err);
        return lw_fail_in(err, LW_ERR_DATA, array->file,
                          "the labels are text, so they cannot be numeric targets");
    }
    if (array->columns != 1)
        return lw_fail_in(err, LW_ERR_DATA, array->file,
                          "classes need one column, and the labels have %" PRId64, array->columns);
    LW_TRY(read_classes(cells, labels, err));
    if (guessed && array->type != LW_TEXT && labels->columns > labels->rows / 2)
        return lw_fail_in(err, LW_ERR_DATA, array->file,
                          "the labels are %" PRId64 " different whole numbers in %" PRId64
                          " rows; say what they are with --task classify or --task regress",
                          labels->columns, labels->rows);
    return LW_OK;
}

lw_status lw_labels_read(const lw_array *array, lw_task task, lw_labels *labels, lw_error *err) {
    *labels = (lw_labels){.rows = array->rows};
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, array, err));
    lw_status status = read_as_task(&cells, task, labels, err);
    lw_cells_close(&cells);
    return status;
}
