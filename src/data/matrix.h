/* A dense row-major matrix of float or double. Code that takes one serves both precisions. */
#ifndef LW_DATA_MATRIX_H
#define LW_DATA_MATRIX_H

#include <layerwise/array.h>

#include "base/memory.h"

/* A description only: the elements belong to a pool, or to the caller. */
typedef struct {
    void *data;
    lw_type type;                  /* LW_FLOAT32 or LW_FLOAT64 */
    int64_t rows, columns, stride; /* stride in elements */
} lw_matrix;

/* Strides of new matrices are multiples of this many elements: whole vectors of any width. */
enum { LW_PAD = 16 };

/* Zeroed, with aligned and padded rows. On failure `data` is NULL and the pool says so. */
lw_matrix lw_matrix_new(lw_pool *pool, lw_type type, int64_t rows, int64_t columns);

/* The same without clearing, for a large matrix that is about to be filled. */
lw_matrix lw_matrix_raw(lw_pool *pool, lw_type type, int64_t rows, int64_t columns);

static inline lw_matrix lw_matrix_over(void *data, lw_type type, int64_t rows, int64_t columns) {
    return (lw_matrix){data, type, rows, columns, columns};
}

static inline int64_t lw_matrix_element_size(lw_matrix m) {
    return m.type == LW_FLOAT32 ? 4 : 8;
}

static inline void *lw_matrix_row(lw_matrix m, int64_t row) {
    return (char *)m.data + row * m.stride * lw_matrix_element_size(m);
}

static inline lw_matrix lw_matrix_block(lw_matrix m, int64_t row, int64_t column, int64_t rows,
                                        int64_t columns) {
    char *corner = (char *)lw_matrix_row(m, row) + column * lw_matrix_element_size(m);
    return (lw_matrix){corner, m.type, rows, columns, m.stride};
}

static inline lw_matrix lw_matrix_rows(lw_matrix m, int64_t first, int64_t count) {
    return lw_matrix_block(m, first, 0, count, m.columns);
}

static inline lw_matrix lw_matrix_columns(lw_matrix m, int64_t first, int64_t count) {
    return lw_matrix_block(m, 0, first, m.rows, count);
}

static inline double lw_matrix_get(lw_matrix m, int64_t row, int64_t column) {
    int64_t at = row * m.stride + column;
    return m.type == LW_FLOAT32 ? ((const float *)m.data)[at] : ((const double *)m.data)[at];
}

static inline void lw_matrix_set(lw_matrix m, int64_t row, int64_t column, double value) {
    int64_t at = row * m.stride + column;
    if (m.type == LW_FLOAT32)
        ((float *)m.data)[at] = (float)value;
    else
        ((double *)m.data)[at] = value;
}

void lw_matrix_clear(lw_matrix m);

/* Copies `from` into the top left corner of `to`, converting the precision. */
void lw_matrix_copy(lw_matrix to, lw_matrix from);

void lw_matrix_transpose(lw_matrix to, lw_matrix from);

/* Copies the lower triangle of a square matrix over the upper. */
void lw_matrix_mirror(lw_matrix m);

#endif
