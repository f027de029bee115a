/* The matcher of names, against a search of every pair. */
#include "base/random.h"
#include "check.h"
#include "data/names/match.h"

enum { MOST = 60 };

static lw_names random_names(lw_random *random, lw_pool *pool) {
    int64_t count = (int64_t)(lw_random_uniform(random) * MOST);
    const char **names = LW_NEW(pool, const char *, count);
    for (int64_t i = 0; i < count; i++) {
        int drawn = (int)(lw_random_uniform(random) * MOST);
        names[i] = drawn < 3 ? NULL : lw_pool_format(pool, "n%d", drawn);
    }
    return (lw_names){names, count};
}

TEST(agrees_with_a_plain_search) {
    for (int trial = 0; trial < 200; trial++) {
        LW_LOCAL_POOL(pool);
        lw_random random = lw_random_stream(1, "names", trial);
        lw_names wanted = random_names(&random, &pool), offered = random_names(&random, &pool);
        lw_match match = {0};
        assert_true(lw_match_names(wanted, offered, (lw_name_rule){0}, &pool, &match));
        int64_t missing = 0, repeated = 0, shared = 0, extra = 0;
        bool taken[MOST] = {0};
        for (int64_t i = 0; i < wanted.count; i++) {
            int64_t first = -1, count = 0;
            for (int64_t j = 0; wanted.items[i] && j < offered.count; j++)
                if (offered.items[j] && strcmp(wanted.items[i], offered.items[j]) == 0 && !count++)
                    first = j;
            assert_int_equal(match.partner[i], first);
            missing += wanted.items[i] && !count;
            repeated += count > 1;
            shared += count && taken[first];
            if (count) taken[first] = true;
        }
        for (int64_t j = 0; j < offered.count; j++) extra += offered.items[j] && !taken[j];
        assert_int_equal(match.missing.count, missing);
        assert_int_equal(match.repeated.count, repeated);
        assert_int_equal(match.shared.count, shared);
        assert_int_equal(match.extra.count, extra);
    }
}

TEST(ids_keep_every_digit) {
    LW_LOCAL_POOL(pool);
    lw_names wanted = {(const char *[]){"007", "9007199254740993", "7.5"}, 3};
    lw_names offered = {(const char *[]){"9007199254740992", "7.0", "9007199254740993"}, 3};
    lw_match match = {0};
    assert_true(lw_match_names(wanted, offered, (lw_name_rule){lw_id_key}, &pool, &match));
    assert_memory_equal(match.partner, ((int64_t[]){1, 2, -1}), 3 * sizeof(int64_t));
}

TEST(another_case_takes_only_what_is_left) {
    LW_LOCAL_POOL(pool);
    lw_names wanted = {(const char *[]){"Co", "CO", "water"}, 3};
    lw_names offered = {(const char *[]){"Water", "CO"}, 2};
    lw_match match = {0};
    assert_true(lw_match_names(wanted, offered, (lw_name_rule){0}, &pool, &match));
    assert_true(lw_match_names(wanted, offered, (lw_name_rule){.any_case = true}, &pool, &match));
    assert_memory_equal(match.partner, ((int64_t[]){-1, 1, 0}), 3 * sizeof(int64_t));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_plain_search),
        cmocka_unit_test(ids_keep_every_digit),
        cmocka_unit_test(another_case_takes_only_what_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
