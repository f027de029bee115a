/* The bulk random numbers against plain Philox, and the logistic loops against libm. */
#include "check.h"

#include "base/philox.h"
#include "simd/draws.h"

enum { MANY = 200001 };

/* The answers are those of Random123 1.14, the library of Philox's authors, for digits of pi. */
TEST(philox_gives_the_known_answers) {
    const uint64_t key = 0x299f31d0a4093822, high = 0x0370734413198a2e, low = 0x85a308d3243f6a88;
    const uint32_t seven[] = {0x4dfccaba, 0x190a87f0, 0xc47362ba, 0xb6b5242a},
                   ten[] = {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
    lw_philox_block found[] = {lw_philox(7, key, high, low), lw_philox(10, key, high, low)};
    assert_memory_equal(found[0].v, seven, sizeof seven);
    assert_memory_equal(found[1].v, ten, sizeof ten);
}

TEST(uniform_numbers_are_philox) {
    FOR_EACH_ISA {
        lw_random bulk = lw_random_stream(0x123456789abcdef, "test", 3);
        bulk.position = UINT32_MAX - 5; /* the counter carries into its second word */
        lw_random start = bulk;
        float found[101];
        lw_simd_draws()->uniform(&bulk, 101, found);
        assert_int_equal(bulk.position, lw_draws_at(start, 1, 101).position);
        for (int at = 0; at < 101; at++) {
            uint64_t position = start.position + at / 64 * 16 + at % 32 / 2;
            lw_philox_block block = lw_philox(LW_DRAW_ROUNDS, start.seed, start.stream, position);
            uint32_t word = block.v[at % 64 / 32 * 2 + at % 2];
            assert_close(found[at], ((word >> 9) + 0.5) * 0x1p-23, 0);
        }
    }
}

TEST(normal_numbers_have_normal_moments) {
    static float values[MANY];
    FOR_EACH_ISA {
        lw_random random = lw_random_stream(1, "test", 0);
        lw_simd_draws()->normal(&random, MANY, values);
        double moments[5] = {0}, paired = 0;
        for (int i = 0; i < MANY; i++) {
            for (int k = 1; k < 5; k++) moments[k] += pow(values[i], k) / MANY;
            paired += values[i] * values[(i + 32) % MANY] / MANY;
        }
        assert_close(moments[1], 0, 0.01);
        assert_close(moments[2], 1, 0.015);
        assert_close(moments[3], 0, 0.04);
        assert_close(moments[4], 3, 0.1);
        assert_close(paired, 0, 0.01);
    }
}

TEST(logistic_loops_agree_with_libm_at_awkward_lengths) {
    FOR_EACH_ISA for (int count = 1; count < 700; count += 37) {
        const lw_draw_loops *loops = lw_simd_draws();
        lw_random random = lw_random_stream(2, "test", count), again = random, third = random;
        float field[700], chance[700], plain[700], bits[700], same[700], uniform[700];
        double softplus = 0;
        for (int i = 0; i < count; i++) {
            field[i] = i == 5 ? 1000 : i == 6 ? -1000 : (float)(12 * sin(i * 1.7));
            softplus += fmax(field[i], 0) + log1p(exp(-fabs((double)field[i])));
        }
        bits[count] = 7;
        loops->sigmoid(field, count, plain);
        loops->sigmoid_sample(&random, field, count, chance, bits);
        loops->bernoulli(&again, chance, count, same);
        loops->uniform(&third, count, uniform);
        for (int i = 0; i < count; i++) {
            double expected = 1 / (1 + exp(-(double)field[i]));
            assert_close(chance[i], expected, 1e-6 * expected + 1e-25);
            assert_close(plain[i], chance[i], 0);
            assert_close(bits[i], uniform[i] < chance[i], 0);
            assert_close(same[i], bits[i], 0);
        }
        assert_close(bits[count], 7, 0);
        assert_close(loops->softplus_sum(field, count), softplus, 1e-6 * softplus);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_the_known_answers),
        cmocka_unit_test(uniform_numbers_are_philox),
        cmocka_unit_test(normal_numbers_have_normal_moments),
        cmocka_unit_test(logistic_loops_agree_with_libm_at_awkward_lengths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
