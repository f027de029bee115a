/* Gaussian units with learned variances: log_base(s) = -precision s^2 / 2. */
#include <math.h>

#include "model/boltzmann/machine/units.h"

/* Of scaled inputs. Without a bound, a constant column's likelihood would grow for ever. */
static const float LEAST_VARIANCE = 0.01F;

static void gaussian_mean(const lw_unit_layer *units, const float *field, float *mean) {
    for (int64_t j = 0; j < units->size; j++) mean[j] = field[j] / units->own[j];
}

static void gaussian_draw(const lw_unit_layer *units, const float *field, lw_random *random,
                          float *mean, float *state) {
    gaussian_mean(units, field, mean);
    units->draws->normal(random, units->size, state);
    for (int64_t j = 0; j < units->size; j++) state[j] = mean[j] + state[j] / sqrtf(units->own[j]);
}

static void gaussian_field(const lw_unit_layer *units, const float *mean, float *field) {
    for (int64_t j = 0; j < units->size; j++) field[j] = mean[j] * units->own[j];
}

static double gaussian_log_partition(const lw_unit_layer *units, const float *field) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < units->size; j++) sum += (double)field[j] * field[j] / units->own[j];
    return sum / 2;
}

/* The normalising constant is kept here, since this is called far less often. */
static double gaussian_log_base(const lw_unit_layer *units, const float *state) {
    double sum = 0;
    for (int64_t j = 0; j < units->size; j++)
        sum += log(units->own[j] / (2 * M_PI)) - (double)units->own[j] * state[j] * state[j];
    return sum / 2;
}

static void gaussian_start(lw_unit_layer *units, const float *variance) {
    for (int64_t j = 0; j < units->size; j++)
        units->own[j] = 1 / fmaxf(variance[j], LEAST_VARIANCE);
}

static void mean_squares(lw_matrix states, int64_t first, int64_t count, const float *centre,
                         float *squares) {
    for (int64_t i = 0; i < states.rows; i++) {
        const float *state = (const float *)lw_matrix_row(states, i) + first;
        for (int64_t j = 0; j < count; j++)
            squares[j] += (state[j] - centre[j]) * (state[j] - centre[j]) / (float)states.rows;
    }
}

/* The gradient by the precision, over the unit's variance, moves the precision's logarithm. The
 * bias follows, so that the unit narrows about its mean and not about 0. */
static void gaussian_learn(lw_unit_layer *units, lw_matrix data, lw_matrix samples, double rate) {
    enum { STRIP = 64 };
    for (int64_t first = 0; first < units->size; first += STRIP) {
        float seen[STRIP] = {0}, drawn[STRIP] = {0};
        int64_t count = LW_MIN(STRIP, units->size - first);
        mean_squares(data, first, count, units->mean + first, seen);
        mean_squares(samples, first, count, units->mean + first, drawn);
        for (int64_t j = first; j < first + count; j++) {
            float before = units->own[j];
            float change = (float)rate * before * (drawn[j - first] - seen[j - first]) / 2;
            change = fminf(fmaxf(change, -0.1F), 0.1F);
            units->own[j] = fminf(before * (1 + change), 1 / LEAST_VARIANCE);
            units->bias[j] += (units->own[j] - before) * units->mean[j];
        }
    }
}

const lw_unit_kind lw_gaussian_units = {
    .draw = gaussian_draw,
    .mean = gaussian_mean,
    .field = gaussian_field,
    .log_partition = gaussian_log_partition,
    .log_base = gaussian_log_base,
    .start = gaussian_start,
    .learn = gaussian_learn,
};
