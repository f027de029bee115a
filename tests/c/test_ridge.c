#include <omp.h>

#include "base/random.h"
#include "check.h"
#include "kernel/ridge/posterior.h"
#include "linalg/lapack.h"
#include "linalg/products.h"
#include "linalg/schur.h"

typedef struct {
    lw_pool pool;
    lw_matrix x;
    lw_ridge_request request; /* on the first rows of x */
    lw_items unseen;
} example;

static double truth(lw_matrix x, int64_t i) {
    return 100 + sin(lw_matrix_get(x, i, 0) / 50) + lw_matrix_get(x, i, 1) / 100;
}

static example make_example(int64_t rows, double noise) {
    example e = {0};
    lw_random random = lw_random_stream(0, "example", rows);
    e.x = lw_matrix_new(&e.pool, LW_FLOAT64, rows + 100, 2);
    e.unseen = lw_items_range(&e.pool, rows, 100);
    e.request = (lw_ridge_request){.items = lw_items_range(&e.pool, 0, rows),
                                   .targets = lw_matrix_new(&e.pool, LW_FLOAT64, rows, 1),
                                   .width = NAN,
                                   .lambda = NAN};
    for (int64_t i = 0; i < 2 * e.x.rows; i++)
        lw_matrix_set(e.x, i / 2, i % 2, 400 * lw_random_uniform(&random));
    for (int64_t i = 0; i < rows; i++)
        lw_matrix_set(e.request.targets, i, 0, truth(e.x, i) + noise * lw_random_normal(&random));
    return e;
}

static double unseen_error(example *e, lw_metric metric, lw_ridge *ridge) {
    lw_error err;
    lw_ridge_rows rows = lw_ridge_over_rows(metric, e->x);
    lw_matrix out = lw_matrix_new(&e->pool, LW_FLOAT64, e->unseen.count, 1);
    assert_ok(lw_ridge_fit(&rows.kernel, e->request, NULL, &e->pool, ridge, &err));
    assert_ok(lw_ridge_predict(&rows.kernel, ridge, e->request.items, e->unseen, NULL, out, &err));
    double error = 0;
    for (int64_t i = 0; i < out.rows; i++)
        error += fabs(lw_matrix_get(out, i, 0) - truth(e->x, e->unseen.at[i])) / (double)out.rows;
    return error;
}

static double entry(int64_t i, int64_t j) {
    return exp(-(double)llabs(i - j) / 3) + (i == j);
}

TEST(strips_of_any_height_solve_the_system) {
    enum { N = 37 };
    lw_error err;
    for (int64_t height = 1; height <= N + 3; height += 3) {
        lw_pool pool = {0};
        lw_triangle t = lw_triangle_new(&pool, N, height);
        lw_matrix b = lw_matrix_new(&pool, LW_FLOAT64, N, 2);
        for (int64_t i = 0; i < N; i++) {
            for (int64_t j = 0; j <= i; j++) lw_triangle_row(t, i)[j] = entry(i, j);
            lw_matrix_set(b, i, 1, (double)i);
        }
        assert_ok(lw_triangle_cholesky(t, NULL, &err));
        lw_triangle_solve(t, b);
        for (int64_t i = 0; i < N; i++) {
            double sum = 0;
            for (int64_t j = 0; j < N; j++) sum += entry(i, j) * lw_matrix_get(b, j, 1);
            assert_close(sum, (double)i, 1e-12);
        }
        lw_pool_free(&pool);
    }
}

/* With enough iterations, and with so few that the factorisation must be finished. */
TEST(iterating_on_the_schur_complement_solves_the_system) {
    enum { N = 61, HEIGHT = 9, LEADING = 2 };
    lw_error err;
    FOR_EACH_ISA
    for (int64_t iterations = 1; iterations <= 100; iterations *= 100) {
        lw_pool pool = {0};
        lw_triangle t = lw_triangle_new(&pool, N, HEIGHT);
        lw_matrix b = lw_matrix_new(&pool, LW_FLOAT64, N, 3);
        for (int64_t i = 0; i < N; i++) {
            for (int64_t j = 0; j <= i; j++) lw_triangle_row(t, i)[j] = entry(i, j);
            for (int k = 0; k < 3; k++) lw_matrix_set(b, i, k, sin((double)(i * k)));
        }
        assert_ok(lw_schur_solve(t, LEADING, iterations, b, NULL, &err));
        assert_int_equal(lw_triangle_row(t, N - 1)[N - 1] == entry(0, 0), iterations > 1);
        for (int64_t i = 0; i < N; i++) {
            for (int k = 0; k < 3; k++) {
                double sum = 0;
                for (int64_t j = 0; j < N; j++) sum += entry(i, j) * lw_matrix_get(b, j, k);
                assert_close(sum, sin((double)(i * k)), 1e-5);
            }
        }
        lw_pool_free(&pool);
    }
}

