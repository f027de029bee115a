#include "kernel/ridge/held_out.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/system/clones.h"
#include "kernel/gram.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "simd/real/pairs.h"

enum { PANEL = 256, WEAKEST = -6, STRONGEST = 8, PATIENCE = 2 };

/* An intercept with this many times the penalty over n is as good as free. */
static const double FREE_INTERCEPT = 1e6;

bool lw_ridge_invert(lw_matrix kernel, double intercept, double penalty, void *workspace) {
    const lw_pair_loops *loops = lw_simd_pairs(kernel.type);
    for (int64_t i = 0; intercept != 0 && i < kernel.rows; i++)
        loops->add(lw_matrix_row(kernel, i), i + 1, intercept);
    for (int64_t i = 0; i < kernel.rows; i++)
        lw_matrix_set(kernel, i, i, lw_matrix_get(kernel, i, i) + penalty);
    double rounding = kernel.type == LW_FLOAT32 ? FLT_EPSILON : DBL_EPSILON, trace = 0;
    for (int64_t i = 0; i < kernel.rows; i++) trace += lw_matrix_get(kernel, i, i);
    if (rounding * sqrt(trace / penalty) * trace / (double)kernel.rows < 1e-2 * penalty)
        return lw_cholesky_invert(kernel, workspace);
    if (!lw_cholesky(kernel)) return false;
    lw_invert_lower(kernel);
    return true;
}

/* The diagonal of G: the squared norms of the root's columns. */
LW_CLONED static void sum_columns(lw_matrix root, bool lower, double *diagonal) {
    for (int64_t i = 0; i < root.rows; i++) {
        const float *single = lw_matrix_row(root, i);
        const double *wide = lw_matrix_row(root, i);
        int64_t end = lower ? i + 1 : root.columns;
        if (root.type == LW_FLOAT32)
            for (int64_t j = 0; j < end; j++) diagonal[j] += single[j] * single[j];
        else
            for (int64_t j = 0; j < end; j++) diagonal[j] += wide[j] * wide[j];
    }
}

/* G_gg: the products of the group's columns of the root, gathered a panel of rows at a time. Where
 * the columns lie side by side, what is below the diagonal needs no gathering. */
static void form_block(lw_matrix root, bool lower, lw_items members, lw_matrix panel,
                       lw_matrix block) {
    int64_t start = lower ? *members.at : 0, last = members.at[members.count - 1], end = root.rows;
    if (last - *members.at == members.count - 1) end = lower ? last + 1 : 0;
    lw_multiply_self(1, lw_matrix_block(root, end, *members.at, root.rows - end, members.count),
                     LW_TRANSPOSED, 0, block);
    panel.columns = members.count;
    for (int64_t top = start; top < end; top += PANEL) {
        panel.rows = LW_MIN(PANEL, end - top);
        for (int64_t i = 0; i < panel.rows; i++)
            for (int64_t k = 0; k < members.count; k++)
                lw_matrix_set(panel, i, k,
                              lower && members.at[k] > top + i
                                  ? 0
                                  : lw_matrix_get(root, top + i, members.at[k]));
        lw_multiply_self(1, panel, LW_TRANSPOSED, 1, block);
    }
}

/* The diagonal of (G_gg)⁻¹, from its factor, which is lost. `diagonal` is room for the group. */
static void write_variances(lw_matrix factor, lw_items members, double *diagonal,
                            double *variances) {
    lw_invert_lower(factor);
    memset(diagonal, 0, members.count * sizeof *diagonal);
    sum_columns(factor, true, diagonal);
    for (int64_t k = 0; k < members.count; k++) variances[members.at[k]] = diagonal[k];
}

lw_status lw_ridge_hold_out(lw_matrix root, bool lower, const lw_partition *groups,
                            lw_matrix weights, double *variances, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t largest = groups->largest;
    lw_matrix panel = lw_matrix_new(&pool, root.type, PANEL, largest),
              blocks = lw_matrix_new(&pool, root.type, largest, largest),
              own = lw_matrix_new(&pool, root.type, largest, weights.columns);
    double *diagonal = LW_NEW(&pool, double, weights.rows),
           *own_diagonal = LW_NEW(&pool, double, largest);
    if (pool.failed) return lw_fail_memory(err);
    sum_columns(root, lower, diagonal);
    for (int64_t group = 0; group < groups->count; group++) {
        lw_items members = {lw_group_members(groups, group), lw_group_size(groups, group)};
        if (members.count == 1) {
            for (int64_t i = *members.at, j = 0; j < weights.columns; j++)
                lw_matrix_set(weights, i, j, lw_matrix_get(weights, i, j) / diagonal[i]);
            if (variances) variances[*members.at] = 1 / diagonal[*members.at];
            continue;
        }
        lw_matrix block = lw_matrix_block(blocks, 0, 0, members.count, members.count);
        form_block(root, lower, members, panel, block);
        if (!lw_cholesky(block))
            return lw_fail(err, LW_ERR_NUMERIC, "a group's kernel is not positive definite");
        lw_items_gather(weights, members, own);
        lw_cholesky_solve(block, lw_matrix_rows(own, 0, members.count));
        lw_items_scatter(own, members, weights);
        if (variances) write_variances(block, members, own_diagonal, variances);
    }
    return LW_OK;
}

