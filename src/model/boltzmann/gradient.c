#include "model/boltzmann/gradient.h"

#include <string.h>

/* One more row than is asked for, which centres the lower states. */
static lw_pairs pairs_new(lw_pool *pool, int64_t rows, int64_t lower, int64_t upper) {
    return (lw_pairs){lw_matrix_new(pool, LW_FLOAT32, rows + 1, lower),
                      lw_matrix_new(pool, LW_FLOAT32, rows + 1, upper)};
}

void lw_gradient_init(lw_gradient *gradient, lw_machine *machine, lw_gradient_rules rules,
                      int64_t rows, lw_storage storage) {
    *gradient = (lw_gradient){.machine = machine, .rules = rules};
    gradient->direct = rules.momentum == 0 && rules.decay == 0 && !rules.deferred;
    gradient->products = lw_products_new(storage.pool, rows + 1, lw_machine_width(machine));
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        if (units->lateral.data) {
            gradient->laterals[l] = pairs_new(storage.pool, rows, units->size, units->size);
            gradient->direct = false;
        }
        if (l == 0) continue;
        gradient->links[l - 1] =
            pairs_new(storage.pool, rows, machine->layers[l - 1].size, units->size);
        if (machine->links[l - 1].mask.data) gradient->direct = false;
    }
    if (rules.momentum == 0) storage.model = NULL;
    if (!gradient->direct) gradient->step = lw_machine_like(machine, storage);
}

static lw_machine *target_of(lw_gradient *gradient) {
    return gradient->direct ? gradient->machine : &gradient->step;
}

/* Ends the pairs with (-offset, sum of the upper rows), and adds their product to `out`. */
static void multiply_pairs(lw_gradient *gradient, lw_pairs *pairs, const float *offset,
                           lw_matrix out) {
    float *lower = lw_floats(pairs->lower, pairs->count);
    float *total = lw_floats(pairs->upper, pairs->count);
    for (int64_t j = 0; j < out.rows; j++) lower[j] = -offset[j];
    memset(total, 0, out.columns * sizeof *total);
    for (int64_t r = 0; r < pairs->count; r++)
        gradient->products.loops->add(total, 1, lw_floats(pairs->upper, r), out.columns, total);
    lw_products_correlate(&gradient->products, lw_matrix_rows(pairs->lower, 0, pairs->count + 1),
                          lw_matrix_rows(pairs->upper, 0, pairs->count + 1), out);
}

/* The change in the weights times the offsets, from its factors and without a pass over it. */
static void uncentre_from_pairs(lw_gradient *gradient, int link) {
    const lw_sparse_loops *loops = gradient->products.loops;
    const lw_pairs *pairs = &gradient->links[link];
    const lw_unit_layer *below = &gradient->machine->layers[link], *above = below + 1;
    float upward = gradient->machine->links[link].upward;
    for (int64_t r = 0; r <= pairs->count; r++) {
        const float *lower = lw_floats(pairs->lower, r), *upper = lw_floats(pairs->upper, r);
        loops->add(below->bias, (float)-loops->dot(upper, above->offset, above->size), lower,
                   below->size, below->bias);
        loops->add(above->bias, -upward * (float)loops->dot(lower, below->offset, below->size),
                   upper, above->size, above->bias);
    }
}

static void flush_link(lw_gradient *gradient, int link) {
    lw_pairs *pairs = &gradient->links[link];
    if (pairs->count == 0) return;
    lw_machine *target = target_of(gradient);
    const lw_unit_layer *above = &target->layers[link + 1];
    multiply_pairs(gradient, pairs, target->layers[link].offset, target->links[link].weights);
    gradient->products.loops->add(above->bias, 1, lw_floats(pairs->upper, pairs->count),
                                  above->size, above->bias);
    if (gradient->direct) uncentre_from_pairs(gradient, link);
    pairs->count = 0;
}

static void flush_lateral(lw_gradient *gradient, int layer) {
    lw_pairs *pairs = &gradient->laterals[layer];
    if (pairs->count == 0) return;
    const lw_unit_layer *units = &gradient->step.layers[layer];
    multiply_pairs(gradient, pairs, units->offset, units->lateral);
    pairs->count = 0;
}

static bool full(const lw_pairs *pairs) {
    return pairs->count == pairs->lower.rows - 1;
}

static void push(const lw_gradient *gradient, lw_pairs *pairs, const float *lower,
                 const float *upper, const float *centre, float weight) {
    float *row = lw_floats(pairs->upper, pairs->count);
    memcpy(lw_floats(pairs->lower, pairs->count), lower, pairs->lower.columns * sizeof *lower);
    gradient->products.loops->contrast(upper, centre, weight, pairs->upper.columns, row);
    pairs->count++;
}

