#include "kernel/pairwise.h"

#include <float.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "simd/real/metric.h"
#include "simd/real/pairs.h"

/* Features taken at a time, and the panels of a block: a block of each side fits the L2 cache. */
enum { DEEPEST = 384, BLOCK_PANELS = 8 };

typedef struct {
    lw_metric metric;
    lw_matrix a, b, out;
    bool lower;
    int64_t depth;
    void *centre;
    lw_pool pool;
} pairing;

static int64_t parts(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

static lw_matrix features_from(lw_matrix m, int64_t first, int64_t depth) {
    return lw_matrix_columns(m, first, LW_MIN(depth, m.columns - first));
}

static void products_to_distances(const pairing *p, lw_matrix a_norms, lw_matrix b_norms) {
    const lw_pair_loops *loops = lw_simd_pairs(p->out.type);
    double rounding = 16 * (p->out.type == LW_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
#pragma omp parallel for schedule(dynamic, 32)
    for (int64_t i = 0; i < p->out.rows; i++) {
        loops->to_distances(lw_matrix_row(p->out, i), p->lower ? i : p->out.columns,
                            lw_matrix_get(a_norms, 0, i), b_norms.data, rounding);
        if (p->lower) lw_matrix_set(p->out, i, i, 0);
    }
}

/* |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, so that BLAS does the work. Both sides are first moved to the
 * mean of b, or else the three terms would cancel. */
static void by_products(pairing *p, bool extend) {
    lw_type type = p->out.type;
    const lw_metric_loops *loops = lw_simd_metric(type);
    lw_matrix b = lw_matrix_raw(&p->pool, type, p->b.rows, p->depth);
    lw_matrix b_norms = lw_matrix_new(&p->pool, type, 1, p->b.rows);
    lw_matrix a = p->lower ? b : lw_matrix_raw(&p->pool, type, p->a.rows, p->depth);
    lw_matrix a_norms = p->lower ? b_norms : lw_matrix_new(&p->pool, type, 1, p->a.rows);
    if (p->pool.failed) return;
    /* Products are doubled and subtracted in the end, so earlier distances enter as -1/2. */
    double kept = extend ? -0.5 : 0;
    for (int64_t first = 0; first == 0 || first < p->a.columns; first += p->depth, kept = 1) {
        lw_matrix from = features_from(p->b, first, p->depth);
        a.columns = b.columns = from.columns;
        loops->column_means(from, p->centre);
        loops->centre(from, p->centre, b, b_norms.data);
        if (p->lower) {
            lw_multiply_self(1, b, LW_PLAIN, kept, p->out);
        } else {
            loops->centre(features_from(p->a, first, p->depth), p->centre, a, a_norms.data);
            lw_multiply(1, a, LW_PLAIN, b, LW_TRANSPOSED, kept, p->out);
        }
    }
    products_to_distances(p, a_norms, b_norms);
}

/* One panel in each row. */
static lw_matrix new_panels(pairing *p, int64_t rows) {
    return lw_matrix_raw(&p->pool, p->out.type, parts(rows, LW_PANEL), (p->depth + 1) * LW_PANEL);
}

static void pack(const pairing *p, lw_matrix rows, lw_matrix panels) {
    const lw_metric_loops *loops = lw_simd_metric(rows.type);
#pragma omp parallel for if (panels.rows > BLOCK_PANELS)
    for (int64_t i = 0; i < panels.rows; i++)
        loops->pack(lw_matrix_rows(rows, i * LW_PANEL, LW_MIN(LW_PANEL, rows.rows - i * LW_PANEL)),
                    p->centre, lw_matrix_row(panels, i));
}

static void compare_panels(const pairing *p, lw_matrix a, lw_matrix b, int64_t depth, bool extend) {
    const lw_metric_loops *loops = lw_simd_metric(p->out.type);
    lw_panel_distances *distances = p->metric == LW_MANHATTAN ? loops->manhattan : loops->chebyshev;
#pragma omp parallel for schedule(dynamic)
    for (int64_t top = 0; top < a.rows; top += BLOCK_PANELS) {
        int64_t bottom = LW_MIN(top + BLOCK_PANELS, a.rows);
        for (int64_t j = 0; j < (p->lower ? bottom : b.rows); j++) {
            for (int64_t i = p->lower ? LW_MAX(top, j) : top; i < bottom; i++) {
                int64_t row = i * LW_PANEL, column = j * LW_PANEL;
                distances(lw_matrix_row(a, i), lw_matrix_row(b, j), depth, extend,
                          p->lower ? row - column : LW_PANEL,
                          lw_matrix_block(p->out, row, column, LW_MIN(LW_PANEL, p->a.rows - row),
                                          LW_MIN(LW_PANEL, p->b.rows - column)));
            }
        }
    }
}

/* L1 and Chebyshev distances are no products, so rows are packed into panels for simd/metric.h. */
static void by_panels(pairing *p, bool extend) {
    lw_matrix b = new_panels(p, p->b.rows), a = p->lower ? b : new_panels(p, p->a.rows);
    if (p->pool.failed) return;
    for (int64_t first = 0; first == 0 || first < p->a.columns; first += p->depth, extend = true) {
        lw_matrix from = features_from(p->b, first, p->depth);
        if (p->metric == LW_MANHATTAN) lw_simd_metric(from.type)->column_means(from, p->centre);
        pack(p, from, b);
        if (!p->lower) pack(p, features_from(p->a, first, p->depth), a);
        compare_panels(p, a, b, from.columns, extend);
    }
}

static lw_status run(pairing p, lw_pairs_mode mode, lw_error *err) {
    if (p.a.rows == 0 || p.b.rows == 0) return LW_OK;
    int64_t features = LW_MAX(p.a.columns, 1);
    p.depth = parts(features, parts(features, DEEPEST));
    p.out = lw_matrix_block(p.out, 0, 0, p.a.rows, p.b.rows);
    p.centre = LW_NEW(&p.pool, double, p.depth);
    (p.metric == LW_SQUARED_EUCLIDEAN ? by_products : by_panels)(&p, mode == LW_PAIRS_EXTEND);
    bool failed = p.pool.failed;
    lw_pool_free(&p.pool);
    return failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_pairwise(lw_metric metric, lw_matrix a, lw_matrix b, lw_pairs_mode mode, lw_matrix out,
                      lw_error *err) {
    return run((pairing){.metric = metric, .a = a, .b = b, .out = out}, mode, err);
}

lw_status lw_pairwise_lower(lw_metric metric, lw_matrix a, lw_pairs_mode mode, lw_matrix out,
                            lw_error *err) {
    return run((pairing){.metric = metric, .a = a, .b = a, .out = out, .lower = true}, mode, err);
}

void lw_pairwise_kernel(lw_matrix distances, double width, lw_matrix kernel) {
    const lw_pair_loops *loops = lw_simd_pairs(distances.type);
#pragma omp parallel for schedule(dynamic, 32)
    for (int64_t i = 0; i < distances.rows; i++)
        loops->exponential(lw_matrix_row(distances, i), distances.columns, -1 / width,
                           lw_matrix_row(kernel, i));
}
