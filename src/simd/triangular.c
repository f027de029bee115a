#include "simd/triangular.h"

#include "simd/turn.h"

#if defined(__AVX512F__)

enum { BLOCK = LW_TRIANGULAR_BLOCK, ROWS = 8, VECTORS = 3, PANEL = VECTORS * LANES };

/* Which matrix of c = a b is triangular. Its diagonal starts in its top left corner. */
typedef enum { NONE, LOWER_A, LOWER_B, UPPER_B, LOWER_C } triangle;

static __mmask16 first_lanes(int64_t count) {
    return count >= LANES ? 0xffff : count > 0 ? (1U << count) - 1 : 0;
}

/* Packs b in panels of PANEL columns, filled up with zeros. */
static void pack(lw_matrix b, triangle shape, float *packed) {
    for (int64_t k = 0; k < b.rows; k++) {
        const float *row = lw_matrix_row(b, k);
        int64_t end = shape == LOWER_B ? k + 1 : b.columns;
        for (int64_t j = 0; j < b.columns; j += LANES) {
            __builtin_prefetch(row + ROWS * b.stride + j, 0, 2);
            store(packed + j / PANEL * PANEL * b.rows + k * PANEL + j % PANEL,
                  _mm512_maskz_loadu_ps(first_lanes(end - j), row + j));
        }
    }
}

/* The same for the transpose of `from`, of which UPPER_B reads the lower triangle. */
static void pack_transposed(lw_matrix from, triangle shape, float *packed) {
    int64_t depth = from.columns;
    for (int64_t j = 0; j < from.rows; j += LANES) {
        const float *rows = lw_matrix_row(from, j);
        float *out = packed + j / PANEL * PANEL * depth + j % PANEL;
        int64_t count = LW_MIN(LANES, from.rows - j), k = 0, full = shape == UPPER_B ? j : depth;
        for (; count == LANES && k + TURN_COLUMNS <= full; k += TURN_COLUMNS) {
            for (int64_t i = k % LANES; i < k % LANES + TURN_COLUMNS; i++)
                __builtin_prefetch(rows + (LANES + i) * from.stride + k, 0, 2);
            turn_block(rows + k, from.stride, out + k * PANEL, PANEL);
        }
        for (int64_t end = shape == UPPER_B ? LW_MIN(j + PANEL, depth) : depth; k < end; k++) {
            store(out + k * PANEL, splat(0));
            for (int64_t i = shape == UPPER_B ? LW_MAX(k - j, 0) : 0; i < count; i++)
                out[k * PANEL + i] = rows[i * from.stride + k];
        }
    }
}

typedef struct {
    const float *a, *b; /* the rows of a are BLOCK apart, and those of b PANEL */
    const float *ahead; /* `depth` / 4 lines of the cache are fetched from here */
    int64_t depth;
    float alpha;
    bool add;
    lw_matrix c;      /* ends where the product ends */
    int64_t diagonal; /* the last column of c that its first row has */
} tile;

LW_INLINE void multiply_tile(int vectors, const tile *t) {
    vec sum[ROWS][VECTORS];
    float *c = t->c.data;
    LW_UNROLL for (int i = 0; i < ROWS; i++) {
        LW_UNROLL for (int j = 0; j < vectors; j++) {
            sum[i][j] = splat(0);
            __builtin_prefetch(c + i * t->c.stride + j * LANES, 1, 2);
        }
    }
    const float *a = t->a, *b = t->b, *ahead = t->ahead;
    for (int64_t k = t->depth; k > 0; k--, a++, b += PANEL, ahead += LANES / 4) {
        __builtin_prefetch(ahead, 0, 2);
        LW_UNROLL for (int i = 0; i < ROWS; i++) {
            LW_UNROLL for (int j = 0; j < vectors; j++) {
                sum[i][j] += a[i * BLOCK] * load(b + j * LANES);
            }
        }
    }
    LW_UNROLL for (int i = 0; i < ROWS; i++) {
        int64_t end = i < t->c.rows ? LW_MIN(t->c.columns, t->diagonal + i + 1) : 0;
        LW_UNROLL for (int j = 0; j < vectors; j++) {
            float *out = c + i * t->c.stride + j * LANES;
            __mmask16 lanes = first_lanes(end - j * LANES);
            vec before = _mm512_maskz_loadu_ps(t->add ? lanes : 0, out);
            _mm512_mask_storeu_ps(out, lanes, before + t->alpha * sum[i][j]);
        }
    }
}

static void multiply_any_tile(const tile *t) {
    int64_t columns = LW_MIN(t->c.columns, t->diagonal + ROWS);
    if (columns > 2 * LANES)
        multiply_tile(3, t);
    else if (columns > LANES)
        multiply_tile(2, t);
    else
        multiply_tile(1, t);
}

