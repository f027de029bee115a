#include "kernel/ridge/reduced.h"

#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

enum { ITEMS_AT_ONCE = 2048 };

/* Added to W, and the least lambda, since landmarks may repeat. */
static const double JITTER = 1e-8;

/* With W = C C', an item's features are f = C⁻¹ k(landmarks, item), and the problem is linear ridge
 * regression on those. K'K itself would square the condition number. */
typedef struct {
    lw_matrix factor, normal, right; /* C, and the sums of f f' and of f y' */
} feature_sums;

double lw_ridge_reduced_memory(int64_t items, int64_t landmarks, int64_t targets) {
    double m = (double)landmarks;
    return 8 * (m * (3 * m + 2 * ITEMS_AT_ONCE) + (double)targets * (3 * m + 2 * (double)items));
}

static bool factorise_with_ridge(lw_matrix matrix, double ridge) {
    for (int64_t i = 0; i < matrix.rows; i++) ((double *)lw_matrix_row(matrix, i))[i] += ridge;
    return lw_cholesky(matrix);
}

static lw_status fail_singular(lw_error *err) {
    return lw_fail(err, LW_ERR_NUMERIC,
                   "the landmarks' kernel matrix is singular; lower --width or --landmarks");
}

static lw_status add_items(lw_ridge_kernel *kernel, double width, lw_items items,
                           lw_items landmarks, lw_matrix targets, lw_job *job, feature_sums *sums,
                           lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_matrix block = lw_matrix_raw(&pool, LW_FLOAT64, ITEMS_AT_ONCE, landmarks.count);
    if (pool.failed) return lw_fail_memory(err);
    if (job) lw_job_stage(job, "fitting", items.count);
    for (int64_t first = 0; first < items.count; first += ITEMS_AT_ONCE) {
        lw_items part = lw_items_part(items, first, ITEMS_AT_ONCE);
        lw_matrix features = lw_matrix_rows(block, 0, part.count);
        LW_TRY(kernel->fill(kernel, width, part, landmarks, features, err));
        lw_solve_rows(sums->factor, features);
        lw_multiply_self(1, features, LW_TRANSPOSED, 1, sums->normal);
        lw_multiply(1, features, LW_TRANSPOSED, lw_matrix_rows(targets, first, part.count),
                    LW_PLAIN, 1, sums->right);
        if (!lw_job_advance(job, part.count)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

/* Takes a factorisation for each distinct lambda. */
static lw_status solve(const feature_sums *sums, const lw_ridge *ridge, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t m = sums->right.rows, targets = sums->right.columns;
    int64_t *same = LW_NEW(&pool, int64_t, targets);
    lw_matrix system = lw_matrix_raw(&pool, LW_FLOAT64, m, m);
    lw_matrix solution = lw_matrix_raw(&pool, LW_FLOAT64, m, targets);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t first = 0; first < targets; first++) {
        int64_t count = lw_ridge_same_lambda(ridge, targets, first, same);
        if (!count) continue;
        lw_matrix_copy(system, sums->normal);
        if (!factorise_with_ridge(system, fmax(lw_ridge_lambda(ridge, first), JITTER)))
            return fail_singular(err);
        lw_matrix_copy(solution, sums->right);
        lw_cholesky_solve(system, solution);
        for (int64_t k = 0; k < count; k++)
            lw_matrix_copy(lw_matrix_columns(ridge->weights, same[k], 1),
                           lw_matrix_columns(solution, same[k], 1));
    }
    lw_solve_lower_transposed(sums->factor, ridge->weights);
    return LW_OK;
}

lw_status lw_ridge_solve_reduced(lw_ridge_kernel *kernel, const lw_ridge_request *request,
                                 lw_items landmarks, lw_job *job, lw_pool *pool, lw_ridge *ridge,
                                 lw_error *err) {
    LW_LOCAL_POOL(own);
    int64_t m = landmarks.count, columns = request->targets.columns;
    feature_sums sums = {lw_matrix_new(&own, LW_FLOAT64, m, m),
                         lw_matrix_new(&own, LW_FLOAT64, m, m),
                         lw_matrix_new(&own, LW_FLOAT64, m, columns)};
    lw_matrix targets = lw_matrix_new(&own, LW_FLOAT64, request->items.count, columns);
    ridge->weights = lw_matrix_new(pool, LW_FLOAT64, m, columns);
    if (own.failed || pool->failed) return lw_fail_memory(err);
    lw_matrix_copy(targets, request->targets);
    ridge->means = lw_ridge_centre(targets, pool);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(kernel->fill(kernel, ridge->width, landmarks, (lw_items){0}, sums.factor, err));
    if (!factorise_with_ridge(sums.factor, JITTER)) return fail_singular(err);
    LW_TRY(add_items(kernel, ridge->width, request->items, landmarks, targets, job, &sums, err));
    return solve(&sums, ridge, err);
}
