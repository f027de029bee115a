/* The Gaussian and the Laplacian kernel over the rows of a matrix. */
#include <stdlib.h>

#include "base/error.h"
#include "base/sort.h"
#include "kernel/gram.h"
#include "kernel/ridge/ridge.h"

enum { FEATURES_AT_ONCE = 768 };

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
    lw_pool pool = {0};
    int64_t features = self->known.columns, step = LW_MIN(features, FEATURES_AT_ONCE);
    lw_matrix a = lw_matrix_raw(&pool, LW_FLOAT64, rows.count, step);
    lw_matrix b = lw_matrix_raw(&pool, LW_FLOAT64, columns.count, step);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    for (int64_t first = 0; status == LW_OK && first < features; first += step) {
        lw_pairs_mode mode = first ? LW_PAIRS_EXTEND : LW_PAIRS_SET;
        lw_matrix left = gather(self, rows, first, a);
        status = columns.at ? lw_pairwise(self->metric, left, gather(self, columns, first, b), mode,
                                          out, err)
                            : lw_pairwise_lower(self->metric, left, mode, out, err);
    }
    lw_pool_free(&pool);
    return status;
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
    double *pairs = lw_allocate(lw_product(items.count, items.count), sizeof *pairs);
    if (!pairs) return lw_fail_memory(err);
    lw_status status = distances((lw_ridge_rows *)self, items, (lw_items){0},
                                 lw_matrix_over(pairs, LW_FLOAT64, items.count, items.count), err);
    int64_t count = 0;
    for (int64_t i = 0; status == LW_OK && i < items.count; i++)
        for (int64_t j = 0; j < i; j++)
            if (pairs[i * items.count + j] > 0) pairs[count++] = pairs[i * items.count + j];
    lw_sort_ascending(pairs, count);
    *width = count ? pairs[count / 2] : 1;
    free(pairs);
    return status;
}

lw_ridge_rows lw_ridge_over_rows(lw_metric metric, lw_matrix known) {
    return (lw_ridge_rows){.kernel = {fill, usual_width, NULL}, .metric = metric, .known = known};
}
