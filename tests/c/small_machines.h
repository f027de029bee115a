/* Small random machines, and their distributions worked out state by state from the energy. */
#ifndef LW_TESTS_SMALL_MACHINES_H
#define LW_TESTS_SMALL_MACHINES_H

#include "check.h"

#include "model/boltzmann/machine/chains.h"

enum { MOST_UNITS = 16 };

typedef struct {
    int count;
    int64_t sizes[4], levels[4];
    bool lateral[4], label;
} shape;

static const shape SHAPES[] = {
    {2, {4, 3}, {1, 1}},
    {3, {3, 2, 2}, {1, 1, 1}},
    {4, {2, 2, 2, 1}, {1, 1, 1, 1}},
    {2, {2, 2}, {3, 2}},
    {2, {3, 3}, {1, 1}, {true, true}},
    {3, {2, 2, 2}, {2, 1, 1}, {true, false, false}},
    {3, {3, 2, 3}, {1, 1, 3}, .label = true},
};

typedef struct {
    float of[4][MOST_UNITS];
} joint_state;

static inline void randomise(lw_matrix values, double deviation, lw_random *random) {
    for (int64_t i = 0; i < values.rows; i++)
        for (int64_t j = 0; j < values.columns; j++)
            lw_matrix_set(values, i, j, deviation * lw_random_normal(random));
}

static inline void build_machine(lw_machine *machine, shape form, double deviation, lw_pool *pool) {
    lw_random random = lw_random_stream(5, "machine", form.count + form.sizes[0]);
    *machine = (lw_machine){0};
    for (int l = 0; l < form.count; l++) {
        bool label = form.label && l + 1 == form.count;
        lw_machine_add(machine, (lw_storage){pool},
                       label ? &lw_categorical_units : &lw_binomial_units, form.sizes[l],
                       form.levels[l]);
        if (form.lateral[l]) lw_machine_add_lateral(machine, (lw_storage){pool}, l);
    }
    require(!pool->failed, "out of memory");
    lw_matrix parts[LW_MACHINE_PARTS];
    for (int p = lw_machine_parts(machine, parts) - 1; p >= 0; p--)
        randomise(parts[p], deviation, &random);
    for (int l = 0; l < form.count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        if (form.lateral[l]) lw_matrix_mirror(units->lateral);
        float field[MOST_UNITS];
        randomise(lw_matrix_over(field, LW_FLOAT32, 1, units->size), 0.5, &random);
        units->kind->mean(units, field, units->mean);
        for (int64_t j = 0; j < units->size; j++) {
            units->offset[j] = (float)lw_random_uniform(&random);
            if (form.lateral[l]) lw_floats(units->lateral, j)[j] = 0;
        }
    }
}

static inline int64_t layer_states(const lw_unit_layer *units) {
    return units->kind == &lw_categorical_units ? units->size
                                                : llround(pow(units->levels + 1, units->size));
}

static inline int64_t all_states(const lw_machine *machine) {
    int64_t count = 1;
    for (int l = 0; l < machine->count; l++) count *= layer_states(&machine->layers[l]);
    return count;
}

/* The input runs fastest, so index % layer_states(input) names the input. */
static inline joint_state state_at(const lw_machine *machine, int64_t index) {
    joint_state state = {0};
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        if (units->kind == &lw_categorical_units) {
            state.of[l][index % units->size] = 1;
            continue;
        }
        for (int64_t j = 0; j < units->size; j++, index /= units->levels + 1)
            state.of[l][j] = (float)(index % (units->levels + 1));
    }
    return state;
}

static inline int64_t index_of(const lw_chains *chains, int64_t row) {
    int64_t index = 0;
    for (int l = chains->machine->count - 1; l >= 0; l--) {
        const lw_unit_layer *units = &chains->machine->layers[l];
        const float *state = lw_floats(chains->layers[l].state, row);
        for (int64_t j = units->size - 1; j >= 0; j--)
            index = units->kind == &lw_categorical_units
                        ? index + j * (int64_t)state[j]
                        : index * (units->levels + 1) + (int64_t)state[j];
    }
    return index;
}

/* exp(-E) */
static inline double plain_weight(const lw_machine *machine, joint_state state) {
    double sum = 0, ways = 1;
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        for (int64_t i = 0; i < units->size; i++) {
            double value = state.of[l][i];
            sum += units->bias[i] * value;
            for (int k = 0; units->kind == &lw_binomial_units && k < value; k++)
                ways *= (double)(units->levels - k) / (k + 1);
            for (int64_t j = 0; units->lateral.data && j < i; j++)
                sum += value * lw_matrix_get(units->lateral, i, j) * state.of[l][j];
            for (int64_t j = 0; l + 1 < machine->count && j < units[1].size; j++)
                sum += value * lw_matrix_get(machine->links[l].weights, i, j) * state.of[l + 1][j];
        }
    }
    return ways * exp(sum);
}

/* The log of the summed weights: of all states, or of those with this input and this label. */
static inline double plain_log_sum(const lw_machine *machine, int64_t input, int64_t label) {
    double sum = 0;
    for (int64_t index = 0; index < all_states(machine); index++) {
        joint_state state = state_at(machine, index);
        if (input >= 0 && index % layer_states(machine->layers) != input) continue;
        if (label < 0 || state.of[machine->count - 1][label] == 1)
            sum += plain_weight(machine, state);
    }
    return log(sum);
}

/* The total variation distance between counts of the states and the machine's distribution. */
static inline double distance_from(const lw_machine *machine, const double *counts) {
    double total = 0, distance = 0, z = exp(plain_log_sum(machine, -1, -1));
    for (int64_t s = 0; s < all_states(machine); s++) total += counts[s];
    for (int64_t s = 0; s < all_states(machine); s++)
        distance += fabs(counts[s] / total - plain_weight(machine, state_at(machine, s)) / z) / 2;
    return distance;
}

#endif
