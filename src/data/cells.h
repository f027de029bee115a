/* Reading blocks of an array's rows and columns, whatever its type, order and home. */
#ifndef LW_DATA_CELLS_H
#define LW_DATA_CELLS_H

#include "base/array.h"
#include "data/matrix.h"
#include "data/text/number.h"

/* An array whose elements are at hand. Reading cannot fail, and threads may share it. */
typedef struct {
    const lw_array *array;
    const char *data;
    void *loaded;
} lw_cells;

/* Borrows the array. Unpacks a compressed one, which is the only way to fail. */
lw_status lw_cells_open(lw_cells *cells, const lw_array *array, lw_error *err);

/* Safe on {0}, and after a failed open. */
void lw_cells_close(lw_cells *cells);

/* These declare cells that are closed, and a pointer to an array that is freed unless it is NULL,
 * when their block is left. */
#define LW_LOCAL_CELLS(name) __attribute__((cleanup(lw_cells_close))) lw_cells name = {0}
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define LW_LOCAL_ARRAY(name) __attribute__((cleanup(lw_array_release))) lw_array *name = NULL

static inline void lw_array_release(lw_array **array) {
    lw_array_free(*array);
}

/* Fills `out` from the listed rows, starting at `column`. Text reads as NaN. */
void lw_cells_gather(const lw_cells *cells, const int64_t *rows, int64_t column, lw_matrix out);

/* Fills `out` from the block whose corner is at `row` and `column`. */
void lw_cells_read(const lw_cells *cells, int64_t row, int64_t column, lw_matrix out);

double lw_cells_number(const lw_cells *cells, int64_t row, int64_t column);

/* For an array of LW_TEXT. NULL is a missing value. */
const char *lw_cells_text(const lw_cells *cells, int64_t row, int64_t column);

/* Copies `count` whole rows of numbers from `first` on to `out`, as files store them: in their own
 * type, in C order and little-endian. */
void lw_cells_copy(const lw_cells *cells, int64_t first, int64_t count, char *out);

/* For an array of LW_INT64 or LW_UINT64, whose elements a double would round. */
uint64_t lw_cells_bits(const lw_cells *cells, int64_t row, int64_t column);

/* Appends one number in decimal. A 64-bit integer keeps every digit. */
void lw_cells_format(const lw_cells *cells, int64_t row, int64_t column, lw_text *out);

/* The unsigned integer in `size` bytes at `at`, which need not be aligned. */
uint64_t lw_unsigned_at(const void *at, int size, bool big_endian);

/* The whole array as a new matrix in `pool`. */
lw_status lw_array_to_matrix(const lw_array *array, lw_type type, lw_pool *pool, lw_matrix *out,
                             lw_error *err);

/* A new array of two axes with a copy of the matrix. */
lw_status lw_array_from_matrix(lw_matrix m, lw_array **array, lw_error *err);

#endif
