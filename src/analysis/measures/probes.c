/* The measures that take the Euclidean distances alone. */
#include <math.h>
#include <string.h>

#include "analysis/measures/measures.h"
#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

/* Ridge penalties, in half decades of the mean squared norm of the centred rows. */
enum { FIRST_PENALTY = -6, LAST_PENALTY = 8 };

/* `predicted` is in the units of the centred labels, and is compared with row `i` of them. */
static double loss_of(const lw_study *study, const lw_repeat *drawn, int64_t i,
                      const double *predicted) {
    const lw_targets *targets = &drawn->targets;
    double squares = 0, top = -INFINITY;
    int64_t choice = 0;
    for (int64_t j = 0; j < targets->y.columns; j++) {
        double value = targets->means[j] + targets->scales[j] * predicted[j];
        squares += pow(predicted[j] - lw_matrix_get(targets->y, i, j), 2);
        if (value > top + 1e-9) top = value, choice = j;
    }
    if (!study->data.labels.classes) return squares * (double)drawn->count;
    return targets->columns[choice] != study->data.labels.classes[drawn->rows[i]];
}

/* With the rows in the order of their groups, so that each group is a block. */
typedef struct {
    const lw_partition *groups;
    const lw_spectrum *spectrum;
    lw_matrix y, basis, root; /* the hat matrix is root root' */
    lw_matrix projections, block, residuals;
} ridge;

static void set_root(const ridge *r, double penalty) {
    int64_t n = r->root.rows, count = r->basis.columns;
    double *shrink = lw_matrix_row(r->root, n - 1); /* the last row is overwritten last */
    for (int64_t k = 0; k < count; k++) {
        double value = fmax(r->spectrum->values[k], 0);
        shrink[k] = sqrt(value / (value + penalty));
    }
    for (int64_t i = 0; i < n; i++) {
        double *row = lw_matrix_row(r->root, i);
        for (int64_t k = 0; k < count; k++) row[k] = shrink[k] * lw_matrix_get(r->basis, i, k);
        row[count] = 1 / sqrt((double)n); /* the intercept */
    }
}

/* Leaves the held-out residuals in r->residuals, and returns the sum of their squares. */
static double hold_out(const ridge *r, double penalty) {
    set_root(r, penalty);
    lw_matrix_copy(r->residuals, r->y);
    lw_multiply(1, r->root, LW_TRANSPOSED, r->y, LW_PLAIN, 0, r->projections);
    lw_multiply(-1, r->root, LW_PLAIN, r->projections, LW_PLAIN, 1, r->residuals);
    for (int64_t group = 0; group < r->groups->count; group++) {
        int64_t first = r->groups->starts[group], size = lw_group_size(r->groups, group);
        lw_matrix block = lw_matrix_block(r->block, 0, 0, size, size);
        lw_multiply_self(-1, lw_matrix_rows(r->root, first, size), LW_PLAIN, 0, block);
        for (int64_t i = 0; i < size; i++)
            lw_matrix_set(block, i, i, 1 + lw_matrix_get(block, i, i));
        if (!lw_cholesky(block)) return INFINITY;
        lw_cholesky_solve(block, lw_matrix_rows(r->residuals, first, size));
    }
    double squares = 0;
    for (int64_t i = 0; i < r->y.rows; i++)
        for (int64_t j = 0; j < r->y.columns; j++)
            squares += pow(lw_matrix_get(r->residuals, i, j), 2);
    return squares;
}

static lw_status search_penalties(const lw_study *study, const lw_repeat *drawn,
                                  const lw_spectrum *spectrum, int64_t count, lw_job *job,
                                  lw_pool *pool, double *losses, lw_error *err) {
    const lw_partition *groups = &drawn->groups;
    int64_t n = drawn->count, columns = drawn->y.columns;
    ridge r = {groups,
               spectrum,
               lw_matrix_new(pool, LW_FLOAT64, n, columns),
               lw_matrix_new(pool, spectrum->vectors.type, n, count),
               lw_matrix_new(pool, LW_FLOAT64, n, count + 1),
               lw_matrix_new(pool, LW_FLOAT64, count + 1, columns),
               lw_matrix_new(pool, LW_FLOAT64, groups->largest, groups->largest),
               lw_matrix_new(pool, LW_FLOAT64, n, columns)};
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < n; i++) {
        lw_matrix_copy(lw_matrix_rows(r.y, i, 1),
                       lw_matrix_rows(drawn->targets.y, groups->members[i], 1));
        for (int64_t k = 0; k < count; k++)
            lw_matrix_set(r.basis, i, k, lw_matrix_get(spectrum->vectors, k, groups->members[i]));
    }
    double least = INFINITY;
    for (int power = LAST_PENALTY; power >= FIRST_PENALTY; power--) {
        double squares = hold_out(&r, pow(10, power / 2.0));
        if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
        if (squares >= least) continue;
        least = squares;
        for (int64_t i = 0; i < n; i++) {
            double *predicted = lw_matrix_row(r.residuals, i);
            for (int64_t j = 0; j < columns; j++)
                predicted[j] = lw_matrix_get(r.y, i, j) - predicted[j];
            losses[groups->members[i]] = loss_of(study, drawn, groups->members[i], predicted);
        }
    }
    return LW_OK;
}

