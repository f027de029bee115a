#include "base/random.h"
#include "check.h"
#include "data/folds.h"

enum { ROWS = 103, FOLDS = 5 };

TEST(groups_stay_whole_and_folds_are_even) {
    int64_t ids[ROWS];
    for (int64_t distinct = 1; distinct <= 40; distinct++) {
        lw_pool pool = {0};
        lw_random random = lw_random_stream(0, "ids", distinct);
        for (int64_t i = 0; i < ROWS; i++) ids[i] = 3 * lw_random_below(&random, distinct);
        lw_partition groups = lw_partition_by_id(ids, NULL, ROWS, &pool);
        lw_partition folds = lw_folds_split(&groups, (lw_strata){0}, FOLDS, distinct, &pool);
        assert_int_equal(folds.count, LW_MIN(FOLDS, groups.count));
        assert_int_equal(folds.starts[folds.count], ROWS);
        for (int64_t i = 0; i < ROWS; i++)
            for (int64_t j = 0; j < i; j++)
                assert_true(ids[i] != ids[j] || folds.of[i] == folds.of[j]);
        for (int64_t fold = 0; fold < folds.count; fold++) {
            int64_t size = lw_group_size(&folds, fold);
            assert_true(size > 0 && size >= folds.largest - groups.largest);
            for (int64_t i = 0; i < size; i++)
                assert_int_equal(folds.of[lw_group_members(&folds, fold)[i]], fold);
        }
        lw_pool_free(&pool);
    }
}

TEST(each_class_is_spread_evenly) {
    enum { CLASSES = 17 };
    for (uint64_t seed = 0; seed < 20; seed++) {
        lw_pool pool = {0};
        lw_random random = lw_random_stream(seed, "classes", 0);
        int64_t classes[ROWS], counts[CLASSES][FOLDS] = {0};
        for (int64_t i = 0; i < ROWS; i++) classes[i] = lw_random_below(&random, CLASSES);
        lw_partition rows = lw_partition_by_id(NULL, NULL, ROWS, &pool);
        lw_partition folds = lw_folds_split(&rows, (lw_strata){classes}, FOLDS, seed, &pool);
        for (int64_t i = 0; i < ROWS; i++) counts[classes[i]][folds.of[i]]++;
        for (int c = 0; c < CLASSES; c++)
            for (int pair = 0; pair < FOLDS * FOLDS; pair++)
                assert_true(counts[c][pair / FOLDS] - counts[c][pair % FOLDS] <= 1);
        lw_pool_free(&pool);
    }
}

TEST(like_targets_go_to_different_folds_as_the_seed_says) {
    lw_pool pool = {0};
    double ranks[ROWS];
    for (int64_t i = 0; i < ROWS; i++) ranks[i] = (double)(i * 37 % ROWS);
    lw_strata strata = {.targets = lw_matrix_over(ranks, LW_FLOAT64, ROWS, 1)};
    lw_partition rows = lw_partition_by_id(NULL, NULL, ROWS, &pool);
    lw_partition folds = lw_folds_split(&rows, strata, FOLDS, 1, &pool);
    for (int64_t i = 0; i < ROWS; i++)
        for (int64_t j = 0; j < i; j++)
            assert_true((int)ranks[i] / FOLDS != (int)ranks[j] / FOLDS ||
                        folds.of[i] != folds.of[j]);
    size_t bytes = ROWS * sizeof *folds.of;
    assert_memory_equal(folds.of, lw_folds_split(&rows, strata, FOLDS, 1, &pool).of, bytes);
    assert_memory_not_equal(folds.of, lw_folds_split(&rows, strata, FOLDS, 2, &pool).of, bytes);
    lw_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_stay_whole_and_folds_are_even),
        cmocka_unit_test(each_class_is_spread_evenly),
        cmocka_unit_test(like_targets_go_to_different_folds_as_the_seed_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
