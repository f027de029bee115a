/* A trained machine as an encoder and a classifier. */
#include <math.h>
#include <string.h>

#include "model/boltzmann/family.h"

enum { MEAN_FIELD, FEED_FORWARD, PREDICTION_SWEEPS = 25 };

typedef struct {
    lw_chains *chains;
    lw_classifier classifier;
    lw_matrix probabilities;
    float *scratch;
} inference;

lw_chains *lw_boltzmann_chains(const lw_boltzmann *self, int64_t rows, lw_pool *pool) {
    lw_chains *chains = LW_NEW(pool, lw_chains, self->count);
    for (int m = 0; chains && m < self->count; m++)
        lw_chains_init(&chains[m], &self->machines[m], rows, pool);
    return pool->failed ? NULL : chains;
}

static bool classifies_exactly(const lw_boltzmann *self) {
    const lw_machine *top = &self->machines[self->count - 1];
    return self->labelled && top->count == 3 && !top->layers[1].lateral.data;
}

static lw_status open_workspace(const lw_model *model, lw_request *request, int64_t rows,
                                lw_error *err) {
    const lw_boltzmann *self = model->own;
    const lw_machine *top = &self->machines[self->count - 1];
    if (request->scratch) return LW_OK;
    inference *work = LW_NEW(&request->pool, inference, 1);
    if (!work) return lw_fail_memory(err);

    work->chains = lw_boltzmann_chains(self, rows, &request->pool);
    work->scratch = LW_NEW(&request->pool, float, lw_boltzmann_width(self));
    work->probabilities = lw_matrix_new(&request->pool, LW_FLOAT32, rows, model->outputs);
    if (classifies_exactly(self)) work->classifier = lw_classifier_new(top, &request->pool);
    if (request->pool.failed) return lw_fail_memory(err);
    request->scratch = work;
    return LW_OK;
}

/* Passes means up through the machines below `last`, and clamps that one's input. */
static lw_chains *reach(inference *work, int last, lw_matrix inputs) {
    for (int m = 0; m < last; m++) {
        lw_chains_clamp(&work->chains[m], 0, inputs);
        lw_chains_update(&work->chains[m], 1, LW_AVERAGE);
        inputs = lw_chains_states(&work->chains[m], 1);
    }
    lw_chains_clamp(&work->chains[last], 0, inputs);
    return &work->chains[last];
}

lw_status lw_boltzmann_encode(const lw_model *model, lw_request *request, lw_matrix inputs,
                              const lw_matrix *layers, lw_error *err) {
    const lw_boltzmann *self = model->own;
    lw_inference_settings *settings = request->settings;
    if (settings->inference < 0)
        settings->inference =
            self->architecture == LW_ONE_DBM || self->lateral ? MEAN_FIELD : FEED_FORWARD;
    LW_TRY(lw_boltzmann_check_block(model, request, inputs, err));
    LW_TRY(open_workspace(model, request, inputs.rows, err));
    inference *work = request->scratch;
    lw_chains_infer(reach(work, self->count - 1, inputs),
                    settings->inference == MEAN_FIELD ? settings->sweeps : 0, LW_AVERAGE);
    for (int index = 0; index < self->depth; index++) {
        lw_link_position place = lw_boltzmann_link(self, index);
        lw_matrix_copy(
            layers[index],
            lw_chains_states(&work->chains[place.machine - self->machines], place.link + 1));
    }
    return LW_OK;
}

static void classify(const lw_boltzmann *self, inference *work, lw_matrix inputs,
                     lw_matrix outputs) {
    lw_chains *chains = reach(work, self->count - 1, inputs);
    if (classifies_exactly(self)) {
        lw_classifier_predict(&work->classifier, chains, outputs);
        return;
    }
    lw_chains_infer(chains, PREDICTION_SWEEPS, LW_AVERAGE);
    lw_matrix_copy(outputs, lw_chains_states(chains, chains->machine->count - 1));
}

lw_status lw_boltzmann_predict(const lw_model *model, lw_request *request, lw_matrix inputs,
                               lw_matrix outputs, lw_error *err) {

    LW_TRY(lw_boltzmann_check_block(model, request, inputs, err));
    LW_TRY(open_workspace(model, request, inputs.rows, err));
    classify(model->own, request->scratch, inputs, outputs);
    return LW_OK;
}

/* The label's cross-entropy where the machine in training has one, or its reconstruction error. */
lw_status lw_boltzmann_loss(const lw_model *model, lw_request *request, int stage,
                            const lw_batch *block, double *sum, lw_error *err) {
    const lw_boltzmann *self = model->own;
    LW_TRY(open_workspace(model, request, block->inputs.rows, err));
    inference *work = request->scratch;
    int last = self->stacking == LW_GREEDY ? stage : lw_boltzmann_own_machines(self) - 1;
    *sum = 0;
    if (self->labelled && last + 1 == self->count) {
        classify(self, work, block->inputs, work->probabilities);
        for (int64_t i = 0; i < block->inputs.rows; i++)
            *sum -= log(fmax(lw_floats(work->probabilities, i)[block->classes[i]], 1e-30));
        return LW_OK;
    }
    lw_chains *chains = reach(work, last, block->inputs);
    lw_chains_infer(chains, self->learning.sweeps, LW_AVERAGE);
    *sum = lw_reconstruction_error(chains, work->scratch) / chains->machine->layers[0].size;
    return LW_OK;
}

/* The feed-forward pass: whatever else feeds a layer rests at its mean, and joins the bias. */
lw_status lw_boltzmann_stack(const lw_model *model, lw_pool *pool, lw_stack *stack, lw_error *err) {
    const lw_boltzmann *self = model->own;
    stack->count = self->depth;
    for (int index = 0; index < self->depth; index++) {
        lw_link_position place = lw_boltzmann_link(self, index);
        const lw_link *link = &place.machine->links[place.link];
        const lw_unit_layer *lower = &place.machine->layers[place.link], *upper = lower + 1;
        if (upper->kind != &lw_binomial_units)
            return lw_fail(err, LW_ERR_ARGUMENT, "layer %d has no sigmoid units", index + 1);
        lw_matrix weights = lw_matrix_new(pool, LW_FLOAT32, lower->size, upper->size);
        lw_matrix bias = lw_matrix_new(pool, LW_FLOAT32, 1, upper->size);
        if (pool->failed) return lw_fail_memory(err);
        float *biases = bias.data, levels = index > 0 ? lower->levels : 1;
        memcpy(biases, upper->bias, upper->size * sizeof *biases);
        lw_machine_add_resting_input(place.machine, place.link + 1, 1, biases);
        for (int64_t i = 0; i < lower->size; i++)
            for (int64_t j = 0; j < upper->size; j++) {
                float weight = link->upward * lw_floats(link->weights, i)[j];
                lw_floats(weights, i)[j] = levels * weight;
                biases[j] -= lower->mean[i] * weight;
            }
        stack->layers[index].weights = weights;
        stack->layers[index].bias = bias;
        stack->layers[index].units = LW_ACTIVATION_SIGMOID;
    }
    return LW_OK;
}
