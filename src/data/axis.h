/* Which axis of an array is the samples. */
#ifndef LW_DATA_AXIS_H
#define LW_DATA_AXIS_H

#include "base/array.h"

/* The first axis after the first that has this length, or 0. */
int lw_axis_of_length(const lw_array *array, int64_t length);

/* As lw_array_move_axis, but a selection serves too; it is copied. */
lw_status lw_axis_put_first(const lw_array *array, int axis, lw_array **moved, lw_error *err);

/* Labels with one row for each of `rows` samples: a row vector, or a matrix of classes by samples,
 * is turned. Any other array is just held. */
lw_status lw_axis_orient_labels(const lw_array *array, int64_t rows, lw_array **oriented,
                                lw_error *err);

#endif
