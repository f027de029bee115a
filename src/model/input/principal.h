/* The principal axes of rows that are read a block at a time. */
#ifndef LW_MODEL_INPUT_PRINCIPAL_H
#define LW_MODEL_INPUT_PRINCIPAL_H

#include "base/job.h"
#include "data/matrix.h"

typedef struct {
    int64_t rows, columns;
    lw_type precision; /* the least that holds the values */
    const void *source;
    /* Fills `out`, of either precision, from row `first` on. Threads call it at once. */
    void (*read)(const void *source, int64_t first, lw_matrix out);
} lw_row_source;

/* float32 for the types whose every value it holds, and float64 for the others. */
lw_type lw_precision_for(lw_type stored);

/* The caller provides the matrices, all float64. */
typedef struct {
    lw_matrix mean;      /* one row */
    lw_matrix axes;      /* a row for each component, its largest entry positive */
    lw_matrix variances; /* one row, descending; over n - 1 */
    double total;        /* the variance of all columns */
    int64_t rank;        /* the variances after so many are rounding errors, and are set to 0 */
} lw_principal;

/* With more columns than rows, the axes past the rank are 0. */
lw_status lw_principal_fit(const lw_row_source *source, lw_job *job, lw_principal *principal,
                           lw_error *err);

#endif
