/* The product of a symmetric matrix with a vector, reading each entry of its triangle once. */
#ifndef LW_SIMD_REAL_SYMMETRIC_H
#define LW_SIMD_REAL_SYMMETRIC_H

#include "data/matrix.h"
#include "simd/isa.h"

typedef struct {
    /* For a block off the diagonal: row_sums += block x_columns, column_sums += block' x_rows. */
    void (*both_ways)(lw_matrix block, const void *x_rows, const void *x_columns, void *row_sums,
                      void *column_sums);
} lw_symmetric_loops;

LW_SIMD_DECLARE_REAL(lw_symmetric_loops, symmetric)

#endif
