/* Column statistics against two passes in long double. */
#include "base/random.h"
#include "check.h"
#include "data/statistics.h"

enum { ROWS = 53, COLUMNS = 301 };

static void check_columns(lw_matrix x, const lw_statistics *found) {
    for (int64_t j = 0; j < x.columns; j++) {
        long double mean = 0, squares = 0;
        double least = INFINITY, most = -INFINITY, origin = lw_matrix_get(x, 0, j);
        for (int64_t i = 0; i < x.rows; i++) {
            least = fmin(least, lw_matrix_get(x, i, j));
            most = fmax(most, lw_matrix_get(x, i, j));
        }
        long double range = most > least ? (long double)most - least : 1;
        for (int64_t i = 0; i < x.rows; i++)
            mean += (lw_matrix_get(x, i, j) - origin) / range / ROWS;
        for (int64_t i = 0; i < x.rows; i++)
            squares += powl((lw_matrix_get(x, i, j) - origin) / range - mean, 2);
        double deviation = (double)(sqrtl(squares / ROWS) * range);
        assert_close(found->deviations[j], deviation, 1e-12 * deviation);
        assert_close(found->means[j], (double)(origin + mean * range), 1e-14 * fmax(-least, most));
        assert_close(found->least[j], least, 0);
        assert_close(found->most[j], most, 0);
    }
}

TEST(any_offset_and_magnitude_is_measured) {
    const double offsets[] = {0, 1e12, 0, 0, 0.1}, spreads[] = {1, 1, 1e300, 1e-300, 0};
    lw_pool pool = {0};
    lw_error err;
    lw_random random = lw_random_stream(1, "test", 0);
    lw_matrix x = lw_matrix_new(&pool, LW_FLOAT64, ROWS, COLUMNS);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            lw_matrix_set(x, i, j, offsets[j % 5] + spreads[j % 5] * i * lw_random_normal(&random));
    lw_statistics whole = lw_statistics_of(x, &pool), blocks = lw_statistics_start(COLUMNS, &pool);
    check_columns(x, &whole);

    lw_statistics_add(&blocks, lw_matrix_rows(x, 0, 1));
    lw_statistics_add(&blocks, lw_matrix_rows(x, 1, ROWS - 1));
    lw_statistics_finish(&blocks);
    check_columns(x, &blocks);

    lw_array *array;
    lw_cells cells;
    assert_ok(lw_array_from_matrix(x, &array, &err));
    assert_ok(lw_cells_open(&cells, array, &err));
    lw_statistics read = lw_statistics_of_cells(&cells, NULL, ROWS, &pool);
    check_columns(x, &read);
    lw_cells_close(&cells);
    lw_array_free(array);
    lw_pool_free(&pool);
}

TEST(scaling_standardises_clips_and_reports_missing_values) {
    lw_pool pool = {0};
    float values[] = {1, 7, 3, 7}, later[] = {100, 8, NAN, 7};
    double factors[2];
    lw_matrix x = lw_matrix_over(values, LW_FLOAT32, 2, 2);
    lw_matrix y = lw_matrix_over(later, LW_FLOAT32, 2, 2);
    lw_statistics statistics = lw_statistics_of(x, &pool);
    lw_statistics_factors(&statistics, 0, factors);
    assert_true(lw_scale_columns(x, x, statistics.means, factors, INFINITY));
    for (int i = 0; i < 4; i++) assert_close(values[i], ((float[]){-1, 0, 1, 0})[i], 0);
    assert_false(lw_scale_columns(y, y, statistics.means, factors, 5));
    assert_close(later[0], 5, 0);
    assert_false(isfinite(lw_statistics_of(y, &pool).means[0]));
    lw_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_offset_and_magnitude_is_measured),
        cmocka_unit_test(scaling_standardises_clips_and_reports_missing_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
