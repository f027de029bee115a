#include "linalg/schur.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "simd/real/symmetric.h"

/* Of the residual, as a share of the right-hand side: far below any model's own error. */
#define TOLERANCE 1e-6

/* Vectors have all the rows; the first `lead` are the eliminated ones. */
typedef struct {
    lw_triangle a;
    int64_t leading, lead;
    lw_matrix *blocks; /* for each strip, the Cholesky factor of its block of the complement */
    double *solution, *residual, *direction, *product, *preconditioned;
    lw_matrix shares; /* a row of partial sums for each thread */
    lw_job *job;
} complement;

static int64_t top_of(lw_matrix strip) {
    return strip.columns - strip.rows;
}

static double dot(const complement *s, const double *x, const double *y) {
    double sum = 0;
    for (int64_t i = s->lead; i < s->a.size; i++) sum += x[i] * y[i];
    return sum;
}

/* With G the eliminated columns of the other rows: tail -= G head, or head -= G' tail. */
static void subtract_coupling(const complement *s, lw_orientation as, const double *from,
                              double *to) {
    bool up = as == LW_TRANSPOSED;
    for (const lw_matrix *strip = s->a.strips + s->leading; strip < s->a.strips + s->a.count;
         strip++)
        cblas_dgemv(CblasRowMajor, up ? CblasTrans : CblasNoTrans, strip->rows, s->lead, -1,
                    strip->data, strip->stride, from + (up ? top_of(*strip) : 0), 1, 1,
                    to + (up ? 0 : top_of(*strip)), 1);
}

/* One thread's rows of a strip of the uneliminated matrix, times x. */
static void multiply_rows(const complement *s, lw_matrix strip, int64_t first, int64_t end,
                          const double *x, double *sums) {
    const lw_symmetric_loops *loops = lw_simd_symmetric(LW_FLOAT64);
    int64_t top = top_of(strip), left = top + first;
    loops->both_ways(lw_matrix_block(strip, first, s->lead, end - first, left - s->lead), x + left,
                     x + s->lead, sums + left, sums + s->lead);
    for (int64_t i = first; i < end; i++) {
        loops->both_ways(lw_matrix_block(strip, i, left, 1, i - first), x + top + i, x + left,
                         sums + top + i, sums + left);
        sums[top + i] += lw_matrix_get(strip, i, top + i) * x[top + i];
    }
}

/* product = (A - G G') direction */
static void multiply(const complement *s) {
    double *x = s->direction, *y = s->product;
    int64_t parts = s->shares.rows;
    lw_matrix_clear(s->shares);
#pragma omp parallel for
    for (int64_t part = 0; part < parts; part++) {
        for (int64_t i = s->leading; i < s->a.count; i++) {
            lw_matrix strip = s->a.strips[i];
            multiply_rows(s, strip, strip.rows * part / parts, strip.rows * (part + 1) / parts, x,
                          lw_matrix_row(s->shares, part));
        }
    }
    memset(y, 0, s->a.size * sizeof *y);
    for (int64_t part = 0; part < parts; part++)
        for (int64_t i = s->lead; i < s->a.size; i++) y[i] += lw_matrix_get(s->shares, part, i);
    subtract_coupling(s, LW_TRANSPOSED, x, y);
    for (int64_t i = 0; i < s->lead; i++) y[i] = -y[i];
    subtract_coupling(s, LW_PLAIN, y, y);
}

static void precondition(const complement *s) {
    memcpy(s->preconditioned, s->residual, s->a.size * sizeof *s->residual);
#pragma omp parallel for
    for (int64_t i = s->leading; i < s->a.count; i++) {
        lw_matrix block = s->blocks[i];
        for (int pass = 0; pass < 2; pass++)
            cblas_dtrsv(CblasRowMajor, CblasLower, pass ? CblasTrans : CblasNoTrans, CblasNonUnit,
                        block.rows, block.data, block.stride,
                        s->preconditioned + top_of(s->a.strips[i]), 1);
    }
}

