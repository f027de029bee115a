/* Block Lanczos with full reorthogonalisation and no restarts. Vectors are rows. */
#include <float.h>
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "linalg/solvers.h"
#include "simd/real/band.h"

enum { BLOCK = LW_BAND, MOST_ROUNDS = 6 };

typedef struct {
    lw_matrix a, basis;
    int64_t size;              /* rows of the basis that have been multiplied; one block follows */
    lw_matrix diagonal, below; /* the blocks of basis a basis', stacked */
    lw_matrix image, spare;    /* a block of rows each */
    lw_matrix in, out;         /* the same as columns, for the product */
    lw_matrix overlap;
    void *work;
    lw_random random;
} krylov;

int64_t lw_lanczos_limit(int64_t n, int64_t rank) {
    return LW_MIN(n / 2, 8 * rank + 512) / BLOCK * BLOCK;
}

static void randomise(krylov *space, lw_matrix rows) {
    for (int64_t i = 0; i < rows.rows; i++)
        for (int64_t j = 0; j < rows.columns; j++)
            lw_matrix_set(rows, i, j, lw_random_bits(&space->random) * 0x1p-31 - 1);
}

static void remove_span(krylov *space, lw_matrix block, int64_t first, int64_t count) {
    lw_matrix known = lw_matrix_rows(space->basis, first, count),
              overlap = lw_matrix_columns(space->overlap, 0, count);
    if (count == 0) return;
    lw_multiply(1, block, LW_PLAIN, known, LW_TRANSPOSED, 0, overlap);
    lw_multiply(-1, overlap, LW_PLAIN, known, LW_PLAIN, 1, block);
}

/* Makes the rows nearly orthonormal through their Gram matrix. A direction that has vanished, as
 * when the matrix's range is used up, starts again at random. `*sound` tells that they were so
 * already, up to a factor of 2, and that one pass has therefore sufficed. */
