#include "kernel/ridge/kernel.h"

#include "base/error.h"
#include "base/sort.h"
#include "kernel/gram.h"

enum { FEATURES_AT_ONCE = 768 };

lw_status lw_ridge_gram(lw_ridge_kernel *kernel, lw_items items, double width, int64_t strip_height,
                        lw_job *job, const char *stage, lw_pool *pool, lw_triangle *gram,
                        lw_error *err) {
    *gram = lw_triangle_new(pool, items.count, strip_height);
    if (pool->failed) return lw_fail_memory(err);
    if (job) lw_job_stage(job, stage, (int64_t)(lw_triangle_memory(items.count) / 8));
    for (int64_t i = 0; i < gram->count; i++) {
        lw_matrix strip = gram->strips[i];
        lw_items before = lw_items_part(items, 0, strip.columns - strip.rows);
        lw_items rows = lw_items_part(items, before.count, strip.rows);
        if (i > 0)
            LW_TRY(kernel->fill(kernel, width, rows, before, lw_before_diagonal(strip), err));
        LW_TRY(kernel->fill(kernel, width, rows, (lw_items){0}, lw_on_diagonal(strip), err));
        if (!lw_job_advance(job, strip.rows * strip.columns)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

/* The features from `first` on of the listed rows, as many as `to` holds. */
static lw_matrix gather(const lw_ridge_rows *self, lw_items items, int64_t first, lw_matrix to) {
    to.columns = LW_MIN(to.columns, self->known.columns - first);
    for (int64_t i = 0; i < items.count; i++) {
        int64_t at = items.at[i], known = self->known.rows;
        lw_matrix_copy(lw_matrix_rows(to, i, 1),
                       at < known ? lw_matrix_block(self->known, at, first, 1, to.columns)
                                  : lw_matrix_block(self->more, at - known, first, 1, to.columns));
    }
    return to;
}

static lw_status distances(const lw_ridge_rows *self, lw_items rows, lw_items columns,
                           lw_matrix out, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t features = self->known.columns, step = LW_MIN(features, FEATURES_AT_ONCE);
    lw_matrix a = lw_matrix_raw(&pool, LW_FLOAT64, rows.count, step);
    lw_matrix b = lw_matrix_raw(&pool, LW_FLOAT64, columns.count, step);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t first = 0; first < features; first += step) {
        lw_pairs_mode mode = first ? LW_PAIRS_EXTEND : LW_PAIRS_SET;
        lw_matrix left = gather(self, rows, first, a), right = gather(self, columns, first, b);
        LW_TRY(columns.at ? lw_pairwise(self->metric, left, right, mode, out, err)
                          : lw_pairwise_lower(self->metric, left, mode, out, err));
    }
    return LW_OK;
}

static lw_status fill(lw_ridge_kernel *self, double width, lw_items rows, lw_items columns,
                      lw_matrix out, lw_error *err) {
    LW_TRY(distances((lw_ridge_rows *)self, rows, columns, out, err));
    if (columns.at)
        lw_pairwise_kernel(out, width, out);
    else
        lw_gram(out, width, out);
    return LW_OK;
}

/* The median of the distances that are not zero. */
static lw_status usual_width(lw_ridge_kernel *self, lw_items items, double *width, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t n = items.count, count = 0;
    double *pairs = LW_NEW(&pool, double, lw_product(n, n));
    if (!pairs) return lw_fail_memory(err);
    LW_TRY(distances((lw_ridge_rows *)self, items, (lw_items){0},
                     lw_matrix_over(pairs, LW_FLOAT64, n, n), err));
    for (int64_t i = 0; i < n * n; i++)
        if (i % n < i / n && pairs[i] > 0) pairs[count++] = pairs[i];
    *width = count ? lw_select(pairs, count, count / 2) : 1;
    return LW_OK;
}

lw_ridge_rows lw_ridge_over_rows(lw_metric metric, lw_matrix known) {
    return (lw_ridge_rows){.kernel = {fill, usual_width, NULL}, .metric = metric, .known = known};
}