static void add_lateral(lw_gradient *gradient, int layer, const float *state, float weight) {
    const lw_unit_layer *units = &gradient->machine->layers[layer];
    if (!units->lateral.data) return;
    if (full(&gradient->laterals[layer])) flush_lateral(gradient, layer);
    push(gradient, &gradient->laterals[layer], state, state, units->offset, weight);
}

void lw_gradient_contrast(lw_gradient *gradient, int link, const float *lower, const float *upper,
                          const float *other, double weight) {
    if (full(&gradient->links[link])) flush_link(gradient, link);
    push(gradient, &gradient->links[link], lower, upper, other, (float)weight);
}

void lw_gradient_add(lw_gradient *gradient, int link, const float *lower, const float *upper,
                     double weight) {
    if (link == 0) {
        const lw_unit_layer *units = &target_of(gradient)->layers[0];
        gradient->products.loops->add(units->bias, (float)weight, lower, units->size, units->bias);
        add_lateral(gradient, 0, lower, (float)weight);
    }
    add_lateral(gradient, link + 1, upper, (float)weight);
    lw_gradient_contrast(gradient, link, lower, upper, gradient->machine->layers[link + 1].offset,
                         weight);
}

/* Decay, and no step where there is no weight. */
static void constrain(const lw_gradient *gradient, lw_matrix step, lw_matrix weights,
                      lw_matrix mask) {
    for (int64_t i = 0; i < step.rows; i++) {
        float *row = lw_floats(step, i);
        if (gradient->rules.decay != 0)
            gradient->products.loops->add(row, (float)-gradient->rules.decay, lw_floats(weights, i),
                                          step.columns, row);
        if (mask.data) gradient->products.loops->scale_by(row, lw_floats(mask, i), step.columns);
    }
}

static void take_link_step(const lw_gradient *gradient, lw_machine *machine, int link,
                           float factor) {
    const lw_sparse_loops *loops = gradient->products.loops;
    const lw_unit_layer *below = &machine->layers[link], *above = below + 1;
    lw_matrix step = gradient->step.links[link].weights, weights = machine->links[link].weights;
    for (int64_t i = 0; i < step.rows; i++) {
        const float *row = lw_floats(step, i);
        loops->add(lw_floats(weights, i), factor, row, step.columns, lw_floats(weights, i));
        below->bias[i] -= factor * (float)loops->dot(row, above->offset, step.columns);
        loops->add(above->bias, -factor * machine->links[link].upward * below->offset[i], row,
                   step.columns, above->bias);
    }
}

static void take_step(const lw_gradient *gradient, lw_machine *machine, float factor) {
    const lw_sparse_loops *loops = gradient->products.loops;
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l], *step = &gradient->step.layers[l];
        loops->add(units->bias, factor, step->bias, units->size, units->bias);
        if (l > 0) take_link_step(gradient, machine, l - 1, factor);
        for (int64_t i = 0; units->lateral.data && i < units->size; i++) {
            float *row = lw_floats(units->lateral, i);
            loops->add(row, factor, lw_floats(step->lateral, i), units->size, row);
            units->bias[i] -=
                factor * (float)loops->dot(lw_floats(step->lateral, i), units->offset, units->size);
        }
    }
}

static void fade_step(lw_gradient *gradient) {
    lw_matrix parts[LW_MACHINE_PARTS];
    for (int p = lw_machine_parts(&gradient->step, parts) - 1; p >= 0; p--)
        for (int64_t i = 0; i < parts[p].rows; i++) {
            float *row = lw_floats(parts[p], i);
            gradient->products.loops->add(row, (float)gradient->rules.momentum - 1, row,
                                          parts[p].columns, row);
        }
}

void lw_gradient_apply(lw_gradient *gradient, lw_machine *fast, double fast_factor) {
    lw_machine *machine = gradient->machine;
    for (int l = 0; l + 1 < machine->count; l++) flush_link(gradient, l);
    if (gradient->direct) return;
    for (int l = 0; l < machine->count; l++) {
        if (l > 0)
            constrain(gradient, gradient->step.links[l - 1].weights, machine->links[l - 1].weights,
                      machine->links[l - 1].mask);
        lw_matrix lateral = gradient->step.layers[l].lateral;
        if (!lateral.data) continue;
        flush_lateral(gradient, l);
        constrain(gradient, lateral, machine->layers[l].lateral, (lw_matrix){0});
        lw_matrix_mirror(lateral); /* the halves differ by rounding */
        for (int64_t i = 0; i < lateral.rows; i++) lw_floats(lateral, i)[i] = 0;
    }
    take_step(gradient, machine, 1);
    if (fast) take_step(gradient, fast, (float)fast_factor);
    fade_step(gradient);
}