TEST(the_weights_solve_the_ridge_equations) {
    lw_ridge ridge;
    example e = make_example(50, 0.1);
    e.request.width = 300;
    e.request.lambda = 0.01;
    unseen_error(&e, LW_MANHATTAN, &ridge);
    for (int64_t i = 0; i < 50; i++) {
        double sum = lw_matrix_get(ridge.means, 0, 0) + 0.01 * lw_matrix_get(ridge.weights, i, 0);
        for (int64_t j = 0; j < 50; j++) {
            double distance = fabs(lw_matrix_get(e.x, i, 0) - lw_matrix_get(e.x, j, 0)) +
                              fabs(lw_matrix_get(e.x, i, 1) - lw_matrix_get(e.x, j, 1));
            sum += exp(-distance / 300) * lw_matrix_get(ridge.weights, j, 0);
        }
        assert_close(sum, lw_matrix_get(e.request.targets, i, 0), 1e-10);
    }
    lw_pool_free(&e.pool);
}

TEST(the_choice_follows_the_noise) {
    lw_ridge sharp, smooth;
    example clean = make_example(200, 0), noisy = make_example(420, 0.5);
    assert_close(unseen_error(&clean, LW_SQUARED_EUCLIDEAN, &sharp), 0, 1e-3);
    assert_close(unseen_error(&noisy, LW_SQUARED_EUCLIDEAN, &smooth), 0, 0.15);
    assert_true(sharp.lambda < smooth.lambda);
    lw_pool_free(&clean.pool);
    lw_pool_free(&noisy.pool);
}

/* Against a fit without each group in turn, for groups of one row and of several. */
TEST(held_out_errors_are_those_of_fits_without_the_group) {
    enum { ROWS = 30 };
    lw_error err;
    lw_ridge whole, part;
    int64_t groups[ROWS], others[ROWS];
    example e = make_example(ROWS, 0.1);
    for (int64_t i = 0; i < ROWS; i++) groups[i] = i < 20 ? i % 4 : i;
    e.request.groups = groups;
    lw_ridge_rows rows = lw_ridge_over_rows(LW_SQUARED_EUCLIDEAN, e.x);
    assert_ok(lw_ridge_fit(&rows.kernel, e.request, NULL, &e.pool, &whole, &err));
    assert_int_equal(whole.held_out.positions.count, ROWS);
    for (int64_t i = 0; i < ROWS; i++) {
        lw_items kept = {others, 0}, one = {&i, 1};
        for (int64_t j = 0; j < ROWS; j++)
            if (groups[j] != groups[i]) others[kept.count++] = j;
        lw_ridge_request request = {kept, lw_matrix_new(&e.pool, LW_FLOAT64, kept.count, 1),
                                    .width = whole.width, .lambda = whole.lambda};
        lw_items_gather(e.request.targets, kept, request.targets);
        assert_ok(lw_ridge_fit(&rows.kernel, request, NULL, &e.pool, &part, &err));
        double value;
        lw_matrix out = lw_matrix_over(&value, LW_FLOAT64, 1, 1);
        assert_ok(lw_ridge_predict(&rows.kernel, &part, kept, one, NULL, out, &err));
        assert_close(lw_matrix_get(whole.held_out.residuals, i, 0),
                     lw_matrix_get(e.request.targets, i, 0) - value, 1e-7);
        part.calibrations = &(lw_calibration){1, 0};
        assert_ok(lw_ridge_error_bars(&rows.kernel, &part, kept, one, NULL, out, &err));
        assert_close(lw_matrix_get(whole.held_out.variances, i, 0), value * value, 1e-7);
    }
    lw_pool_free(&e.pool);
}

