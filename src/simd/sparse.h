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

/* Results are cut into strips of this many columns, whose sums stay in registers. */
enum { LW_STRIP = 64 };

/* Rows of `b` and `c` are touched up to a multiple of LW_PAD columns. */
typedef struct {
    /* Lists the values that are not zero, and returns their number. */
    int64_t (*list)(const float *values, int64_t count, lw_entry *entries);

    /* c = scale a b */
    void (*multiply)(lw_sparse a, float scale, lw_matrix b, lw_matrix c);

    /* c = scale a b', for a `c` of one strip. `scratch` holds LW_STRIP floats for each padded
     * column of `b`. */
    void (*multiply_transposed)(lw_sparse a, float scale, lw_matrix b, lw_matrix c, float *scratch);

    /* c += a b, for a small `b` and a large `c`, which is passed over once and in order. */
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
