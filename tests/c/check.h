/* cmocka, and the assertions that the tests share. */
#ifndef LW_TESTS_CHECK_H
#define LW_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <layerwise/status.h>

#include "simd/isa.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The abort is never reached; it tells the static analyser that a failed test does not go on. */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* `call` takes &err, an lw_error in scope. */
#define assert_ok(call) require((call) == LW_OK, "%s: %s", #call, err.cause)

static inline void check_close(double found, double expected, double tolerance, const char *what,
                               int line) {
    require(fabs(found - expected) <= tolerance, "line %d: %s is %.12g, not %.12g within %g", line,
            what, found, expected, tolerance);
}

#define assert_close(found, expected, tolerance)                                                   \
    check_close(found, expected, tolerance, #found, __LINE__)

/* Makes the library use the build of its hot loops for `isa`. False if the processor lacks it. */
static inline bool use_isa(lw_isa isa) {
    setenv("LAYERWISE_ISA", lw_isa_name(isa), 1);
    return lw_isa_best() == isa;
}

/* Moves `*isa` on to the next set that the processor has, reporting those that it passes over. */
static inline bool next_isa(int *isa, const char *test) {
    while (++*isa <= LW_ISA_AVX512) {
        if (use_isa(*isa)) return true;
        print_message("[  SKIPPED ] %s with %s, which this processor lacks\n", test,
                      lw_isa_name(*isa));
    }
    unsetenv("LAYERWISE_ISA");
    return false;
}

/* Runs the statement after it once for each build of the hot loops that this processor can run. */
#define FOR_EACH_ISA for (int isa_ = -1; next_isa(&isa_, __func__);)

#endif