lw_status lw_ridge_held_out(lw_matrix inverse_factor, lw_matrix y, const lw_partition *groups,
                            lw_matrix residuals, lw_error *err) {
    return lw_ridge_held_out_variances(inverse_factor, y, groups, residuals, NULL, err);
}

lw_status lw_ridge_held_out_variances(lw_matrix inverse_factor, lw_matrix y,
                                      const lw_partition *groups, lw_matrix residuals,
                                      double *variances, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_matrix weights = lw_matrix_new(&pool, inverse_factor.type, y.rows, y.columns);
    if (pool.failed) return lw_fail_memory(err);
    lw_matrix_copy(weights, y);
    lw_multiply_lower(inverse_factor, LW_PLAIN, weights);
    lw_multiply_lower(inverse_factor, LW_TRANSPOSED, weights);
    LW_TRY(lw_ridge_hold_out(inverse_factor, true, groups, weights, variances, err));
    lw_matrix_copy(residuals, weights);
    return LW_OK;
}

typedef struct {
    lw_matrix distances, y, kernel, tried, residuals;
    const lw_partition *groups;
    double *means, least, penalty;
} penalty_search;

/* Keeps the residuals if they are the least so far. A kernel that is not quite positive definite
 * rules out the weak penalties only. */
static lw_status try_penalty(penalty_search *s, double penalty, bool *better, lw_error *err) {
    memset(s->means, 0, s->y.rows * sizeof *s->means);
    lw_centred_products(s->distances, s->kernel, s->means);
    lw_status status =
        lw_ridge_invert(s->kernel, FREE_INTERCEPT * penalty / (double)s->y.rows, penalty, NULL)
            ? lw_ridge_held_out(s->kernel, s->y, s->groups, s->tried, NULL)
            : LW_ERR_NUMERIC;
    if (status == LW_ERR_MEMORY) return lw_fail_memory(err);
    double squares = status == LW_OK ? 0 : INFINITY;
    for (int64_t i = 0; i < s->y.rows; i++)
        for (int64_t j = 0; j < s->y.columns; j++) squares += pow(lw_matrix_get(s->tried, i, j), 2);
    *better = squares < s->least;
    if (!*better) return LW_OK;
    s->least = squares;
    s->penalty = penalty;
    lw_matrix_copy(s->residuals, s->tried);
    return LW_OK;
}

static lw_status search_penalties(penalty_search *s, lw_job *job, lw_error *err) {
    for (int step = 1; step >= -1 && s->penalty <= 1; step -= 2) {
        for (int power = step > 0 ? 0 : -1, misses = 0;
             power >= WEAKEST && power <= STRONGEST && misses < PATIENCE; power += step) {
            bool better;
            LW_TRY(try_penalty(s, pow(10, power / 2.0), &better, err));
            if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
            misses = better || isinf(s->least) ? 0 : misses + 1;
        }
    }
    return isfinite(s->least)
               ? LW_OK
               : lw_fail(err, LW_ERR_NUMERIC, "the kernel is far from positive definite");
}

lw_status lw_ridge_held_out_linear(lw_matrix distances, lw_matrix y, const lw_partition *groups,
                                   lw_job *job, lw_matrix residuals, double *penalty,
                                   lw_error *err) {
    LW_LOCAL_POOL(pool);
    penalty_search s = {distances,
                        y,
                        lw_matrix_raw(&pool, LW_FLOAT64, y.rows, y.rows),
                        lw_matrix_new(&pool, LW_FLOAT64, y.rows, y.columns),
                        residuals,
                        groups,
                        LW_NEW(&pool, double, y.rows),
                        INFINITY};
    lw_status status = pool.failed ? lw_fail_memory(err) : search_penalties(&s, job, err);
    if (penalty) *penalty = s.penalty;
    return status;
}