/* The lower triangle of the centred rows' products; it has no data if memory ran out. */
static lw_matrix centred_products(const lw_widths *widths, lw_pool *pool) {
    lw_matrix pairs = widths->distances.pairs;
    lw_matrix products = lw_matrix_raw(pool, pairs.type, pairs.rows, pairs.rows);
    double *means = LW_NEW(pool, double, pairs.rows);
    if (pool->failed) return (lw_matrix){0};
    lw_centred_products(pairs, products, means);
    return products;
}

lw_status lw_ridge_probe(const lw_study *study, const lw_repeat *drawn, const lw_widths *widths,
                         double *losses, lw_error *err) {
    lw_pool pool = {0};
    lw_spectrum spectrum = {0};
    lw_matrix products = centred_products(widths, &pool);
    int64_t rank = LW_MIN(drawn->count, widths->sample.cells->array->columns);
    lw_spectrum_request request = {.rank = rank,
                                   .y = {.type = products.type, .rows = drawn->count},
                                   .vectors = true,
                                   .tolerance = 1e-5,
                                   .job = widths->job};
    lw_status status =
        products.data ? lw_spectrum_solve(products, &request, &spectrum, err) : lw_fail_memory(err);
    if (status == LW_OK)
        status = search_penalties(study, drawn, &spectrum, LW_MIN(rank, spectrum.count),
                                  widths->job, &pool, losses, err);
    lw_spectrum_free(&spectrum);
    lw_pool_free(&pool);
    return status;
}

/* Lists the up to `k` rows of other groups that are nearest to row `i`, and returns their number.
 */
static int64_t find_neighbours(const lw_distances *distances, const int64_t *group_of, int64_t i,
                               int64_t k, int64_t *nearest) {
    int64_t found = 0;
    double farthest = INFINITY;
    for (int64_t j = 0; j < distances->pairs.rows; j++) {
        double distance = lw_distance(distances, i, j);
        if (distance >= farthest || group_of[j] == group_of[i]) continue;
        int64_t place = found < k ? found++ : k - 1;
        for (; place > 0 && lw_distance(distances, i, nearest[place - 1]) > distance; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = j;
        if (found == k) farthest = lw_distance(distances, i, nearest[k - 1]);
    }
    return found;
}

static double neighbour_error(const lw_study *study, const lw_repeat *drawn,
                              const lw_distances *distances, lw_pool *pool) {
    lw_matrix y = drawn->targets.y;
    int64_t *nearest = LW_NEW(pool, int64_t, study->settings.neighbors);
    double *mean = LW_NEW(pool, double, y.columns), error = 0;
    for (int64_t i = 0; !pool->failed && i < y.rows; i++) {
        int64_t found =
            find_neighbours(distances, drawn->groups.of, i, study->settings.neighbors, nearest);
        memset(mean, 0, y.columns * sizeof *mean);
        for (int64_t k = 0; k < found; k++)
            for (int64_t j = 0; j < y.columns; j++)
                mean[j] += lw_matrix_get(y, nearest[k], j) / (double)found;
        error += loss_of(study, drawn, i, mean);
    }
    return error / (double)y.rows;
}

/* The participation ratio: the square of the sum of the variances along the principal axes, over
 * the sum of their squares. Those sums are a trace and a Frobenius norm. */
static double effective_dimension(const lw_widths *widths, lw_pool *pool) {
    lw_matrix products = centred_products(widths, pool);
    double trace = 0, squares = 0;
    for (int64_t i = 0; i < products.rows; i++) {
        trace += lw_matrix_get(products, i, i);
        for (int64_t j = 0; j <= i; j++)
            squares += (i == j ? 1 : 2) * pow(lw_matrix_get(products, i, j), 2);
    }
    return squares > 0 ? trace * trace / squares : 0;
}

static lw_status measure(const lw_study *study, const lw_repeat *drawn, const lw_widths *widths,
                         lw_pool *pool, double *figures, lw_error *err) {
    if (study->measures & LW_MEASURE_RIDGE) {
        double *losses = LW_NEW(pool, double, drawn->count), sum = 0;
        if (!losses) return lw_fail_memory(err);
        LW_TRY(lw_ridge_probe(study, drawn, widths, losses, err));
        for (int64_t i = 0; i < drawn->count; i++) sum += losses[i];
        figures[LW_RIDGE_ERROR] = sum / (double)drawn->count;
    }
    if (study->measures & LW_MEASURE_KNN)
        figures[LW_KNN_ERROR] = neighbour_error(study, drawn, &widths->distances, pool);
    if (study->measures & LW_MEASURE_EFFECTIVE_DIMENSION)
        figures[LW_EFFECTIVE_DIMENSION] = effective_dimension(widths, pool);
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_measure_distances(const lw_study *study, const lw_repeat *drawn, lw_widths *widths,
                               lw_trial *trial, lw_error *err) {
    if (!(study->measures & (LW_MEASURE_RIDGE | LW_MEASURE_KNN | LW_MEASURE_EFFECTIVE_DIMENSION)))
        return LW_OK;
    LW_TRY(lw_widths_euclidean(widths, err));
    lw_pool pool = {0};
    lw_status status = measure(study, drawn, widths, &pool, trial->figures, err);
    lw_pool_free(&pool);
    return status;
}