static lw_status normalise(krylov *space, lw_matrix block, bool *sound, lw_error *err) {
    double entries[BLOCK * BLOCK], squares[BLOCK];
    lw_matrix gram = lw_matrix_over(entries, block.type, BLOCK, BLOCK);
    lw_multiply(1, block, LW_PLAIN, block, LW_TRANSPOSED, 0, gram);
    LW_TRY(lw_eigen_dense(gram, squares, err));
    double least = squares[0] * (block.type == LW_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    for (int i = 0; i < BLOCK; i++)
        for (int j = 0; j < BLOCK; j++)
            lw_matrix_set(gram, i, j,
                          lw_matrix_get(gram, i, j) / sqrt(fmax(fmax(squares[i], least), FLT_MIN)));
    lw_multiply(1, gram, LW_PLAIN, block, LW_PLAIN, 0, space->spare);
    lw_matrix_copy(block, space->spare);
    for (int i = 0; i < BLOCK; i++)
        if (fabs(squares[i]) < FLT_MIN) randomise(space, lw_matrix_rows(block, i, 1));
    *sound = squares[BLOCK - 1] > 0.25 && squares[0] < 4;
    return LW_OK;
}

/* Makes the block after `size` orthonormal, and orthogonal to all before it. */
static lw_status orthonormalise(krylov *space, bool *sound, lw_error *err) {
    lw_matrix block = lw_matrix_rows(space->basis, space->size, BLOCK);
    int64_t recent = LW_MIN(space->size, 2 * BLOCK);
    remove_span(space, block, space->size - recent, recent);
    LW_TRY(normalise(space, block, sound, err));
    *sound = false;
    for (int round = 0; round < MOST_ROUNDS && !*sound; round++) {
        remove_span(space, block, 0, space->size);
        LW_TRY(normalise(space, block, sound, err));
    }
    return LW_OK;
}

static lw_status extend(krylov *space, bool *sound, lw_error *err) {
    int64_t at = space->size;
    lw_matrix block = lw_matrix_rows(space->basis, at, BLOCK),
              next = lw_matrix_rows(space->basis, at + BLOCK, BLOCK);
    lw_matrix_transpose(space->in, block);
    lw_simd_band(block.type)
        ->multiply(space->a, space->in.data, space->out.data, space->work, lw_threads());
    lw_matrix_transpose(space->image, space->out);
    lw_matrix_copy(next, space->image);
    space->size += BLOCK;
    LW_TRY(orthonormalise(space, sound, err));
    lw_multiply(1, block, LW_PLAIN, space->image, LW_TRANSPOSED, 0,
                lw_matrix_rows(space->diagonal, at, BLOCK));
    lw_multiply(1, next, LW_PLAIN, space->image, LW_TRANSPOSED, 0,
                lw_matrix_rows(space->below, at, BLOCK));
    return LW_OK;
}

/* The norm of a x - value x for the Ritz vector with these coordinates. */
static double residual(const krylov *space, const double *coordinates) {
    int64_t last = space->size - BLOCK;
    double square = 0;
    for (int i = 0; i < BLOCK; i++) {
        double sum = 0;
        for (int j = 0; j < BLOCK; j++)
            sum += lw_matrix_get(space->below, last + i, j) * coordinates[last + j];
        square += sum * sum;
    }
    return sqrt(square);
}

/* How many leading pairs answer the request: 0 if more steps are needed, -1 if none will help. */
static int64_t count_converged(const krylov *space, const lw_spectrum_request *request,
                               const double *values, lw_matrix ritz) {
    double zero = values[0] * lw_null_level(space->a.rows, space->a.type);
    /* Heights above the bottom count, since adding a multiple of I changes no vector. */
    double bottom = values[ritz.rows - 1];
    int64_t count = 0;
    while (count < request->rank) {
        int64_t end =
            values[count] <= zero ? count + 1 : lw_tie_end(values, ritz.rows, count, space->a.type);
        /* A block finds at most BLOCK copies of one eigenvalue. */
        if (end - count >= BLOCK) return -1;
        for (; count < end; count++)
            if (residual(space, lw_matrix_row(ritz, count)) >
                fmax(request->tolerance * (values[count] - bottom), zero))
                return 0;
    }
    return count;
}

static lw_status extract(const krylov *space, const lw_spectrum_request *request,
                         const double *values, lw_matrix ritz, lw_pool *pool, lw_spectrum *spectrum,
                         lw_error *err) {
    lw_type type = space->a.type;
    int64_t count = ritz.rows, n = space->a.rows, columns = request->y.columns;
    lw_matrix basis = lw_matrix_rows(space->basis, 0, space->size),
              y = lw_matrix_new(pool, type, n, columns);
    lw_matrix rotation = lw_matrix_new(pool, type, count, space->size),
              projected = lw_matrix_new(pool, type, space->size, columns);
    spectrum->values = LW_NEW(&spectrum->pool, double, count);
    spectrum->projections = lw_matrix_new(&spectrum->pool, type, count, columns);
    if (request->vectors) spectrum->vectors = lw_matrix_new(&spectrum->pool, type, count, n);
    if (pool->failed || spectrum->pool.failed) return lw_fail_memory(err);
    lw_matrix_copy(rotation, ritz);
    lw_matrix_copy(y, request->y);
    lw_multiply(1, basis, LW_PLAIN, y, LW_PLAIN, 0, projected);
    lw_multiply(1, rotation, LW_PLAIN, projected, LW_PLAIN, 0, spectrum->projections);
    if (request->vectors) lw_multiply(1, rotation, LW_PLAIN, basis, LW_PLAIN, 0, spectrum->vectors);
    for (int64_t i = 0; i < count; i++) spectrum->values[i] = values[i];
    spectrum->count = count;
    return LW_OK;
}

/* Solves the projected problem, and fills the spectrum if that has converged. */
static lw_status try_to_finish(const krylov *space, const lw_spectrum_request *request,
                               lw_spectrum *spectrum, bool *hopeful, lw_error *err) {
    lw_pool pool = {0};
    int64_t size = space->size, count = 0;
    lw_matrix ritz = lw_matrix_new(&pool, LW_FLOAT64, size, size);
    double *values = LW_NEW(&pool, double, size);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    for (int64_t at = 0; status == LW_OK && at < size; at += BLOCK) {
        lw_matrix_copy(lw_matrix_block(ritz, at, at, BLOCK, BLOCK),
                       lw_matrix_rows(space->diagonal, at, BLOCK));
        if (at + BLOCK < size)
            lw_matrix_copy(lw_matrix_block(ritz, at + BLOCK, at, BLOCK, BLOCK),
                           lw_matrix_rows(space->below, at, BLOCK));
    }
    if (status == LW_OK) status = lw_eigen_dense(ritz, values, err);
    if (status == LW_OK) count = count_converged(space, request, values, ritz);
    if (count > 0)
        status =
            extract(space, request, values, lw_matrix_rows(ritz, 0, count), &pool, spectrum, err);
    *hopeful = count == 0;
    lw_pool_free(&pool);
    return status;
}

static lw_status iterate(krylov *space, const lw_spectrum_request *request, lw_spectrum *spectrum,
                         lw_error *err) {
    int64_t limit = space->diagonal.rows, check_at = 2 * request->rank + 2 * BLOCK,
            left = request->work;
    int64_t work_per_step = request->work * BLOCK / (3 * request->rank + 64);
    bool hopeful;
    randomise(space, lw_matrix_rows(space->basis, 0, BLOCK));
    LW_TRY(orthonormalise(space, &hopeful, err));
    while (hopeful && space->size < limit) {
        LW_TRY(extend(space, &hopeful, err));
        int64_t work = LW_MIN(left, work_per_step);
        left -= work;
        if (!lw_job_advance(request->job, work)) return lw_fail_cancelled(err);
        if (!hopeful || space->size <= request->rank || space->size < LW_MIN(check_at, limit))
            continue;
        LW_TRY(try_to_finish(space, request, spectrum, &hopeful, err));
        /* A check costs about as much as 6 size^3 / n^2 further vectors; space them accordingly. */
        check_at = space->size + (int64_t)(16 * pow(space->size, 3) / pow(space->a.rows, 2));
        check_at = LW_MIN(check_at, space->size * 5 / 4);
    }
    if (spectrum->count > 0) lw_job_advance(request->job, left);
    return LW_OK;
}

lw_status lw_spectrum_by_lanczos(lw_matrix a, const lw_spectrum_request *request,
                                 lw_spectrum *spectrum, lw_error *err) {
    lw_pool pool = {0};
    int64_t n = a.rows, limit = lw_lanczos_limit(n, request->rank);
    krylov space = {
        .a = a,
        .basis = lw_matrix_raw(&pool, a.type, limit + BLOCK, n),
        .diagonal = lw_matrix_new(&pool, a.type, limit, BLOCK),
        .below = lw_matrix_new(&pool, a.type, limit, BLOCK),
        .image = lw_matrix_new(&pool, a.type, BLOCK, n),
        .spare = lw_matrix_new(&pool, a.type, BLOCK, n),
        .in = lw_matrix_new(&pool, a.type, n, BLOCK),
        .out = lw_matrix_new(&pool, a.type, n, BLOCK),
        .overlap = lw_matrix_new(&pool, a.type, BLOCK, limit),
        .work = lw_pool_raw(&pool, lw_simd_band(a.type)->workspace(n, 0, lw_threads()),
                            lw_matrix_element_size(a)),
        .random = lw_random_stream(0, "lanczos", 0),
    };
    lw_status status = pool.failed ? lw_fail_memory(err) : iterate(&space, request, spectrum, err);
    lw_pool_free(&pool);
    return status;
}
