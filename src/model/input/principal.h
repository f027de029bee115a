/* The principal axes of rows that are read a block at a time. */
#ifndef LW_MODEL_INPUT_PRINCIPAL_H
#define LW_MODEL_INPUT_PRINCIPAL_H

#include "base/job.h"
#include "data/cells.h"

typedef struct lw_row_source {
    int64_t rows, columns;
    lw_type precision;     /* the least that holds the values */
    const lw_cells *cells; /* these two are for `read` */
    const void *context;
    /* Fills `out`, of either precision, from row `first` on. Threads call it at once. */
    void (*read)(const struct lw_row_source *source, int64_t first, lw_matrix out);
} lw_row_source;

/* float32 for the types whose every value it holds, and float64 for the others. */
lw_type lw_precision_for(lw_type stored);

/* Subtracts one row from every row of `m`, in their common precision. */
void lw_subtract_row(lw_matrix m, lw_matrix row);

/* The caller provides the matrices, all float64. */
typedef struct {
    lw_matrix mean;      /* one row */
    lw_matrix axes;      /* a row for each component, its largest entry positive */
    lw_matrix variances; /* one row, descending; over n - 1 */
    double total;        /* the variance of all columns */
    int64_t rank;        /* the variances after so many are rounding errors, and are set to 0 */
} lw_principal;

/* The leading eigenvectors of the covariance, as many as `axes` has rows, in one pass over the
 * source (two if float32 proves too coarse). With more columns than rows, the axes past the rank
 * are 0. Fails with LW_ERR_DATA for fewer than 2 rows, equal rows, or a variance that overflows. */
lw_status lw_principal_fit(const lw_row_source *source, lw_job *job, lw_principal *principal,
                           lw_error *err);

#endif
