#include "analysis/targets.h"

#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"

enum { HEAVY_ROWS = 8 };

/* Lists the columns of the labels that vary among the rows, and returns their number. */
static int64_t list_varying(const lw_labels *labels, const int64_t *rows, int64_t count,
                            int64_t *columns) {
    int64_t found = 0;
    for (int64_t column = 0; column < labels->columns; column++) {
        int64_t i = 1;
        while (i < count &&
               lw_labels_value(labels, rows[i], column) == lw_labels_value(labels, rows[0], column))
            i++;
        if (i < count) columns[found++] = column;
    }
    return found;
}

/* Returns the sum of squares of the centred column, which is 1 if `standardize`. */
static double centre_column(lw_matrix y, int64_t column, bool standardize, double *taken,
                            double *scale) {
    double *values = (double *)y.data + column, mean = 0, largest = 0, squares = 0;
    for (int64_t i = 0; i < y.rows; i++) mean += values[i * y.stride] / (double)y.rows;
    for (int64_t i = 0; i < y.rows; i++)
        largest = fmax(largest, fabs(values[i * y.stride] -= mean));
    for (int64_t i = 0; i < y.rows; i++) squares += pow(values[i * y.stride] / largest, 2);
    *taken = mean;
    *scale = standardize ? largest * sqrt(squares) : 1;
    if (!standardize) return squares * largest * largest;
    for (int64_t i = 0; i < y.rows; i++)
        values[i * y.stride] = values[i * y.stride] / largest / sqrt(squares);
    return 1;
}

static double share_of_largest_rows(lw_matrix y) {
    double largest[HEAVY_ROWS] = {0}, share = 0;
    for (int64_t i = 0; i < y.rows; i++) {
        double square = 0;
        for (int64_t j = 0; j < y.columns; j++) square += pow(lw_matrix_get(y, i, j), 2);
        for (int place = 0; place < HEAVY_ROWS; place++) {
            double displaced = fmin(largest[place], square);
            largest[place] = fmax(largest[place], square);
            square = displaced;
        }
    }
    for (int place = 0; place < HEAVY_ROWS; place++) share += largest[place];
    return share;
}

static lw_status measure_overlap(lw_matrix y, double *overlap, lw_error *err) {
    lw_pool pool = {0};
    int64_t size = LW_MIN(y.rows, y.columns);
    lw_matrix products = lw_matrix_new(&pool, LW_FLOAT64, size, size);
    bool failed = pool.failed;
    if (!failed) lw_multiply_self(1, y, size == y.columns ? LW_TRANSPOSED : LW_PLAIN, 0, products);
    for (int64_t i = 0; !failed && i < size; i++)
        for (int64_t j = 0; j <= i; j++)
            *overlap += (i == j ? 1 : 2) * pow(lw_matrix_get(products, i, j), 2);
    lw_pool_free(&pool);
    return failed ? lw_fail_memory(err) : LW_OK;
}

void lw_targets_row(const lw_targets *targets, int64_t row, lw_matrix out) {
    if (!targets->classes) {
        lw_matrix_copy(out, lw_matrix_rows(targets->y, row, 1));
        return;
    }
    double factor = 1 / targets->scales[0];
    for (int64_t j = 0; j < targets->y.columns; j++)
        lw_matrix_set(out, 0, j, ((j == targets->classes[row]) - targets->means[j]) * factor);
}

/* With p the shares of the classes, Y'Y is diag(p) - p p' over its trace, 1 - p.p. */
static void describe_classes(lw_targets *targets) {
    double squares = 0, cubes = 0, rarest = 1, n = (double)targets->y.rows;
    for (int64_t j = 0; j < targets->y.columns; j++) {
        double share = targets->means[j] /= n;
        squares += share * share;
        cubes += share * share * share;
        rarest = fmin(rarest, share);
    }
    for (int64_t j = 0; j < targets->y.columns; j++) targets->scales[j] = sqrt(n * (1 - squares));
    targets->overlap = (squares - 2 * cubes + squares * squares) / pow(1 - squares, 2);
    targets->heavy = fmin(1, HEAVY_ROWS * (1 - 2 * rarest + squares) / (n * (1 - squares)));
}

static lw_status create_from_classes(const lw_labels *labels, const int64_t *rows, int64_t count,
                                     bool implicit, lw_pool *pool, lw_targets *targets,
                                     lw_error *err) {
    int64_t total = labels->columns, *column_of = LW_NEW(pool, int64_t, total), present = 0;
    *targets = (lw_targets){.columns = LW_NEW(pool, int64_t, total),
                            .means = LW_NEW(pool, double, total),
                            .scales = LW_NEW(pool, double, total),
                            .classes = LW_NEW(pool, int64_t, count)};
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) column_of[labels->classes[rows[i]]]++;
    for (int64_t label = 0; label < total; label++) {
        if (column_of[label] == 0) continue;
        targets->columns[present] = label;
        targets->means[present] = (double)column_of[label];
        column_of[label] = present++;
    }
    for (int64_t i = 0; i < count; i++) targets->classes[i] = column_of[labels->classes[rows[i]]];
    if (present == 1) present = 0;
    targets->y = implicit ? lw_matrix_over(NULL, LW_FLOAT64, count, present)
                          : lw_matrix_new(pool, LW_FLOAT64, count, present);
    if (pool->failed) return lw_fail_memory(err);
    describe_classes(targets);
    for (int64_t i = 0; !implicit && present && i < count; i++)
        lw_targets_row(targets, i, lw_matrix_rows(targets->y, i, 1));
    return LW_OK;
}

lw_status lw_targets_create(const lw_labels *labels, const int64_t *rows, int64_t count,
                            bool implicit, lw_pool *pool, lw_targets *targets, lw_error *err) {
    if (labels->classes && !labels->values.data)
        return create_from_classes(labels, rows, count, implicit, pool, targets, err);
    int64_t *columns = LW_NEW(pool, int64_t, labels->columns);
    if (!columns) return lw_fail_memory(err);
    lw_matrix y =
        lw_matrix_new(pool, LW_FLOAT64, count, list_varying(labels, rows, count, columns));
    double *means = LW_NEW(pool, double, y.columns), *scales = LW_NEW(pool, double, y.columns);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < y.columns; j++)
            lw_matrix_set(y, i, j, lw_labels_value(labels, rows[i], columns[j]));
    double squares = 0;
    for (int64_t j = 0; j < y.columns; j++)
        squares += centre_column(y, j, labels->task == LW_REGRESS, &means[j], &scales[j]);
    for (int64_t j = 0; j < y.columns; j++) scales[j] *= sqrt(squares);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < y.columns; j++)
            lw_matrix_set(y, i, j, lw_matrix_get(y, i, j) / sqrt(squares));
    *targets = (lw_targets){y, columns, means, scales, .heavy = share_of_largest_rows(y)};
    return measure_overlap(y, &targets->overlap, err);
}

lw_matrix lw_targets_uncentred(const lw_targets *targets, lw_pool *pool) {
    lw_matrix y = targets->y, whole = lw_matrix_new(pool, LW_FLOAT64, y.rows, y.columns);
    double norm = 1;
    for (int64_t j = 0; j < y.columns; j++)
        norm = hypot(norm, sqrt((double)y.rows) * targets->means[j] / targets->scales[j]);
    for (int64_t i = 0; whole.data && i < y.rows; i++)
        for (int64_t j = 0; j < y.columns; j++)
            lw_matrix_set(whole, i, j,
                          (lw_matrix_get(y, i, j) + targets->means[j] / targets->scales[j]) / norm);
    return whole;
}
