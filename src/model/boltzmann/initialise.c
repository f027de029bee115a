/* The first values of a machine's parameters. */
#include <math.h>
#include <string.h>

#include "model/boltzmann/family.h"
#include "model/noise.h"

static void fill(float *values, int64_t count, double value) {
    for (int64_t j = 0; j < count; j++) values[j] = (float)value;
}

static double largest_mean(const lw_unit_layer *units) {
    double largest = 1;
    for (int64_t j = 0; j < units->size; j++) largest = fmax(largest, units->mean[j]);
    return largest;
}

/* A count's variance is its mean, and every hidden unit multiplies that mean. At the usual rate,
 * the chains run away from counts of 5 or so. */
static void limit_rate_for_counts(lw_model *model) {
    lw_boltzmann *self = model->own;
    const lw_unit_layer *inputs = self->machines->layers;
    if (self->units != LW_POISSON_INPUT || lw_options_find(model->options, "rate")) return;
    model->loop.rate = fmin(model->loop.rate, 0.5 / largest_mean(inputs) / (double)inputs[1].size);
    if (!lw_options_find(model->options, "fast-rate")) self->learning.fast_rate = model->loop.rate;
}

static void draw_weights(const lw_model *model, const lw_machine *machine, int link, int number) {
    const lw_boltzmann *self = model->own;
    const lw_unit_layer *lower = &machine->layers[link], *upper = lower + 1;
    double levels = lower->kind == &lw_binomial_units ? lower->levels : 1;
    double deviation = self->weight_scale;
    if (isnan(deviation))
        deviation = sqrt(2 / (double)(lower->size + upper->size) / levels / self->hidden_levels);
    /* A few units must differ from the start, or they all go after the same feature. */
    if (isnan(self->weight_scale) && self->units == LW_BINARY_INPUT &&
        self->hidden.values[0] <= LW_FEW_UNITS)
        deviation *= 4;
    if (isnan(self->weight_scale) && lower->kind == &lw_poisson_units)
        deviation *= 0.3 / sqrt(largest_mean(lower));
    lw_fill_normal(machine->links[link].weights, deviation,
                   lw_random_stream(model->seed, "weights", number));
}

static void draw_patches(const lw_model *model, lw_link *link) {
    int64_t side = ((const lw_boltzmann *)model->own)->local;
    lw_picture picture = model->picture;
    lw_random random = lw_random_stream(model->seed, "patches", 0);
    for (int64_t unit = 0; unit < link->mask.columns; unit++) {
        int64_t top = lw_random_below(&random, picture.height - side + 1);
        int64_t left = lw_random_below(&random, picture.width - side + 1);
        for (int64_t k = 0; k < side * side * picture.channels; k++) {
            int64_t pixel = k / picture.channels;
            int64_t at = lw_picture_at(picture, top + pixel / side, left + pixel % side,
                                       k % picture.channels);
            lw_floats(link->mask, at)[unit] = 1;
        }
    }
}

static void apply_mask(const lw_link *link) {
    for (int64_t i = 0; link->mask.data && i < link->mask.rows; i++)
        lw_simd_sparse()->scale_by(lw_floats(link->weights, i), lw_floats(link->mask, i),
                                   link->mask.columns);
}

static lw_status start_inputs(const lw_model *model, lw_training *training, lw_error *err) {
    lw_unit_layer *units = &((const lw_boltzmann *)model->own)->machines->layers[0];
    lw_statistics data =
        lw_loader_statistics(training->loader, true, training->loader->rows, NULL, &training->pool);
    if (training->pool.failed) return lw_fail_memory(err);
    for (int64_t j = 0; j < units->size; j++) {
        units->mean[j] = (float)data.means[j];
        units->bias[j] = (float)pow(data.deviations[j], 2);
    }
    if (units->kind->start) units->kind->start(units, units->bias);
    units->kind->field(units, units->mean, units->bias);
    return LW_OK;
}

static void start_hidden(const lw_boltzmann *self, const lw_unit_layer *units) {
    fill(units->bias, units->size, self->hidden_bias);
    units->kind->mean(units, units->bias, units->mean);
}

static void start_label(const lw_loader *loader, const lw_unit_layer *units) {
    for (int64_t i = 0; i < loader->data.rows; i++)
        units->mean[loader->classes[i]] += 1 / (float)loader->data.rows;
    units->kind->field(units, units->mean, units->bias);
}

static void set_offsets(const lw_boltzmann *self, const lw_machine *machine) {
    for (int l = 0; l < machine->count && !self->no_center; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        memcpy(units->offset, units->mean, units->size * sizeof(float));
        if (!isnan(self->offset) && l > 0 && units->kind == &lw_binomial_units)
            fill(units->offset, units->size, self->offset * units->levels);
    }
}

/* The biases hold centred values, about the means or about the offsets. */
static void make_biases_plain(const lw_machine *machine, bool about_offsets) {
    lw_machine view = *machine;
    for (int l = 0; about_offsets && l < view.count; l++)
        view.layers[l].mean = view.layers[l].offset;
    for (int l = 0; l < view.count; l++)
        lw_machine_add_resting_input(&view, l, -1, view.layers[l].bias);
}