TEST(a_clean_target_keeps_its_own_lambda_beside_noise) {
    enum { ROWS = 150, TARGETS = 9, CLEAN = 4 };
    lw_error err;
    lw_ridge ridge;
    example e = make_example(ROWS, 0);
    lw_random random = lw_random_stream(0, "noise", 0);
    lw_matrix y = lw_matrix_new(&e.pool, LW_FLOAT64, ROWS, TARGETS),
              out = lw_matrix_new(&e.pool, LW_FLOAT64, e.unseen.count, TARGETS);
    for (int64_t i = 0; i < ROWS; i++)
        for (int k = 0; k < TARGETS; k++)
            lw_matrix_set(y, i, k, k == CLEAN ? truth(e.x, i) : lw_random_normal(&random));
    e.request.targets = y;
    lw_ridge_rows rows = lw_ridge_over_rows(LW_SQUARED_EUCLIDEAN, e.x);
    assert_ok(lw_ridge_fit(&rows.kernel, e.request, NULL, &e.pool, &ridge, &err));
    assert_ok(lw_ridge_predict(&rows.kernel, &ridge, e.request.items, e.unseen, NULL, out, &err));
    for (int64_t i = 0; i < out.rows; i++)
        for (int k = 0; k < TARGETS; k++)
            assert_close(lw_matrix_get(out, i, k), k == CLEAN ? truth(e.x, e.unseen.at[i]) : 0,
                         k == CLEAN ? 0.05 : 1.5);
    assert_true(ridge.lambdas[CLEAN] < 1e-6 && ridge.lambdas[0] > 1e-3);
    lw_pool_free(&e.pool);
}

/* Normal and Cauchy errors, whose raw variances are in another unit and lack the noise. */
TEST(calibrated_intervals_cover_nine_in_ten) {
    enum { ROWS = 4000 };
    lw_pool pool = {0};
    lw_random random = lw_random_stream(0, "errors", 0);
    lw_matrix errors = lw_matrix_new(&pool, LW_FLOAT64, 2L * ROWS, 2),
              raw = lw_matrix_new(&pool, LW_FLOAT64, 2L * ROWS, 2);
    for (int64_t i = 0; i < errors.rows; i++) {
        for (int k = 0; k < 2; k++) {
            double variance = lw_random_uniform(&random), error = lw_random_normal(&random);
            if (k) error /= lw_random_normal(&random);
            lw_matrix_set(raw, i, k, 1e-3 * variance);
            lw_matrix_set(errors, i, k, error * sqrt(variance + 0.5));
        }
    }
    const lw_calibration *found =
        lw_calibrate(lw_matrix_rows(errors, 0, ROWS), lw_matrix_rows(raw, 0, ROWS), &pool);
    for (int k = 0; k < 2; k++) {
        double covered = 0;
        for (int64_t i = ROWS; i < errors.rows; i++)
            covered += lw_interval_covers(
                lw_matrix_get(errors, i, k),
                sqrt(lw_calibrated_variance(found[k], lw_matrix_get(raw, i, k))));
        assert_close(covered / ROWS, 0.9, 0.02);
    }
    assert_close(lw_calibrated_variance(found[0], 0), 0.5, 0.1);
    assert_close(lw_calibrated_variance(found[0], 1e-3), 1.5, 0.2);
    lw_pool_free(&pool);
}

TEST(a_linear_model_finds_a_plane) {
    lw_error err;
    lw_ridge ridge;
    example e = make_example(40, 0);
    for (int64_t i = 0; i < 40; i++)
        lw_matrix_set(e.request.targets, i, 0,
                      7 + 2 * lw_matrix_get(e.x, i, 0) - 3 * lw_matrix_get(e.x, i, 1));
    assert_ok(lw_ridge_fit_linear(e.x, e.request, &e.pool, &ridge, &err));
    assert_close(lw_matrix_get(ridge.weights, 0, 0), 2, 1e-7);
    assert_close(lw_matrix_get(ridge.weights, 1, 0), -3, 1e-7);
    assert_close(lw_matrix_get(ridge.means, 0, 0), 7, 1e-5);
    lw_pool_free(&e.pool);
}

