#include "model/boltzmann/tally.h"

#include <string.h>

/* One more row than is asked for, which centres the lower states. */
static lw_pairs pairs_new(lw_pool *pool, int64_t rows, int64_t lower, int64_t upper) {
    return (lw_pairs){lw_matrix_new(pool, LW_FLOAT32, rows + 1, lower),
                      lw_matrix_new(pool, LW_FLOAT32, rows + 1, upper)};
}

void lw_tally_init(lw_tally *tally, lw_machine *machine, lw_tally_rules rules, int64_t rows,
                   lw_shelf shelf) {
    *tally = (lw_tally){.machine = machine, .rules = rules};
    tally->direct = rules.momentum == 0 && rules.decay == 0 && !rules.deferred;
    tally->products = lw_products_new(shelf.pool, rows + 1, lw_machine_width(machine));
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        if (units->lateral.data) {
            tally->laterals[l] = pairs_new(shelf.pool, rows, units->size, units->size);
            tally->direct = false;
        }
        if (l == 0) continue;
        tally->links[l - 1] = pairs_new(shelf.pool, rows, machine->layers[l - 1].size, units->size);
        if (machine->links[l - 1].mask.data) tally->direct = false;
    }
    if (rules.momentum == 0) shelf.model = NULL;
    if (!tally->direct) tally->step = lw_machine_like(machine, shelf);
}

static lw_machine *target_of(lw_tally *tally) {
    return tally->direct ? tally->machine : &tally->step;
}

/* Ends the pairs with (-offset, sum of the upper rows), and adds their product to `out`. */
static void multiply_pairs(lw_tally *tally, lw_pairs *pairs, const float *offset, lw_matrix out) {
    float *lower = lw_floats(pairs->lower, pairs->count);
    float *total = lw_floats(pairs->upper, pairs->count);
    for (int64_t j = 0; j < out.rows; j++) lower[j] = -offset[j];
    memset(total, 0, out.columns * sizeof *total);
    for (int64_t r = 0; r < pairs->count; r++)
        tally->products.loops->add(total, 1, lw_floats(pairs->upper, r), out.columns, total);
    lw_products_correlate(&tally->products, lw_matrix_rows(pairs->lower, 0, pairs->count + 1),
                          lw_matrix_rows(pairs->upper, 0, pairs->count + 1), out);
}

/* The change in the weights times the offsets, from its factors and without a pass over it. */
static void uncentre_from_pairs(lw_tally *tally, int link) {
    const lw_sparse_loops *loops = tally->products.loops;
    const lw_pairs *pairs = &tally->links[link];
    const lw_unit_layer *below = &tally->machine->layers[link], *above = below + 1;
    float upward = tally->machine->links[link].upward;
    for (int64_t r = 0; r <= pairs->count; r++) {
        const float *lower = lw_floats(pairs->lower, r), *upper = lw_floats(pairs->upper, r);
        loops->add(below->bias, (float)-loops->dot(upper, above->offset, above->size), lower,
                   below->size, below->bias);
        loops->add(above->bias, -upward * (float)loops->dot(lower, below->offset, below->size),
                   upper, above->size, above->bias);
    }
}

static void flush_link(lw_tally *tally, int link) {
    lw_pairs *pairs = &tally->links[link];
    if (pairs->count == 0) return;
    lw_machine *target = target_of(tally);
    const lw_unit_layer *above = &target->layers[link + 1];
    multiply_pairs(tally, pairs, target->layers[link].offset, target->links[link].weights);
    tally->products.loops->add(above->bias, 1, lw_floats(pairs->upper, pairs->count), above->size,
                               above->bias);
    if (tally->direct) uncentre_from_pairs(tally, link);
    pairs->count = 0;
}

static void flush_lateral(lw_tally *tally, int layer) {
    lw_pairs *pairs = &tally->laterals[layer];
    if (pairs->count == 0) return;
    const lw_unit_layer *units = &tally->step.layers[layer];
    multiply_pairs(tally, pairs, units->offset, units->lateral);
    pairs->count = 0;
}

static bool full(const lw_pairs *pairs) {
    return pairs->count == pairs->lower.rows - 1;
}

static void push(const lw_tally *tally, lw_pairs *pairs, const float *lower, const float *upper,
                 const float *centre, float weight) {
    float *row = lw_floats(pairs->upper, pairs->count);
    memcpy(lw_floats(pairs->lower, pairs->count), lower, pairs->lower.columns * sizeof *lower);
    tally->products.loops->contrast(upper, centre, weight, pairs->upper.columns, row);
    pairs->count++;
}

