/* Sparse matrices, in the layouts that SciPy, MATLAB and AnnData share, as dense arrays. */
#ifndef LW_IO_FORMATS_SPARSE_H
#define LW_IO_FORMATS_SPARSE_H

#include "io/bytes.h"

typedef enum { LW_SPARSE_CSR, LW_SPARSE_CSC, LW_SPARSE_COO } lw_sparse_layout;

typedef struct {
    lw_sparse_layout layout;
    int64_t shape[2];
    lw_array *values;
    lw_array *indices; /* each value's column; in CSC, its row */
    lw_array *starts;  /* of each row's values (in CSC, each column's); in COO, each value's row */
} lw_sparse_matrix;

/* The matrix of the file `bytes`, as a computed array. Values at one place add up, as in SciPy.
 * An index out of range is an error of the reader that loads it. */
lw_status lw_sparse_array(const lw_array *bytes, lw_sparse_matrix matrix, lw_array **array,
                          lw_error *err);

#endif
