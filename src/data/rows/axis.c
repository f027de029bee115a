#include "data/rows/axis.h"

#include <stdlib.h>

#include "base/error.h"
#include "data/cells.h"

int lw_axis_of_length(const lw_array *array, int64_t length) {
    int64_t shape[LW_MAX_AXES];
    int axes = lw_array_shape(array, shape);
    for (int axis = 1; axis < axes; axis++)
        if (shape[axis] == length) return axis;
    return 0;
}

static lw_status copy_selection(const lw_array *array, lw_array **copy, lw_error *err) {
    int64_t shape[LW_MAX_AXES];
    int axes = lw_array_shape(array, shape);
    bool text = array->type == LW_TEXT;
    void *data;
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_cells_open(&cells, array, err));
    LW_TRY(lw_array_create(text ? LW_TEXT : LW_FLOAT64, axes, shape, copy, &data, err));
    for (int64_t i = 0; text && i < array->rows * array->columns; i++)
        ((const char **)data)[i] = lw_cells_text(&cells, i / array->columns, i % array->columns);
    if (!text)
        lw_cells_read(&cells, 0, 0, lw_matrix_over(data, LW_FLOAT64, array->rows, array->columns));
    (*copy)->file = array->file;
    (*copy)->key = array->key;
    (*copy)->parent = lw_array_hold(array);
    return LW_OK;
}

static lw_status replace(lw_array **array, lw_array *view) {
    lw_array_free(*array);
    *array = view;
    return LW_OK;
}

lw_status lw_axis_slice(const lw_array *array, int axis, int64_t index, int sample_axis,
                        lw_array **slice, lw_error *err) {
    int64_t shape[LW_MAX_AXES] = {array->shape[sample_axis]},
            strides[LW_MAX_AXES] = {array->strides[sample_axis]};
    int axes = 1;
    for (int from = 0; from < array->axes; from++) {
        if (from == axis || from == sample_axis) continue;
        shape[axes] = array->shape[from];
        strides[axes++] = array->strides[from];
    }
    LW_TRY(lw_array_wrap((const char *)array->data + index * array->strides[axis], array->type,
                         axes, shape, strides, slice, err));
    (*slice)->swapped = array->swapped;
    (*slice)->file = array->file;
    (*slice)->key = array->key;
    (*slice)->parent = lw_array_hold(array);
    return LW_OK;
}

lw_status lw_axis_load(lw_array **array, lw_error *err) {
    if ((*array)->data) return LW_OK;
    LW_LOCAL_CELLS(cells);
    lw_array *view;
    LW_TRY(lw_cells_open(&cells, *array, err));
    LW_TRY(lw_array_select(*array, NULL, 0, NULL, 0, &view, err));
    view->data = view->context = cells.loaded;
    view->release = free;
    cells.loaded = NULL;
    return replace(array, view);
}

lw_status lw_axis_put_first(lw_array **array, int axis, lw_error *err) {
    lw_array *view;
    if (axis != 0 && ((*array)->row_map || (*array)->column_map)) {
        LW_TRY(copy_selection(*array, &view, err));
        replace(array, view);
    }
    LW_TRY(lw_array_move_axis(*array, axis, &view, err));
    return replace(array, view);
}

lw_status lw_axis_orient_labels(lw_array **array, int64_t rows, lw_error *err) {
    int axis =
        (*array)->columns == rows && (*array)->rows < rows ? lw_axis_of_length(*array, rows) : 0;
    return axis ? lw_axis_put_first(array, axis, err) : LW_OK;
}

lw_status lw_axis_keep_rows(lw_array **array, const int64_t *rows, int64_t count, lw_error *err) {
    lw_array *view;
    LW_TRY(lw_array_select(*array, rows, count, NULL, 0, &view, err));
    return replace(array, view);
}

lw_status lw_axis_keep_columns(lw_array **array, const int64_t *columns, int64_t count,
                               lw_error *err) {
    bool all = count == (*array)->columns;
    for (int64_t j = 0; all && columns && j < count; j++) all = columns[j] == j;
    if (all) return LW_OK;
    lw_array *view;
    LW_TRY(lw_array_select(*array, NULL, 0, columns, count, &view, err));
    return replace(array, view);
}
