/* With U the components on a group's rows and r their residuals in the sample, the residuals when
 * the group is held out are M r, where M is the inverse of I - U U'. One more component changes M
 * by a matrix of rank one (Sherman and Morrison), so each d follows cheaply from the one before. */
#include "analysis/measures/regression.h"

#include <math.h>

#include "base/error.h"
#include "kernel/spectra/curve.h"
#include "linalg/blas.h"

/* A component with less than this share outside the group cannot be fitted, and is passed over. */
static const double LEAST_SUPPORT = 1e-5;

typedef struct {
    lw_matrix vectors, y, projections;
    double *errors; /* for d = 1 ... */

    /* For the group at hand. A small one keeps M; a large one the rows W of M = I + W'W. */
    int64_t size, updates;
    bool keeps_inverse;
    lw_matrix inverse, residuals;
    double *u, *v, *change;
} walk;

lw_basis lw_basis_of(const lw_spectrum *spectrum, int64_t limit) {
    int64_t known = lw_known_components(spectrum, spectrum->vectors.columns);
    return (lw_basis){lw_matrix_rows(spectrum->vectors, 0, LW_MIN(known, limit)), spectrum->values,
                      known};
}

static double dot(const double *a, const double *b, int64_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static void add_multiple(double *to, double factor, const double *from, int64_t count) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++) to[i] += factor * from[i];
}

/* v = M u */
static void apply_inverse(const walk *w) {
    for (int64_t i = 0; i < w->size; i++)
        w->v[i] = w->keeps_inverse ? dot(lw_matrix_row(w->inverse, i), w->u, w->size) : w->u[i];
    for (int64_t k = 0; k < w->updates; k++) {
        const double *row = lw_matrix_row(w->inverse, k);
        add_multiple(w->v, dot(row, w->u, w->size), row, w->size);
    }
}

/* M += v v' / support */
static void update_inverse(walk *w, double support) {
    for (int64_t i = 0; i < w->size; i++) {
        if (w->keeps_inverse)
            add_multiple(lw_matrix_row(w->inverse, i), w->v[i] / support, w->v, w->size);
        else
            lw_matrix_set(w->inverse, w->updates, i, w->v[i] / sqrt(support));
    }
    w->updates += !w->keeps_inverse;
}

static void add_component(walk *w, const int64_t *members, int64_t k) {
    int64_t columns = w->y.columns;
    for (int64_t i = 0; i < w->size; i++) w->u[i] = lw_matrix_get(w->vectors, k, members[i]);
    apply_inverse(w);
    double support = 1 - dot(w->u, w->v, w->size);
    if (support < LEAST_SUPPORT) return;
    for (int64_t j = 0; j < columns; j++) w->change[j] = -lw_matrix_get(w->projections, k, j);
    for (int64_t i = 0; i < w->size; i++)
        add_multiple(w->change, w->u[i], lw_matrix_row(w->residuals, i), columns);
    for (int64_t i = 0; i < w->size; i++)
        add_multiple(lw_matrix_row(w->residuals, i), w->v[i] / support, w->change, columns);
    update_inverse(w, support);
}

static void walk_group(walk *w, const int64_t *members, int64_t size) {
    w->size = size;
    w->updates = 0;
    w->keeps_inverse = size <= w->vectors.rows;
    for (int64_t i = 0; i < size; i++) {
        lw_matrix_copy(lw_matrix_rows(w->residuals, i, 1), lw_matrix_rows(w->y, members[i], 1));
        for (int64_t j = 0; w->keeps_inverse && j < size; j++)
            lw_matrix_set(w->inverse, i, j, i == j);
    }
    for (int64_t k = 0; k < w->vectors.rows; k++) {
        add_component(w, members, k);
        for (int64_t i = 0; i < size; i++) {
            const double *residual = lw_matrix_row(w->residuals, i);
            w->errors[k] += dot(residual, residual, w->y.columns);
        }
    }
}

/* Returns the error at each d from 1, or NULL if memory ran out. `residuals` may have no data. */
static double *walk_groups(lw_matrix vectors, lw_matrix y, const lw_partition *groups,
                           lw_matrix residuals, lw_pool *pool) {
    int64_t largest = groups->largest, count = vectors.rows;
    lw_matrix converted = lw_matrix_new(pool, vectors.type, y.rows, y.columns);
    walk w = {.vectors = vectors,
              .y = y,
              .projections = lw_matrix_new(pool, vectors.type, count, y.columns),
              .errors = LW_NEW(pool, double, count),
              .inverse = lw_matrix_new(pool, LW_FLOAT64, LW_MIN(largest, count), largest),
              .residuals = lw_matrix_new(pool, LW_FLOAT64, largest, y.columns),
              .u = LW_NEW(pool, double, largest),
              .v = LW_NEW(pool, double, largest),
              .change = LW_NEW(pool, double, y.columns)};
    if (pool->failed) return NULL;
    lw_matrix_copy(converted, y);
    lw_multiply(1, vectors, LW_PLAIN, converted, LW_PLAIN, 0, w.projections);
    for (int64_t group = 0; group < groups->count; group++) {
        const int64_t *members = lw_group_members(groups, group);
        walk_group(&w, members, lw_group_size(groups, group));
        for (int64_t i = 0; residuals.data && i < w.size; i++)
            lw_matrix_copy(lw_matrix_rows(residuals, members[i], 1),
                           lw_matrix_rows(w.residuals, i, 1));
    }
    return w.errors;
}

lw_status lw_basis_search(lw_basis basis, lw_matrix y, const lw_partition *groups,
                          lw_basis_fit *best, lw_error *err) {
    LW_LOCAL_POOL(pool);
    const double *errors = walk_groups(basis.vectors, y, groups, (lw_matrix){0}, &pool);
    *best = (lw_basis_fit){0, 1};
    for (int64_t d = 0; errors && d < basis.vectors.rows;) {
        d = lw_tie_end(basis.values, basis.known, d, basis.vectors.type);
        if (d <= basis.vectors.rows && errors[d - 1] < best->error - 1e-12)
            *best = (lw_basis_fit){d, errors[d - 1]};
    }
    return errors ? LW_OK : lw_fail_memory(err);
}

lw_status lw_basis_residuals(lw_basis basis, lw_matrix y, const lw_partition *groups,
                             lw_matrix residuals, lw_error *err) {
    LW_LOCAL_POOL(pool);
    return walk_groups(basis.vectors, y, groups, residuals, &pool) ? LW_OK : lw_fail_memory(err);
}