/* From the complement's right-hand side in `residual` to the tail of `solution`. */
static bool iterate(const complement *s, double goal, int64_t iterations) {
    double agreement = INFINITY, start = dot(s, s->residual, s->residual);
    int64_t shown = 0;
    if (s->job) lw_job_stage(s->job, "iterating", 1000);
    for (int64_t done = 0;; done++) {
        double left = dot(s, s->residual, s->residual);
        if (left <= goal) return true;
        int64_t gained =
            (int64_t)fmax(1000 * log(start / left) / log(start / goal) - (double)shown, 0);
        shown += gained;
        if (done == iterations || !lw_job_advance(s->job, gained)) return false;
        precondition(s);
        double before = agreement;
        agreement = dot(s, s->residual, s->preconditioned);
        for (int64_t i = s->lead; i < s->a.size; i++)
            s->direction[i] = s->preconditioned[i] + agreement / before * s->direction[i];
        multiply(s);
        double step = agreement / dot(s, s->direction, s->product);
        if (!(step > 0 && isfinite(step))) return false;
        for (int64_t i = s->lead; i < s->a.size; i++) {
            s->solution[i] += step * s->direction[i];
            s->residual[i] -= step * s->product[i];
        }
    }
}

static bool solve_column(const complement *s, lw_matrix b, int64_t iterations, lw_matrix x) {
    lw_triangle head = lw_triangle_head(s->a, s->leading);
    lw_matrix residual = lw_matrix_over(s->residual, LW_FLOAT64, b.rows, 1);
    lw_matrix solution = lw_matrix_over(s->solution, LW_FLOAT64, b.rows, 1);
    lw_matrix_copy(residual, b);
    lw_matrix_clear(solution);
    double goal = TOLERANCE * TOLERANCE * dot(s, s->residual, s->residual);
    lw_triangle_forward(head, residual);
    subtract_coupling(s, LW_PLAIN, s->residual, s->residual);
    if (!iterate(s, goal, iterations)) return false;
    memcpy(s->solution, s->residual, s->lead * sizeof *s->solution);
    subtract_coupling(s, LW_TRANSPOSED, s->solution, s->solution);
    lw_triangle_backward(head, solution);
    lw_matrix_copy(x, solution);
    return true;
}

static bool factor_blocks(const complement *s, lw_pool *pool) {
    for (int64_t i = s->leading; i < s->a.count; i++) {
        lw_matrix strip = s->a.strips[i];
        lw_matrix block = s->blocks[i] = lw_matrix_raw(pool, LW_FLOAT64, strip.rows, strip.rows);
        if (!block.data) return false;
        for (int64_t row = 0; row < block.rows; row++)
            memcpy(lw_matrix_row(block, row), lw_matrix_row(lw_on_diagonal(strip), row),
                   (row + 1) * sizeof(double));
        lw_multiply_self(-1, lw_matrix_columns(strip, 0, s->lead), LW_PLAIN, 1, block);
        if (!lw_cholesky(block) || !lw_job_advance(s->job, 0)) return false;
    }
    return true;
}

/* Leaves b as it was unless every column converges. */
static bool solve_by_iterating(lw_triangle a, int64_t leading, int64_t iterations, lw_matrix b,
                               lw_job *job) {
    lw_pool pool = {0};
    complement s = {a, leading, leading * a.height, LW_NEW(&pool, lw_matrix, a.count), .job = job};
    double **vectors[] = {&s.solution, &s.residual, &s.direction, &s.product, &s.preconditioned};
    for (int i = 0; i < LW_COUNT(vectors); i++) *vectors[i] = LW_NEW(&pool, double, a.size);
    s.shares = lw_matrix_new(&pool, LW_FLOAT64, lw_threads(), a.size);
    lw_matrix x = lw_matrix_new(&pool, LW_FLOAT64, b.rows, b.columns);
    bool solved = !pool.failed && factor_blocks(&s, &pool);
    for (int64_t k = 0; solved && k < b.columns; k++)
        solved =
            solve_column(&s, lw_matrix_columns(b, k, 1), iterations, lw_matrix_columns(x, k, 1));
    if (solved) lw_matrix_copy(b, x);
    lw_pool_free(&pool);
    return solved;
}

lw_status lw_schur_solve(lw_triangle a, int64_t leading, int64_t iterations, lw_matrix b,
                         lw_job *job, lw_error *err) {
    if (leading > 0) LW_TRY(lw_triangle_eliminate(a, 0, leading, job, err));
    if (iterations > 0 && solve_by_iterating(a, leading, iterations, b, job)) return LW_OK;
    LW_TRY(lw_triangle_eliminate(a, leading, a.count, job, err));
    lw_triangle_solve(a, b);
    return LW_OK;
}
