/* cmocka, and the assertions that the tests share. */
#ifndef LW_TESTS_CHECK_H
#define LW_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <layerwise/status.h>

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

/* Runs the statement after it once for each build of the hot loops that this processor can run. */
#define FOR_EACH_ISA                                                                               \
    for (const char *const *isa_ = (const char *const[]){"portable", "avx2", "avx512", NULL};      \
         *isa_ ? setenv("LAYERWISE_ISA", *isa_, 1) == 0 : unsetenv("LAYERWISE_ISA") != 0; isa_++)

#endif
