#include "base/random.h"
#include "check.h"
#include "kernel/ridge/ridge.h"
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

TEST(a_group_is_held_out_whole) {
    int64_t groups[60];
    example e = make_example(60, 0);
    for (int64_t distinct = 1; distinct <= 20; distinct++) {
        for (int64_t i = 0; i < 60; i++) groups[i] = i % distinct;
        e.request.groups = groups;
        lw_ridge_split split = lw_ridge_split_sample(&e.request, 50, &e.pool);
        assert_true(distinct == 1 ? split.folds == 1 : split.folds > 1);
        assert_int_equal(split.starts[split.folds], 50);
        for (int fold = 1; fold < split.folds; fold++)
            for (int64_t i = 0; i < split.starts[fold]; i++)
                for (int64_t j = split.starts[fold]; j < 50; j++)
                    assert_int_not_equal(groups[split.items.at[i]], groups[split.items.at[j]]);
    }
    lw_pool_free(&e.pool);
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
    lw_ridge_request single = e.request, averaged = e.request;
    averaged.copies = COPIES;
    assert_ok(lw_ridge_choose(&rows.kernel, &single, NULL, &err));
    assert_ok(lw_ridge_choose(&rows.kernel, &averaged, NULL, &err));
    assert_close(averaged.width, single.width, 0);
    assert_close(averaged.lambda, single.lambda, 0);
    lw_pool_free(&e.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_of_any_height_solve_the_system),
        cmocka_unit_test(iterating_on_the_schur_complement_solves_the_system),
        cmocka_unit_test(the_weights_solve_the_ridge_equations),
        cmocka_unit_test(the_choice_follows_the_noise),
        cmocka_unit_test(a_group_is_held_out_whole),
        cmocka_unit_test(a_linear_model_finds_a_plane),
        cmocka_unit_test(the_mean_over_equal_copies_leads_to_the_choice_that_single_ones_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
