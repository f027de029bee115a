#include "data/matrix.h"

#include <string.h>

lw_matrix lw_matrix_raw(lw_pool *pool, lw_type type, int64_t rows, int64_t columns) {
    lw_matrix m = {NULL, type, rows, columns, lw_round_up(columns, LW_PAD)};
    /* Rows a multiple of a kilobyte apart would compete for the same cache sets. */
    if (m.stride >= 256 && m.stride % 128 == 0) m.stride += LW_PAD;
    m.data = lw_pool_raw(pool, lw_product(rows, m.stride), lw_matrix_element_size(m));
    return m;
}

lw_matrix lw_matrix_new(lw_pool *pool, lw_type type, int64_t rows, int64_t columns) {
    lw_matrix m = lw_matrix_raw(pool, type, rows, columns);
    if (m.data) lw_matrix_clear(lw_matrix_columns(m, 0, m.stride));
    return m;
}

void lw_matrix_clear(lw_matrix m) {
    for (int64_t i = 0; i < m.rows; i++)
        memset(lw_matrix_row(m, i), 0, m.columns * lw_matrix_element_size(m));
}

void lw_matrix_copy(lw_matrix to, lw_matrix from) {
    if (from.columns == 0) return; /* it may have no data at all */
    for (int64_t i = 0; i < from.rows; i++) {
        void *out = lw_matrix_row(to, i);
        const void *in = lw_matrix_row(from, i);
        if (to.type == from.type)
            memcpy(out, in, from.columns * lw_matrix_element_size(from));
        else if (to.type == LW_FLOAT32)
            for (int64_t j = 0; j < from.columns; j++)
                ((float *)out)[j] = (float)((const double *)in)[j];
        else
            for (int64_t j = 0; j < from.columns; j++) ((double *)out)[j] = ((const float *)in)[j];
    }
}

void lw_matrix_transpose(lw_matrix to, lw_matrix from) {
    enum { TILE = 16 };
    for (int64_t top = 0; top < from.rows; top += TILE)
        for (int64_t j = 0; j < from.columns; j++)
            for (int64_t i = top; i < LW_MIN(top + TILE, from.rows); i++)
                lw_matrix_set(to, j, i, lw_matrix_get(from, i, j));
}

void lw_matrix_mirror(lw_matrix m) {
    enum { TILE = 32 };
#pragma omp parallel for schedule(dynamic) if (m.rows > 1024)
    for (int64_t top = 0; top < m.rows; top += TILE)
        for (int64_t left = top; left < m.rows; left += TILE)
            for (int64_t i = top; i < LW_MIN(top + TILE, m.rows); i++)
                for (int64_t j = LW_MAX(left, i + 1); j < LW_MIN(left + TILE, m.rows); j++)
                    lw_matrix_set(m, i, j, lw_matrix_get(m, j, i));
}
