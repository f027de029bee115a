/* Kernel PCA and the logistic fit, against the equations that define them. */
#include "base/random.h"
#include "check.h"
#include "kernel/kpca.h"
#include "linalg/logistic.h"

enum { ROWS = 60, FEATURES = 5, RANK = 4, CLASSES = 3 };

static void draw(double x[ROWS][FEATURES], double scale, double offset) {
    lw_random random = lw_random_stream(1, "test", 0);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < FEATURES; j++)
            x[i][j] = offset + scale * (j + 1) * lw_random_normal(&random);
}

/* As new rows, the sample's own must land on u sqrt(lambda), which only eigenvectors do. */
TEST(the_sample_lands_on_its_components) {
    double x[ROWS][FEATURES], found[ROWS][RANK];
    int64_t rows[ROWS];
    lw_error err;
    lw_array *array;
    lw_cells cells;
    draw(x, 1000, 500);
    for (int i = 0; i < ROWS; i++) rows[i] = i;
    assert_ok(lw_array_wrap(x, LW_FLOAT64, 2, (int64_t[]){ROWS, FEATURES}, NULL, &array, &err));
    assert_ok(lw_cells_open(&cells, array, &err));
    for (int variant = 0; variant < 12; variant++) {
        lw_sample sample = {&cells, "x", rows, ROWS, variant & 1, variant / 4, variant & 2};
        lw_kpca kpca;
        assert_ok(lw_kpca_fit(&sample, &(lw_kpca_request){RANK, 0.5, LW_FLOAT64}, &kpca, &err));
        assert_int_equal(kpca.count, RANK);
        assert_ok(lw_kpca_transform(&kpca, lw_matrix_over(x, LW_FLOAT64, ROWS, FEATURES),
                                    lw_matrix_over(found, LW_FLOAT64, ROWS, RANK), &err));
        for (int i = 0; i < ROWS * RANK; i++) {
            double root = sqrt(kpca.values[i % RANK]);
            assert_close(found[i / RANK][i % RANK] / root,
                         lw_matrix_get(kpca.vectors, i % RANK, i / RANK), 1e-9);
        }
        lw_kpca_free(&kpca);
    }
    lw_cells_close(&cells);
    lw_array_free(array);
}

static void add_gradient(const double *x, int64_t label, lw_matrix w,
                         double gradient[CLASSES][FEATURES + 1]) {
    double p[CLASSES], sum = 0;
    for (int k = 0; k < CLASSES; k++) {
        double score = lw_matrix_get(w, k, FEATURES);
        for (int j = 0; j < FEATURES; j++) score += lw_matrix_get(w, k, j) * x[j];
        sum += p[k] = exp(score);
    }
    for (int k = 0; k < CLASSES; k++)
        for (int j = 0; j <= FEATURES; j++)
            gradient[k][j] += (p[k] / sum - (k == label)) * (j < FEATURES ? x[j] : 1);
}

TEST(each_fold_of_a_logistic_fit_is_stationary) {
    double x[ROWS][FEATURES];
    int64_t classes[ROWS], fold[ROWS];
    lw_pool pool = {0};
    lw_error err;
    draw(x, 0.3, 0);
    for (int i = 0; i < ROWS; i++) classes[i] = (x[i][1] > 0) + (x[i][4] > 1), fold[i] = i % 2;
    lw_logistic problem = {lw_matrix_new(&pool, LW_FLOAT32, ROWS, FEATURES),
                           classes,
                           CLASSES,
                           true,
                           0.5,
                           0,
                           500,
                           2,
                           fold};
    lw_matrix_copy(problem.x, lw_matrix_over(x, LW_FLOAT64, ROWS, FEATURES));
    lw_matrix weights = lw_logistic_weights(&problem, &pool);
    assert_ok(lw_logistic_fit(&problem, weights, NULL, &err));
    for (int model = 0; model < 2; model++) {
        double gradient[CLASSES][FEATURES + 1] = {0};
        lw_matrix w = lw_matrix_rows(weights, model * CLASSES, CLASSES);
        for (int i = 0; i < ROWS; i++)
            if (fold[i] != model) add_gradient(x[i], classes[i], w, gradient);
        for (int k = 0; k < CLASSES; k++)
            for (int j = 0; j <= FEATURES; j++)
                assert_close(gradient[k][j], j < FEATURES ? -0.5 * lw_matrix_get(w, k, j) : 0,
                             5e-3);
    }
    lw_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_lands_on_its_components),
        cmocka_unit_test(each_fold_of_a_logistic_fit_is_stationary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
