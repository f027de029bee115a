/* Products whose left operand is mostly zero, as the states of binary units are. All on floats. */
#ifndef LW_SIMD_SPARSE_H
#define LW_SIMD_SPARSE_H

#include "core/matrix.h"
#include "simd/isa.h"

typedef struct {
    int32_t index;
    float value;
} lw_entry;

/* Row i has the entries from starts[i] up to starts[i + 1]. */
typedef struct {
    int64_t rows;
    int64_t *starts;
    lw_entry *entries;
} lw_sparse;

/* Results are cut into strips of LW_STRIP columns, whose sums stay in registers. The left operand
 * is cut into blocks of LW_SPARSE_BLOCK columns, so that the weights in use stay in the first
 * cache. */
enum { LW_STRIP = 64, LW_SPARSE_BLOCK = 128 };

/* Rows of `b` and `c` are touched up to a multiple of LW_PAD columns. */
typedef struct {
    /* Lists `scale` times the values of a block that are not zero, from list.starts[0] on, in
     * no particular order. There must be room for all values. */
    void (*list)(lw_matrix block, float scale, lw_sparse list);

    /* c = a b, or c += a b */
    void (*multiply)(lw_sparse a, lw_matrix b, bool adds, lw_matrix c);

    /* The same with b', for a `c` of one strip. `scratch` holds a block by a strip. */
    void (*multiply_transposed)(lw_sparse a, lw_matrix b, bool adds, lw_matrix c, float *scratch);

    /* c += a b, for a small `b` and a large `c`, which is passed over once. */
    void (*accumulate)(lw_sparse a, lw_matrix b, lw_matrix c);

    /* The short loops between the products: out = a + scale b; out = scale (a - b); a *= b; and
     * the sum of a b. */
    void (*add)(const float *a, float scale, const float *b, int64_t count, float *out);
    void (*contrast)(const float *a, const float *b, float scale, int64_t count, float *out);
    void (*scale_by)(float *a, const float *b, int64_t count);
    double (*dot)(const float *a, const float *b, int64_t count);
} lw_sparse_loops;

LW_SIMD_DECLARE(lw_sparse_loops, sparse)

#endif
