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

#endif
