#include "base/random.h"
#include "check.h"
#include "kernel/pairwise.h"

enum { UNTOUCHED = -7 };

/* Unpadded, so that the sanitizer sees any access past a row; and far from the origin. */
static lw_matrix random_rows(lw_pool *pool, lw_type type, int64_t rows, int64_t columns) {
    lw_random random = lw_random_stream(1, "rows", rows * columns);
    void *data = lw_pool_raw(pool, rows * columns, type == LW_FLOAT32 ? 4 : 8);
    lw_matrix m = lw_matrix_over(data, type, rows, columns);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t k = 0; k < columns; k++)
            lw_matrix_set(m, i, k, 1000 + lw_random_normal(&random));
    return m;
}

static double plain_distance(lw_metric metric, lw_matrix a, int64_t i, lw_matrix b, int64_t j) {
    double total = 0;
    for (int64_t k = 0; k < a.columns; k++) {
        double gap = fabs(lw_matrix_get(a, i, k) - lw_matrix_get(b, j, k));
        total = metric == LW_CHEBYSHEV ? fmax(total, gap)
                                       : total + (metric == LW_MANHATTAN ? gap : gap * gap);
    }
    return total;
}

static void check_shape(lw_metric metric, lw_type type, int64_t rows, int64_t others,
                        int64_t features) {
    lw_error err;
    lw_pool pool = {0};
    bool lower = others == 0;
    lw_matrix a = random_rows(&pool, type, rows, features);
    lw_matrix b = lower ? a : random_rows(&pool, type, others, features);
    lw_matrix_copy(lw_matrix_rows(a, rows - 1, 1), lw_matrix_rows(b, 0, 1));
    lw_matrix out = random_rows(&pool, type, rows, b.rows);
    for (int64_t i = 0; i < rows * b.rows; i++) lw_matrix_set(out, 0, i, UNTOUCHED);

    int64_t edges[] = {0, features / 5, features};
    for (int part = 0; part < 2; part++) {
        int64_t count = edges[part + 1] - edges[part];
        lw_matrix left = lw_matrix_columns(a, edges[part], count);
        lw_matrix right = lw_matrix_columns(b, edges[part], count);
        lw_pairs_mode mode = part ? LW_PAIRS_EXTEND : LW_PAIRS_SET;
        assert_ok(lower ? lw_pairwise_lower(metric, left, mode, out, &err)
                        : lw_pairwise(metric, left, right, mode, out, &err));
    }
    double tolerance = (type == LW_FLOAT32 ? 1e-5 : 1e-13) * (double)features;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < b.rows; j++)
            assert_close(lw_matrix_get(out, i, j),
                         lower && j > i ? UNTOUCHED : plain_distance(metric, a, i, b, j),
                         tolerance);
    assert_close(lw_matrix_get(out, rows - 1, 0), 0, 0);
    lw_pool_free(&pool);
}

TEST(distances_match_the_definition) {
    const int64_t shapes[][3] = {{1, 1, 1}, {5, 19, 3}, {33, 0, 17}, {141, 0, 6}, {18, 21, 501}};
    FOR_EACH_ISA
    for (lw_metric metric = LW_SQUARED_EUCLIDEAN; metric <= LW_CHEBYSHEV; metric++) {
        for (int64_t s = 0; s < LW_COUNT(shapes); s++) {
            check_shape(metric, LW_FLOAT32, shapes[s][0], shapes[s][1], shapes[s][2]);
            check_shape(metric, LW_FLOAT64, shapes[s][0], shapes[s][1], shapes[s][2]);
        }
    }
}

TEST(the_kernel_is_the_exponential) {
    double values[] = {0, 1, 2, 3, 4, 5};
    lw_matrix m = lw_matrix_over(values, LW_FLOAT64, 2, 3);
    lw_pairwise_kernel(m, 2, m);
    for (int i = 0; i < 6; i++) assert_close(values[i], exp(-i / 2.0), 1e-15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_match_the_definition),
        cmocka_unit_test(the_kernel_is_the_exponential),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
