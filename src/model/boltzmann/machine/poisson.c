/* Poisson units, for counts of spikes or words: log_base(s) = -log s!. */
#include <math.h>

#include "model/boltzmann/machine/units.h"

/* A unit that never fires in the data still starts this likely to. Floats count up to exp(16). */
static const float RAREST = 1e-3F, LARGEST_FIELD = 16;

static double count_by_inversion(double mean, lw_random *random) {
    double term = exp(-mean), left = lw_random_uniform(random) - term;
    int count = 0;
    while (left > 0 && term > 0) {
        term *= mean / ++count;
        left -= term;
    }
    return count;
}

/* Hörmann's transformed rejection (1993), for means of 10 and more. */
static double count_by_rejection(double mean, lw_random *random) {
    double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
    double height = 1.1239 + 1.1328 / (b - 3.4), squeeze = 0.9277 - 3.6224 / (b - 2);
    for (;;) {
        double u = lw_random_uniform(random) - 0.5, v = lw_random_uniform(random);
        double rim = 0.5 - fabs(u), count = floor((2 * a / rim + b) * u + mean + 0.43);
        if (rim >= 0.07 && v <= squeeze) return count;
        if (count >= 0 && log(v * height / (a / (rim * rim) + b)) <=
                              count * log(mean) - mean - lw_log_factorial(count))
            return count;
    }
}

static void poisson_mean(const lw_unit_layer *units, const float *field, float *mean) {
    for (int64_t j = 0; j < units->size; j++) mean[j] = expf(fminf(field[j], LARGEST_FIELD));
}

static void poisson_draw(const lw_unit_layer *units, const float *field, lw_random *random,
                         float *mean, float *state) {
    poisson_mean(units, field, mean);
    for (int64_t j = 0; j < units->size; j++)
        state[j] = (float)(mean[j] < 10 ? count_by_inversion : count_by_rejection)(mean[j], random);
}

static void poisson_mode(const lw_unit_layer *units, const float *field, float *state) {
    poisson_mean(units, field, state);
    for (int64_t j = 0; j < units->size; j++) state[j] = floorf(state[j]);
}

static void poisson_field(const lw_unit_layer *units, const float *mean, float *field) {
    for (int64_t j = 0; j < units->size; j++) field[j] = logf(fmaxf(mean[j], RAREST));
}

static double poisson_log_partition(const lw_unit_layer *units, const float *field) {
    double sum = 0;
    for (int64_t j = 0; j < units->size; j++) sum += exp((double)field[j]);
    return sum;
}

static double poisson_log_base(const lw_unit_layer *units, const float *state) {
    double sum = 0;
    for (int64_t j = 0; j < units->size; j++) sum -= lw_log_factorial(state[j]);
    return sum;
}

const lw_unit_kind lw_poisson_units = {
    .draw = poisson_draw,
    .mean = poisson_mean,
    .mode = poisson_mode,
    .field = poisson_field,
    .log_partition = poisson_log_partition,
    .log_base = poisson_log_base,
};
