/* Reading arrays, random numbers, text and sizes. */
#include "check.h"

#include "base/random.h"
#include "base/text.h"
#include "data/cells.h"
#include "data/moments.h"

TEST(every_half_widens_exactly) {
    static uint16_t halves[1 << 16];
    static double widened[1 << 16];
    for (int i = 0; i < 1 << 16; i++) halves[i] = (uint16_t)i;
    lw_array *array;
    lw_error err;
    assert_ok(lw_array_wrap(halves, LW_FLOAT16, 2, (int64_t[]){2, 1 << 15}, NULL, &array, &err));
    assert_ok(lw_array_copy(array, LW_FLOAT64, widened, &err));
    for (int i = 0; i < 1 << 16; i++) {
        int exponent = i >> 10 & 31, fraction = i & 1023;
        double size = exponent == 31 ? INFINITY
                      : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                     : ldexp(fraction, -24);
        assert_true(exponent == 31 && fraction ? isnan(widened[i])
                                               : widened[i] == (i >> 15 ? -size : size));
    }
    lw_array_free(array);
}

TEST(moved_axes_and_selections_compose) {
    int16_t values[2][3][4];
    for (int i = 0; i < 24; i++) values[i / 12][i / 4 % 3][i % 4] = (int16_t)i;
    lw_array *array, *moved, *first, *second;
    lw_error err;
    assert_ok(lw_array_wrap(values, LW_INT16, 3, (int64_t[]){2, 3, 4}, NULL, &array, &err));
    assert_ok(lw_array_move_axis(array, 2, &moved, &err));
    assert_ok(lw_array_select(moved, (int64_t[]){3, 1, 0}, 3, (int64_t[]){5, 1}, 2, &first, &err));
    assert_ok(lw_array_select(first, (int64_t[]){1, 0}, 2, NULL, 0, &second, &err));
    lw_array_free(array);
    lw_array_free(moved);
    lw_array_free(first);
    float found[4],
        expected[] = {values[1][2][1], values[0][1][1], values[1][2][3], values[0][1][3]};
    assert_ok(lw_array_copy(second, LW_FLOAT32, found, &err));
    assert_memory_equal(found, expected, sizeof found);
    lw_array_free(second);
}

TEST(impossible_sizes_are_refused) {
    lw_array *array;
    lw_pool pool = {0};
    assert_int_equal(lw_array_describe(LW_FLOAT64, 2,
                                       (int64_t[]){INT64_C(1) << 31, INT64_C(1) << 31}, &array,
                                       NULL),
                     LW_ERR_DATA);
    assert_int_equal(lw_array_describe(LW_FLOAT64, 2, (int64_t[]){-1, -1}, &array, NULL),
                     LW_ERR_DATA);
    assert_null(lw_matrix_new(&pool, LW_FLOAT32, INT64_C(1) << 40, INT64_C(1) << 40).data);
    assert_true(pool.failed);
    lw_pool_free(&pool);
}

TEST(random_numbers_have_their_distributions) {
    enum { DRAWS = 60000 };
    lw_random random = lw_random_stream(1, "test", 0), other = lw_random_stream(1, "test", 1);
    lw_moments normal = {0}, product = {0};
    int orders[9] = {0};
    for (int i = 0; i < DRAWS; i++) {
        int64_t items[3];
        double value = lw_random_normal(&random);
        lw_moments_add(&normal, value);
        lw_moments_add(&product, value * lw_random_normal(&other));
        lw_random_permutation(&random, items, 3);
        orders[3 * items[0] + items[1]]++;
    }
    assert_close(normal.mean, 0, 0.02);
    assert_close(lw_moments_deviation(&normal), 1, 0.02);
    assert_close(product.mean, 0, 0.02);
    for (int i = 0; i < 9; i++) assert_close(orders[i], i % 4 ? DRAWS / 6.0 : 0, 400);
}

TEST(names_sort_naturally) {
    const char *names[] = {"",       "2",        "10",        "layer",   "layer02",
                           "layer2", "layer2.9", "layer2.10", "layer10", "m"};
    for (int64_t i = 0; i < LW_COUNT(names); i++)
        for (int64_t j = 0; j < LW_COUNT(names); j++)
            assert_int_equal(lw_natural_compare(names[i], names[j]) < 0, i < j);
}

TEST(control_characters_are_spelled_out) {
    lw_text text = {0};
    lw_text_printable(&text, "é\033[0m\xff\xc2\x9b\xe2\x82");
    assert_string_equal(text.data, "é\\x1b[0m\\xff\\xc2\\x9b\\xe2\\x82");
    free(text.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_widens_exactly),
        cmocka_unit_test(moved_axes_and_selections_compose),
        cmocka_unit_test(impossible_sizes_are_refused),
        cmocka_unit_test(random_numbers_have_their_distributions),
        cmocka_unit_test(names_sort_naturally),
        cmocka_unit_test(control_characters_are_spelled_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
