/* Which axis of an array is the samples, and which the layers. */
#ifndef LW_DATA_ROWS_AXIS_H
#define LW_DATA_ROWS_AXIS_H

#include "base/array.h"

/* The first axis after the first that has this length, or 0. */
int lw_axis_of_length(const lw_array *array, int64_t length);

/* The elements at `index` of `axis`, without a copy and with `sample_axis` first. Both axes are
 * those of `array`, which must be loaded and no selection. */
lw_status lw_axis_slice(const lw_array *array, int axis, int64_t index, int sample_axis,
                        lw_array **slice, lw_error *err);

/* These replace the caller's hold on `*array` by one on another view of it. They fail only where
 * memory runs out or a copy cannot be read, and `*array` is then still to be freed. */

/* Unpacks a compressed array for good, so that its slices need not each do so. */
lw_status lw_axis_load(lw_array **array, lw_error *err);

/* As lw_array_move_axis, but a selection serves too; it is copied. */
lw_status lw_axis_put_first(lw_array **array, int axis, lw_error *err);

/* Gives labels one row for each of `rows` samples: a row vector, or a matrix of classes by samples,
 * is turned. Any other array stays. */
lw_status lw_axis_orient_labels(lw_array **array, int64_t rows, lw_error *err);

/* Keeps the `count` listed rows; all, if `rows` is NULL. */
lw_status lw_axis_keep_rows(lw_array **array, const int64_t *rows, int64_t count, lw_error *err);

/* The same for columns; the array stays if they are all, in their order. */
lw_status lw_axis_keep_columns(lw_array **array, const int64_t *columns, int64_t count,
                               lw_error *err);

#endif
