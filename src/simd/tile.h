/* Matrix products in registers, for operands too thin for BLAS to repay its packing.
 * For the sources in src/simd alone. */
#ifndef LW_SIMD_TILE_H
#define LW_SIMD_TILE_H

#include "simd/vector.h"

#define TILE_ROWS (VECTOR_REGISTERS == 32 ? 8 : 6)
#define TILE_VECTORS 2
#define TILE_COLUMNS (TILE_VECTORS * LANES)

typedef enum { TILE_SET, TILE_ADD, TILE_SUBTRACT } tile_mode;

/* The left operand, a(i, k) = data[i * row + k * step]; swap the two to transpose it. */
typedef struct {
    const real *data;
    int64_t row, step;
} tile_left;

/* One tile of c (=, +=, -=) a b. `rows`, `vectors` and `mode` must be constants. The sums start
 * from zero, so that c is rounded once, and its cache miss hides behind the loop. */
LW_INLINE void tile_one(int rows, int vectors, tile_mode mode, int64_t depth, tile_left a,
                        const real *b, int64_t b_stride, real *c, int64_t c_stride) {
    vec sum[TILE_ROWS][TILE_VECTORS];
    LW_UNROLL for (int i = 0; i < rows; i++) {
        LW_UNROLL for (int j = 0; j < vectors; j++) sum[i][j] = splat(0);
    }
#pragma GCC unroll 2
    for (int64_t k = 0; k < depth; k++, a.data += a.step, b += b_stride) {
        vec right[TILE_VECTORS];
        LW_UNROLL for (int j = 0; j < vectors; j++) right[j] = load(b + j * LANES);
        LW_UNROLL for (int i = 0; i < rows; i++) {
            vec left = splat(a.data[i * a.row]);
            LW_UNROLL for (int j = 0; j < vectors; j++) sum[i][j] += left * right[j];
        }
    }
    LW_UNROLL for (int i = 0; i < rows; i++) {
        LW_UNROLL for (int j = 0; j < vectors; j++) {
            real *out = c + i * c_stride + j * LANES;
            store(out, mode == TILE_SET   ? sum[i][j]
                       : mode == TILE_ADD ? load(out) + sum[i][j]
                                          : load(out) - sum[i][j]);
        }
    }
}

LW_INLINE void tile_strip(int rows, tile_mode mode, int64_t columns, int64_t depth, tile_left a,
                          const real *b, int64_t b_stride, real *c, int64_t c_stride) {
    int64_t j = 0;
    for (; j + LANES < columns; j += TILE_COLUMNS)
        tile_one(rows, TILE_VECTORS, mode, depth, a, b + j, b_stride, c + j, c_stride);
    if (j < columns) tile_one(rows, 1, mode, depth, a, b + j, b_stride, c + j, c_stride);
}

/* c (=, +=, -=) a b, of any size. Rows of b and c are touched up to a whole vector, which the
 * padding of an lw_matrix allows. Keep b small enough for the cache. */
LW_INLINE void tile_product(tile_mode mode, int64_t rows, int64_t columns, int64_t depth,
                            tile_left a, const real *b, int64_t b_stride, real *c,
                            int64_t c_stride) {
    for (int64_t done; rows > 0; rows -= done, a.data += done * a.row, c += done * c_stride) {
        done = rows >= TILE_ROWS ? TILE_ROWS : rows >= 4 ? 4 : 1;
        if (done == TILE_ROWS)
            tile_strip(TILE_ROWS, mode, columns, depth, a, b, b_stride, c, c_stride);
        else if (done == 4)
            tile_strip(4, mode, columns, depth, a, b, b_stride, c, c_stride);
        else
            tile_strip(1, mode, columns, depth, a, b, b_stride, c, c_stride);
    }
}

#endif