void lw_boltzmann_start_from_below(const lw_boltzmann *self, int index) {
    const lw_machine *machine = &self->machines[index];
    const lw_unit_layer *inputs = &machine->layers[0];
    memcpy(inputs->mean, machine[-1].layers[1].mean, inputs->size * sizeof(float));
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        units->kind->field(units, units->mean, units->bias);
    }
    set_offsets(self, machine);
    make_biases_plain(machine, true);
}

/* Takes over the means and the centred biases of the units that the other layer has. */
static void adopt_layer(const lw_unit_layer *units, const lw_machine *other, int layer) {
    const lw_unit_layer *source = &other->layers[layer];
    memcpy(units->mean, source->mean, source->size * sizeof(float));
    memcpy(units->bias, source->bias, source->size * sizeof(float));
    lw_machine_add_resting_input(other, layer, 1, units->bias);
    if (units->own) memcpy(units->own, source->own, source->size * sizeof(float));
    if (units->lateral.data && source->lateral.data)
        lw_matrix_copy(units->lateral, source->lateral);
}

static void adopt_weights(lw_matrix weights, lw_matrix source, float factor) {
    for (int64_t i = 0; i < source.rows; i++)
        for (int64_t j = 0; j < source.columns; j++)
            lw_floats(weights, i)[j] = factor * lw_floats(source, i)[j];
}

static bool alike(const lw_unit_layer *source, const lw_unit_layer *units) {
    return source->kind == units->kind && source->levels == units->levels;
}

/* In a stack, a middle layer is explained once from below and once from above. A DBM adds the two
 * inputs, so the upper weights are halved; the first stay whole, since they alone make the input.
 */
static lw_status adopt(const lw_model *model, const lw_model *init, lw_error *err) {
    const lw_boltzmann *self = model->own, *other = init->own;
    bool joins = self->architecture == LW_ONE_DBM && other->architecture == LW_STACK_OF_RBMS;
    int depth = self->stacking == LW_TIED ? 1 : LW_MIN(self->depth, other->depth);
    for (int index = 0; index < depth; index++) {
        lw_link_position to = lw_boltzmann_link(self, index),
                         from = lw_boltzmann_link(other, index);
        const lw_unit_layer *lower = &to.machine->layers[to.link];
        const lw_unit_layer *source = &from.machine->layers[from.link];
        if (!alike(source, lower) || !alike(source + 1, lower + 1))
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "the --init model has units of another kind; leave out --units, "
                           "--levels and --hidden-levels to take over its own");
        if (source[1].size > lower[1].size)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "layer %d of the --init model has %lld units, so --hidden cannot give "
                           "it only %lld",
                           index + 1, (long long)source[1].size, (long long)lower[1].size);
        if (to.link == 0) adopt_layer(lower, from.machine, from.link);
        adopt_layer(lower + 1, from.machine, from.link + 1);
        adopt_weights(to.machine->links[to.link].weights, from.machine->links[from.link].weights,
                      joins && index > 0 ? 0.5F : 1);
    }
    const lw_machine *top = &self->machines[self->count - 1];
    const lw_machine *source = &other->machines[other->count - 1];
    if (other->labelled && self->depth == other->depth &&
        json_equal(model->classes, init->classes)) {
        adopt_layer(&top->layers[top->count - 1], source, source->count - 1);
        adopt_weights(top->links[top->count - 2].weights, source->links[source->count - 2].weights,
                      1);
    }
    const lw_link *first = &self->machines->links[0], *known = &other->machines->links[0];
    if (first->mask.data && known->mask.data) lw_matrix_copy(first->mask, known->mask);
    return LW_OK;
}

lw_status lw_boltzmann_initialise(lw_model *model, lw_training *training, lw_error *err) {
    const lw_boltzmann *self = model->own;
    LW_TRY(start_inputs(model, training, err));
    limit_rate_for_counts(model);
    for (int m = 0, number = 0; m < lw_boltzmann_own_machines(self); m++) {
        const lw_machine *machine = &self->machines[m];
        for (int l = m == 0 ? 1 : 0; l < machine->count; l++) {
            if (machine->layers[l].kind == &lw_categorical_units)
                start_label(training->loader, &machine->layers[l]);
            else
                start_hidden(self, &machine->layers[l]);
            if (l > 0) draw_weights(model, machine, l - 1, number++);
        }
    }
    if (self->local > 0) draw_patches(model, &self->machines->links[0]);
    lw_boltzmann_refresh(model);
    if (training->init) LW_TRY(adopt(model, training->init, err));
    apply_mask(&self->machines->links[0]);
    for (int m = 0; m < lw_boltzmann_own_machines(self); m++) {
        set_offsets(self, &self->machines[m]);
        make_biases_plain(&self->machines[m], !training->init);
    }
    return LW_OK;
}