static void add_lateral(lw_tally *tally, int layer, const float *state, float weight) {
    const lw_unit_layer *units = &tally->machine->layers[layer];
    if (!units->lateral.data) return;
    if (full(&tally->laterals[layer])) flush_lateral(tally, layer);
    push(tally, &tally->laterals[layer], state, state, units->offset, weight);
}

void lw_tally_contrast(lw_tally *tally, int link, const float *lower, const float *upper,
                       const float *other, double weight) {
    if (full(&tally->links[link])) flush_link(tally, link);
    push(tally, &tally->links[link], lower, upper, other, (float)weight);
}

void lw_tally_add(lw_tally *tally, int link, const float *lower, const float *upper,
                  double weight) {
    if (link == 0) {
        const lw_unit_layer *units = &target_of(tally)->layers[0];
        tally->products.loops->add(units->bias, (float)weight, lower, units->size, units->bias);
        add_lateral(tally, 0, lower, (float)weight);
    }
    add_lateral(tally, link + 1, upper, (float)weight);
    lw_tally_contrast(tally, link, lower, upper, tally->machine->layers[link + 1].offset, weight);
}

/* Decay, and no step where there is no weight. */
static void constrain(const lw_tally *tally, lw_matrix step, lw_matrix weights, lw_matrix mask) {
    for (int64_t i = 0; i < step.rows; i++) {
        float *row = lw_floats(step, i);
        if (tally->rules.decay != 0)
            tally->products.loops->add(row, (float)-tally->rules.decay, lw_floats(weights, i),
                                       step.columns, row);
        if (mask.data) tally->products.loops->scale_by(row, lw_floats(mask, i), step.columns);
    }
}

static void take_link_step(const lw_tally *tally, lw_machine *machine, int link, float factor) {
    const lw_sparse_loops *loops = tally->products.loops;
    const lw_unit_layer *below = &machine->layers[link], *above = below + 1;
    lw_matrix step = tally->step.links[link].weights, weights = machine->links[link].weights;
    for (int64_t i = 0; i < step.rows; i++) {
        const float *row = lw_floats(step, i);
        loops->add(lw_floats(weights, i), factor, row, step.columns, lw_floats(weights, i));
        below->bias[i] -= factor * (float)loops->dot(row, above->offset, step.columns);
        loops->add(above->bias, -factor * machine->links[link].upward * below->offset[i], row,
                   step.columns, above->bias);
    }
}

static void take_step(const lw_tally *tally, lw_machine *machine, float factor) {
    const lw_sparse_loops *loops = tally->products.loops;
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l], *step = &tally->step.layers[l];
        loops->add(units->bias, factor, step->bias, units->size, units->bias);
        if (l > 0) take_link_step(tally, machine, l - 1, factor);
        for (int64_t i = 0; units->lateral.data && i < units->size; i++) {
            float *row = lw_floats(units->lateral, i);
            loops->add(row, factor, lw_floats(step->lateral, i), units->size, row);
            units->bias[i] -=
                factor * (float)loops->dot(lw_floats(step->lateral, i), units->offset, units->size);
        }
    }
}

static void fade_step(lw_tally *tally) {
    lw_matrix parts[LW_MACHINE_PARTS];
    for (int p = lw_machine_parts(&tally->step, parts) - 1; p >= 0; p--)
        for (int64_t i = 0; i < parts[p].rows; i++) {
            float *row = lw_floats(parts[p], i);
            tally->products.loops->add(row, (float)tally->rules.momentum - 1, row, parts[p].columns,
                                       row);
        }
}

void lw_tally_apply(lw_tally *tally, lw_machine *fast, double fast_factor) {
    lw_machine *machine = tally->machine;
    for (int l = 0; l + 1 < machine->count; l++) flush_link(tally, l);
    if (tally->direct) return;
    for (int l = 0; l < machine->count; l++) {
        if (l > 0)
            constrain(tally, tally->step.links[l - 1].weights, machine->links[l - 1].weights,
                      machine->links[l - 1].mask);
        lw_matrix lateral = tally->step.layers[l].lateral;
        if (!lateral.data) continue;
        flush_lateral(tally, l);
        constrain(tally, lateral, machine->layers[l].lateral, (lw_matrix){0});
        lw_matrix_mirror(lateral); /* the halves differ by rounding */
        for (int64_t i = 0; i < lateral.rows; i++) lw_floats(lateral, i)[i] = 0;
    }
    take_step(tally, machine, 1);
    if (fast) take_step(tally, fast, (float)fast_factor);
    fade_step(tally);
}
