/* A symmetric float64 matrix in half the memory, and its Cholesky factor.
 *
 * The lower triangle is cut into strips of rows. Each strip is a plain matrix that ends at the
 * diagonal, so all the work is BLAS on large blocks. */
#ifndef LW_LINALG_TRIANGLE_H
#define LW_LINALG_TRIANGLE_H

#include "base/job.h"
#include "data/matrix.h"

typedef struct {
    int64_t size, height, count; /* rows in all, rows of a full strip, and strips */
    lw_matrix *strips;
} lw_triangle;

/* The height at which BLAS runs at full speed and little memory is wasted. */
int64_t lw_triangle_height(int64_t size);
double lw_triangle_memory(int64_t size);

/* Not cleared. On failure the pool says so. */
lw_triangle lw_triangle_new(lw_pool *pool, int64_t size, int64_t height);

/* Holds the columns 0 ... row. */
static inline double *lw_triangle_row(lw_triangle t, int64_t row) {
    return lw_matrix_row(t.strips[row / t.height], row % t.height);
}

/* The two parts of a strip. */
static inline lw_matrix lw_before_diagonal(lw_matrix strip) {
    return lw_matrix_columns(strip, 0, strip.columns - strip.rows);
}

static inline lw_matrix lw_on_diagonal(lw_matrix strip) {
    return lw_matrix_columns(strip, strip.columns - strip.rows, strip.rows);
}

/* The top left corner that the first `count` strips make. */
static inline lw_triangle lw_triangle_head(lw_triangle t, int64_t count) {
    return (lw_triangle){LW_MIN(t.size, count * t.height), t.height, count, t.strips};
}

/* The columns of L under the strips from `first` to before `end`, given the earlier ones. */
lw_status lw_triangle_eliminate(lw_triangle t, int64_t first, int64_t end, lw_job *job,
                                lw_error *err);

/* Replaces the matrix by L, where a = L L'. Fails with LW_ERR_NUMERIC if it is not positive
 * definite. Runs as a stage of `job`, which may be NULL. */
lw_status lw_triangle_cholesky(lw_triangle t, lw_job *job, lw_error *err);

/* Replace b by the solution x of L x = b, of L' x = b, and of L L' x = b. */
void lw_triangle_forward(lw_triangle factor, lw_matrix b);
void lw_triangle_backward(lw_triangle factor, lw_matrix b);
void lw_triangle_solve(lw_triangle factor, lw_matrix b);

#endif
