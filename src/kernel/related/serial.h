/* A test for serial dependence: whether a row is nearer to the next than to others of its kind. */
#ifndef LW_KERNEL_RELATED_SERIAL_H
#define LW_KERNEL_RELATED_SERIAL_H

#include "kernel/related/pairs.h"

/* `kinds` partitions the positions of the rows, which are in their given order; rows are compared
 * within a kind only, so that sorting by class is no dependence. With `targets`, one for each
 * position, a row is compared with rows whose targets are at least as near as that of the next, so
 * that sorting by target is none either. The first, the middle and the last layer are tested. */
lw_status lw_serial_test(const lw_layer_rows *of, const lw_partition *kinds, const double *targets,
                         bool *dependent, lw_error *err);

#endif