/* c = alpha a b, or that added, for a packed b. Rows of a are copied first, so c may be a. */
static void multiply(float alpha, lw_matrix a, const float *packed, triangle shape, bool add,
                     lw_matrix c) {
    float strip[ROWS][BLOCK] __attribute__((aligned(64)));
    for (int64_t top = 0; top < c.rows; top += ROWS) {
        int64_t depth = shape == LOWER_A ? LW_MIN(a.columns, top + ROWS) : a.columns;
        for (int64_t i = 0; i < ROWS; i++) {
            const float *row = lw_matrix_row(a, LW_MIN(top + i, c.rows - 1));
            int64_t end = shape == LOWER_A ? LW_MIN(top + i + 1, c.rows) : depth;
            for (int64_t k = 0; k < depth; k += LANES)
                store(strip[i] + k, _mm512_maskz_loadu_ps(first_lanes(end - k), row + k));
        }
        int64_t columns = shape == LOWER_C ? LW_MIN(c.columns, top + ROWS) : c.columns;
        for (int64_t left = 0; left < columns; left += PANEL) {
            int64_t first = shape == LOWER_B ? left : 0;
            int64_t end = shape == UPPER_B ? LW_MIN(depth, left + PANEL) : depth;
            multiply_any_tile(&(tile){
                *strip + first, packed + left * a.columns + first * PANEL,
                lw_matrix_row(a, LW_MIN(top + ROWS + left / PANEL, c.rows - 1)), end - first, alpha,
                add, lw_matrix_block(c, top, left, c.rows - top, c.columns - left),
                shape == LOWER_C ? top - left : PANEL});
        }
    }
}

/* The side of blocks that divide `size` evenly, in whole panels. */
static int64_t block_for(int64_t size) {
    int64_t count = (size + BLOCK - 1) / BLOCK;
    return count ? lw_round_up((size + count - 1) / count, PANEL) : BLOCK;
}

static void self(float alpha, lw_matrix a, bool add, lw_matrix c, float *work) {
    int64_t width = block_for(c.rows), depth = block_for(a.columns);
    for (int64_t k = 0; k < a.columns; k += depth) {
        for (int64_t j = 0; j < c.rows; j += width) {
            lw_matrix rows = lw_matrix_block(a, j, k, c.rows - j, LW_MIN(depth, a.columns - k));
            int64_t count = LW_MIN(width, rows.rows);
            pack_transposed(lw_matrix_rows(rows, 0, count), NONE, work);
            multiply(alpha, rows, work, LOWER_C, add || k > 0,
                     lw_matrix_block(c, j, j, rows.rows, count));
        }
    }
}

/* Blocks of columns are replaced in the order in which no later one needs them. */
static void right(lw_matrix l, bool transposed, lw_matrix b, float *work) {
    int64_t size = l.rows, side = block_for(size), step = transposed ? -side : side;
    for (int64_t j = transposed ? lw_round_up(size, side) - side : 0; j >= 0 && j < size;
         j += step) {
        lw_matrix out = lw_matrix_columns(b, j, LW_MIN(side, size - j));
        for (int64_t k = j; k >= 0 && k < size; k += step) {
            lw_matrix in = lw_matrix_columns(b, k, LW_MIN(side, size - k));
            triangle shape = k != j ? NONE : transposed ? UPPER_B : LOWER_B;
            if (transposed)
                pack_transposed(lw_matrix_block(l, j, k, out.columns, in.columns), shape, work);
            else
                pack(lw_matrix_block(l, k, j, in.columns, out.columns), shape, work);
            multiply(1, in, work, shape, k != j, out);
        }
    }
}

/* From the last block of rows up: each replaces itself, and adds to those below it. */
static void left(float alpha, lw_matrix l, lw_matrix b, float *work) {
    int64_t size = l.rows, side = block_for(size), width = block_for(b.columns);
    for (int64_t j = 0; j < b.columns; j += width) {
        lw_matrix part = lw_matrix_columns(b, j, LW_MIN(width, b.columns - j));
        for (int64_t k = lw_round_up(size, side) - side; k >= 0; k -= side) {
            int64_t count = LW_MIN(side, size - k), below = size - k - count;
            lw_matrix own = lw_matrix_rows(part, k, count);
            pack(own, NONE, work);
            multiply(alpha, lw_matrix_block(l, k, k, count, count), work, LOWER_A, false, own);
            multiply(alpha, lw_matrix_block(l, k + count, k, below, count), work, NONE, true,
                     lw_matrix_rows(part, k + count, below));
        }
    }
}

const lw_triangular_loops LW_SIMD_TABLE(triangular) = {self, right, left};
#else
const lw_triangular_loops LW_SIMD_TABLE(triangular) = {0};
#endif
