/* Cutting a series of rows. Each function partitions the positions, and fails only through the
 * pool. */
#ifndef LW_ANALYSIS_ROWS_STRETCHES_H
#define LW_ANALYSIS_ROWS_STRETCHES_H

#include "data/partition.h"

/* The labels of a series, by position. */
typedef struct {
    int64_t count;
    lw_partition kinds; /* rows of one class, or of one set of labels; all rows for numbers */
    double *targets;    /* for numbers: the one that changes least from row to row; else NULL */
} lw_series_labels;

lw_series_labels lw_series_labels_of(const lw_labels *labels, lw_items rows, lw_pool *pool);

/* About ten contiguous stretches, cut where the label changes. Where that would hold out whole
 * classes, as for sorted rows, each class is cut into ten instead, and `*sorted` is set. */
lw_partition lw_stretches(const lw_series_labels *series, bool *sorted, lw_pool *pool);

/* Within each group: the runs of one label, or the swings of a number about the group's mean. */
lw_partition lw_runs(const lw_series_labels *series, const lw_partition *groups, lw_pool *pool);

#endif
