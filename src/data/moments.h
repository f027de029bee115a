/* A running mean and spread (Welford). Start from {0}. */
#ifndef LW_DATA_MOMENTS_H
#define LW_DATA_MOMENTS_H

#include <math.h>
#include <stdint.h>

typedef struct {
    int64_t count;
    double mean, squares;
} lw_moments;

static inline void lw_moments_add(lw_moments *moments, double value) {
    double step = value - moments->mean;
    moments->mean += step / (double)++moments->count;
    moments->squares += step * (value - moments->mean);
}

/* The sample standard deviation; NaN for fewer than two values. */
static inline double lw_moments_deviation(const lw_moments *moments) {
    return moments->count > 1 ? sqrt(moments->squares / (double)(moments->count - 1)) : NAN;
}

/* Student's t at 97.5%, for at least one degree of freedom; past the sixth, within 0.002. */
static inline double lw_critical_t(int64_t freedom) {
    static const double first[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447};
    double inverse = 1 / (double)freedom;
    return freedom <= 6 ? first[freedom - 1] : 1.960 + inverse * (2.372 + inverse * 3.2);
}

#endif
