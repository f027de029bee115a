#include "experiments/toys.h"

#include <math.h>

#include "base/sort.h"
#include "linalg/lapack.h"

lw_matrix lw_toy_normal(lw_replicate *rep, int64_t count) {
    lw_matrix x = lw_matrix_new(&rep->pool, LW_FLOAT64, count, 1);
    for (int64_t i = 0; x.data && i < count; i++) {
        double low = -10, high = 10, share = ((double)i + 0.5) / (double)count;
        for (int halving = 0; halving < 60; halving++) {
            double middle = (low + high) / 2;
            *(erfc(-middle / M_SQRT2) / 2 < share ? &low : &high) = middle;
        }
        lw_matrix_set(x, i, 0, low);
    }
    return x;
}

static double squared_distance(lw_matrix x, int64_t i, int64_t j) {
    return pow(lw_matrix_get(x, i, 0) - lw_matrix_get(x, j, 0), 2);
}

lw_matrix lw_toy_gram(lw_replicate *rep, lw_matrix x, double quantile) {
    int64_t n = x.rows, pairs = 0;
    lw_matrix gram = lw_matrix_new(&rep->pool, LW_FLOAT64, n, n);
    double *distances = LW_NEW(&rep->pool, double, n *n / 2);
    if (rep->pool.failed) return (lw_matrix){0};
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < i; j++) distances[pairs++] = squared_distance(x, i, j);
    lw_sort_ascending(distances, pairs);
    double width = distances[(int64_t)(quantile * (double)(pairs - 1))];
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            lw_matrix_set(gram, i, j, exp(-squared_distance(x, i, j) / width));
    return gram;
}

lw_status lw_toy_eigen(lw_replicate *rep, lw_matrix gram, double **values, lw_matrix *vectors,
                       lw_error *err) {
    *values = LW_NEW(&rep->pool, double, gram.rows);
    *vectors = lw_matrix_new(&rep->pool, LW_FLOAT64, gram.rows, gram.rows);
    if (rep->pool.failed) return lw_fail_memory(err);
    lw_matrix_copy(*vectors, gram);
    return lw_eigen_dense(*vectors, *values, err);
}

lw_status lw_toy_analyze(lw_replicate *rep, int count, const char *const *names,
                         const lw_matrix *layers, lw_matrix targets, const char *words,
                         lw_layer_profile *profile, lw_error *err) {
    lw_layers *named = lw_layers_create();
    lw_array *array;
    LW_TRY(lw_rep_own_layers(rep, named, err));
    for (int i = 0; i < count; i++) {
        LW_TRY(lw_rep_wrap(rep, layers[i], &array, err));
        LW_TRY(lw_layers_add(named, names[i], array, err));
    }
    LW_TRY(lw_rep_wrap(rep, targets, &array, err));
    return lw_rep_analyze(rep, named, array, profile, err,
                          "task=regress samples=all precision=double %s", words);
}

/* The thesis gives no numbers, but says that the targets span 0.9 to 1 around a mean of 0.97. */
double lw_saturating_x(int point) {
    return 1.5 + 1.5 * point / (LW_SATURATING_POINTS - 1);
}

double lw_saturating_error(double w, double v, double miss, double gradient[2]) {
    double error = 0;
    gradient[0] = gradient[1] = 0;
    for (int i = 0; i < LW_SATURATING_POINTS; i++) {
        double x = lw_saturating_x(i), unit = tanh(w * x), residual = v * unit - tanh(x) - miss;
        error += residual * residual / 2 / LW_SATURATING_POINTS;
        gradient[0] += residual * v * x * (1 - unit * unit) / LW_SATURATING_POINTS;
        gradient[1] += residual * unit / LW_SATURATING_POINTS;
    }
    return error;
}
