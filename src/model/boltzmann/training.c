/* The family's part in the training loop. */
#include <math.h>

#include "model/boltzmann/family.h"

enum { ABSURD_LOG_RATE = 200 };

static lw_trainer_settings rules_for(const lw_model *model, int machine) {
    const lw_boltzmann *self = model->own;
    lw_trainer_settings rules = self->learning;
    if (rules.particles == LW_UNSET) rules.particles = model->loop.batch;
    rules.mean_field = self->inference == 1 && (self->depth > 1 || self->lateral);
    rules.means_suffice = self->machines[machine].count - self->labelled <= 2 && !self->lateral &&
                          (self->stacking != LW_JOINT || machine + 1 == self->count);
    rules.states_only = self->weight_scale == 0;
    rules.moving_offsets = !self->no_center && isnan(self->offset);
    if (machine + 1 < self->count) rules.objective = LW_GENERATIVE;
    if (self->architecture == LW_STACK_OF_RBMS)
        rules.branching = llround(pow(rules.branching, machine));
    return rules;
}

lw_status lw_boltzmann_start(lw_model *model, lw_training *training, lw_error *err) {
    lw_boltzmann *self = model->own;
    int count = lw_boltzmann_own_machines(self);
    double bytes = 0;
    for (int m = 0; m < count; m++) {
        lw_trainer_settings rules = rules_for(model, m);
        bytes += lw_trainer_bytes(&self->machines[m], &rules, model->loop.batch);
    }
    LW_TRY(lw_memory_check(bytes, "training", "lower --batch, --particles or --hidden", err));
    LW_TRY(lw_boltzmann_check_inputs(model, training->loader, err));
    LW_TRY(lw_boltzmann_initialise(model, training, err));
    self->adopted = training->init ? ((const lw_boltzmann *)training->init->own)->depth : 0;
    if (self->stacking == LW_GREEDY) training->stages = count;

    self->trainers = LW_NEW(&training->pool, lw_trainer, count);
    for (int m = 0; m < count && !training->pool.failed; m++) {
        lw_trainer_settings rules = rules_for(model, m);
        lw_storage storage = {&training->pool, model, LW_STATE,
                              lw_pool_format(&training->pool, "learner%d.", m + 1)};
        if (storage.prefix)
            lw_trainer_init(&self->trainers[m], &self->machines[m], &rules,
                            self->labelled && m + 1 == count, model->loop.batch, storage);
    }
    return training->pool.failed ? lw_fail_memory(err) : lw_model_status(model, err);
}

/* Poisson units are capped, so chains that run away leave all parameters finite. But their counts
 * go into the biases, which are logarithms of rates. */
static bool has_run_away(const lw_boltzmann *self) {
    const lw_unit_layer *inputs = self->machines->layers;
    for (int64_t j = 0; self->units == LW_POISSON_INPUT && j < inputs->size; j++)
        if (fabsf(inputs->bias[j]) > ABSURD_LOG_RATE) return true;
    return false;
}

/* Each RBM of a stack learns from a sample of the hidden units below (thesis, algorithm 1). */
double lw_boltzmann_step(lw_model *model, const lw_step *step) {
    const lw_boltzmann *self = model->own;
    bool greedy = self->stacking == LW_GREEDY;
    int last = greedy ? step->stage : lw_boltzmann_own_machines(self) - 1;
    if (greedy && step->index == 0 && last >= LW_MAX(1, self->adopted))
        lw_boltzmann_start_from_below(self, last);

    lw_step own = *step;
    double loss = 0;
    for (int m = 0; m <= last; m++) {
        lw_trainer *trainer = &self->trainers[m];
        lw_random random =
            lw_random_stream(model->seed, "gibbs", step->number * LW_MACHINE_LAYERS + m);
        if (greedy && m < last) {
            trainer->data.random = random;
            lw_chains_clamp(&trainer->data, 0, own.batch.inputs);
            lw_chains_update(&trainer->data, 1, LW_DRAW);
        } else {
            loss += lw_trainer_step(trainer, &own, random);
        }
        own.batch.inputs = lw_chains_states(&trainer->data, 1);
    }
    return has_run_away(self) ? NAN : loss;
}

static double frobenius_norm(lw_matrix weights) {
    const lw_sparse_loops *loops = lw_simd_sparse();
    double sum = 0;
    for (int64_t i = 0; i < weights.rows; i++)
        sum += loops->dot(lw_floats(weights, i), lw_floats(weights, i), weights.columns);
    return sqrt(sum);
}

static void add_figures(const lw_boltzmann *self, json_t *object, bool *failed) {
    LW_LOCAL_POOL(pool);
    float *scratch = LW_NEW(&pool, float, 2 * lw_boltzmann_width(self));
    *failed |= !scratch;
    if (!scratch) return;
    double interactions[LW_LIST_LIMIT], norms[LW_LIST_LIMIT];
    double total = lw_machine_lateral_interaction(self->machines, 0, scratch);
    for (int index = 0; index < self->depth; index++) {
        lw_link_position place = lw_boltzmann_link(self, index);
        interactions[index] = lw_machine_interaction(place.machine, place.link, scratch);
        norms[index] = frobenius_norm(place.machine->links[place.link].weights);
        total += interactions[index] +
                 lw_machine_lateral_interaction(place.machine, place.link + 1, scratch);
    }
    lw_json_set(object, "interaction", lw_json_real(total), failed);
    lw_json_set(object, "layer_interaction", lw_json_reals(interactions, self->depth), failed);
    lw_json_set(object, "weight_norm", lw_json_reals(norms, self->depth), failed);
}

void lw_boltzmann_statistics(lw_model *model, json_t *entry, bool *failed) {
    lw_boltzmann_refresh(model);
    add_figures(model->own, entry, failed);
}

lw_status lw_boltzmann_inspect(const lw_model *model, lw_request *request, lw_error *err) {
    add_figures(model->own, request->result->json, &request->result->failed);
    return request->result->failed ? lw_fail_memory(err) : LW_OK;
}
