#include "model/boltzmann/machine/units.h"

#include <math.h>
#include <string.h>

/* A unit that the data never turns on still starts, and is annealed from, this likely. */
static const double RAREST = 1e-3;

static void binomial_mean(const lw_unit_layer *units, const float *field, float *mean) {
    units->draws->sigmoid(field, units->size, mean);
    for (int64_t j = 0; units->levels > 1 && j < units->size; j++) mean[j] *= units->levels;
}

static void binomial_draw(const lw_unit_layer *units, const float *field, lw_random *random,
                          float *mean, float *state) {
    units->draws->sigmoid_sample(random, field, units->size, mean, state);
    if (units->levels == 1) return;
    for (int64_t j = 0; j < units->size; j += LW_DRAW_BLOCK) {
        int64_t count = LW_MIN(LW_DRAW_BLOCK, units->size - j);
        float bits[LW_DRAW_BLOCK];
        for (int64_t trial = 1; trial < units->levels; trial++) {
            units->draws->bernoulli(random, mean + j, count, bits);
            for (int64_t k = 0; k < count; k++) state[j + k] += bits[k];
        }
        for (int64_t k = 0; k < count; k++) mean[j + k] *= units->levels;
    }
}

static void binomial_mode(const lw_unit_layer *units, const float *field, float *state) {
    for (int64_t j = 0; j < units->size; j++) state[j] = field[j] > 0 ? units->levels : 0;
}

static void binomial_field(const lw_unit_layer *units, const float *mean, float *field) {
    for (int64_t j = 0; j < units->size; j++) {
        double chance = fmin(fmax((double)mean[j] / units->levels, RAREST), 1 - RAREST);
        field[j] = (float)log(chance / (1 - chance));
    }
}

static double binomial_log_partition(const lw_unit_layer *units, const float *field) {
    return units->levels * units->draws->softplus_sum(field, units->size);
}

double lw_log_factorial(double count) {
    int sign;
    return count == 0 || count == 1 ? 0 : lgamma_r(count + 1, &sign);
}

static double binomial_log_base(const lw_unit_layer *units, const float *state) {
    if (units->levels == 1) return 0;
    double trials = units->levels, sum = units->size * lw_log_factorial(trials);
    for (int64_t j = 0; j < units->size; j++)
        sum -= lw_log_factorial(state[j]) + lw_log_factorial(trials - state[j]);
    return sum;
}

static double binomial_log_states(const lw_unit_layer *units) {
    return units->size * log(units->levels + 1.0);
}

static void binomial_state_at(const lw_unit_layer *units, int64_t index, float *state) {
    for (int64_t j = 0; j < units->size; j++, index /= units->levels + 1)
        state[j] = (float)(index % (units->levels + 1));
}

const lw_unit_kind lw_binomial_units = {
    binomial_draw,          binomial_mean,     binomial_mode,       binomial_field,
    binomial_log_partition, binomial_log_base, binomial_log_states, binomial_state_at,
};

static int64_t largest(const float *values, int64_t count) {
    int64_t best = 0;
    for (int64_t k = 1; k < count; k++)
        if (values[k] > values[best]) best = k;
    return best;
}

static double log_sum_exp(const float *values, int64_t count) {
    double top = values[largest(values, count)], sum = 0;
    for (int64_t k = 0; k < count; k++) sum += exp(values[k] - top);
    return top + log(sum);
}

static void categorical_mean(const lw_unit_layer *units, const float *field, float *mean) {
    for (int64_t j = 0; j < units->size; j += units->levels) {
        double total = log_sum_exp(field + j, units->levels);
        for (int64_t k = j; k < j + units->levels; k++) mean[k] = (float)exp(field[k] - total);
    }
}

static void categorical_draw(const lw_unit_layer *units, const float *field, lw_random *random,
                             float *mean, float *state) {
    categorical_mean(units, field, mean);
    memset(state, 0, units->size * sizeof *state);
    for (int64_t j = 0; j < units->size; j += units->levels) {
        int64_t k = j;
        double left = lw_random_uniform(random) - mean[k];
        while (left > 0 && k < j + units->levels - 1) left -= mean[++k];
        state[k] = 1;
    }
}

static void categorical_mode(const lw_unit_layer *units, const float *field, float *state) {
    memset(state, 0, units->size * sizeof *state);
    for (int64_t j = 0; j < units->size; j += units->levels)
        state[j + largest(field + j, units->levels)] = 1;
}

static void categorical_field(const lw_unit_layer *units, const float *mean, float *field) {
    for (int64_t j = 0; j < units->size; j++)
        field[j] = (float)log(fmax(mean[j], RAREST / units->levels));
}

static double categorical_log_partition(const lw_unit_layer *units, const float *field) {
    double sum = 0;
    for (int64_t j = 0; j < units->size; j += units->levels)
        sum += log_sum_exp(field + j, units->levels);
    return sum;
}

static double categorical_log_base(const lw_unit_layer *units, const float *state) {
    (void)units, (void)state;
    return 0;
}

static double categorical_log_states(const lw_unit_layer *units) {
    return (double)units->size / units->levels * log(units->levels);
}

static void categorical_state_at(const lw_unit_layer *units, int64_t index, float *state) {
    memset(state, 0, units->size * sizeof *state);
    for (int64_t j = 0; j < units->size; j += units->levels, index /= units->levels)
        state[j + index % units->levels] = 1;
}

const lw_unit_kind lw_categorical_units = {
    categorical_draw,          categorical_mean,     categorical_mode,       categorical_field,
    categorical_log_partition, categorical_log_base, categorical_log_states, categorical_state_at,
};