TEST(the_mean_over_equal_copies_leads_to_the_choice_that_single_ones_do) {
    enum { COPIES = 3, ROWS = 100 * COPIES };
    lw_error err;
    example e = make_example(ROWS, 0.05);
    int64_t groups[ROWS];
    for (int64_t i = 0; i < ROWS; i++) {
        groups[i] = i / COPIES;
        if (i % COPIES == 0) continue;
        lw_matrix_copy(lw_matrix_rows(e.x, i, 1), lw_matrix_rows(e.x, i - i % COPIES, 1));
        lw_matrix_set(e.request.targets, i, 0, lw_matrix_get(e.request.targets, i - i % COPIES, 0));
    }
    e.request.groups = groups;
    lw_ridge_rows rows = lw_ridge_over_rows(LW_SQUARED_EUCLIDEAN, e.x);
    lw_ridge single, averaged;
    assert_ok(lw_ridge_choose(&rows.kernel, &e.request, NULL, &e.pool, &single, &err));
    e.request.copies = COPIES;
    assert_ok(lw_ridge_choose(&rows.kernel, &e.request, NULL, &e.pool, &averaged, &err));
    assert_close(averaged.width, single.width, 0);
    assert_close(averaged.lambda, single.lambda, 0);
    lw_pool_free(&e.pool);
}

/* W (x x' + I) W' = I, at sizes around the blocks and tiles, with NaN above the diagonal. */
static void the_inverted_factor_whitens_the_products(void **state) {
    (void)state;
    const int64_t shapes[][2] = {{131, 5}, {385, 401}, {817, 50}};
    int threads = lw_threads();
    omp_set_num_threads(1);
    for (int64_t s = 0; s < LW_COUNT(shapes); s++) {
        LW_LOCAL_POOL(pool);
        int64_t n = shapes[s][0], d = shapes[s][1];
        lw_random random = lw_random_stream(0, "factor", s);
        lw_matrix x = lw_matrix_new(&pool, LW_FLOAT32, n, d),
                  w = lw_matrix_new(&pool, LW_FLOAT32, n, n),
                  whitened = lw_matrix_new(&pool, LW_FLOAT32, n, d),
                  result = lw_matrix_new(&pool, LW_FLOAT32, n, n);
        for (int64_t i = 0; i < n * d; i++)
            lw_matrix_set(x, i / d, i % d, lw_random_normal(&random) / sqrt((double)d));
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = i; j < n; j++) lw_matrix_set(w, i, j, i == j ? 1 : NAN);
        void *workspace = lw_product_workspace(w, &pool);
        lw_product_self(1, x, true, w, workspace);
        assert_true(lw_cholesky_invert(w, workspace));
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = i + 1; j < n; j++) {
                assert_true(isnan(lw_matrix_get(w, i, j)));
                lw_matrix_set(w, i, j, 0);
            }
        lw_multiply(1, w, LW_PLAIN, x, LW_PLAIN, 0, whitened);
        lw_multiply(1, whitened, LW_PLAIN, whitened, LW_TRANSPOSED, 0, result);
        lw_multiply(1, w, LW_PLAIN, w, LW_TRANSPOSED, 1, result);
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < n; j++)
                assert_true(fabs(lw_matrix_get(result, i, j) - (i == j)) < 2e-5);
    }
    omp_set_num_threads(threads);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_inverted_factor_whitens_the_products),
        cmocka_unit_test(strips_of_any_height_solve_the_system),
        cmocka_unit_test(iterating_on_the_schur_complement_solves_the_system),
        cmocka_unit_test(the_weights_solve_the_ridge_equations),
        cmocka_unit_test(the_choice_follows_the_noise),
        cmocka_unit_test(held_out_errors_are_those_of_fits_without_the_group),
        cmocka_unit_test(a_clean_target_keeps_its_own_lambda_beside_noise),
        cmocka_unit_test(calibrated_intervals_cover_nine_in_ten),
        cmocka_unit_test(a_linear_model_finds_a_plane),
        cmocka_unit_test(the_mean_over_equal_copies_leads_to_the_choice_that_single_ones_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
