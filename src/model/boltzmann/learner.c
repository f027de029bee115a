#include "model/boltzmann/learner.h"

#include <math.h>

/* The reconstruction error costs a product of its own, so it is measured once in so many steps. */
enum { LOSS_EVERY = 32 };

/* A unit with a smaller mean is centred on 0. That conditions learning as well, and an update can
 * pass over its weights while it is off. */
static const float SILENT = 1e-3F;

static int64_t model_rows(const lw_learning *rules, int64_t batch) {
    if (rules->method == LW_CD) return batch;
    return rules->particles * (rules->method == LW_TEMPERED ? rules->temperatures : 1);
}

double lw_learner_bytes(const lw_machine *machine, const lw_learning *rules, int64_t batch) {
    double weights = 0;
    for (int l = 0; l + 1 < machine->count; l++)
        weights += (double)machine->layers[l].size * machine->layers[l + 1].size;
    return 2 * lw_chains_bytes(machine, batch + model_rows(rules, batch)) +
           2 * weights * sizeof(float);
}

static void init_tempering(lw_learner *learner, lw_shelf shelf) {
    int64_t rows = learner->model.rows;
    learner->levels = lw_shelf_vector(shelf, rows, "levels", 0);
    learner->beta = LW_NEW(shelf.pool, double, rows);
    learner->swapped = LW_NEW(shelf.pool, double, rows);
    learner->weights = LW_NEW(shelf.pool, double, rows);
    learner->swapped_weights = LW_NEW(shelf.pool, double, rows);
    learner->model.beta = learner->beta;
}

void lw_learner_init(lw_learner *learner, lw_machine *machine, const lw_learning *rules,
                     bool labelled, int64_t batch, lw_shelf shelf) {
    *learner = (lw_learner){.machine = machine, .rules = *rules, .labelled = labelled};
    if (rules->method == LW_CD) learner->rules.particles = batch;
    bool fast = rules->method == LW_FAST_PCD;
    lw_shelf named = shelf;
    named.prefix = lw_pool_format(shelf.pool, "%sfast_", shelf.prefix);
    if (fast && named.prefix) learner->fast = lw_machine_like(machine, named);
    named.prefix = lw_pool_format(shelf.pool, "%sstep_", shelf.prefix);
    if (shelf.pool->failed) return;

    /* Any decay will do here: each step sets it from its rate. */
    lw_tally_rules tally = {rules->momentum, rules->weight_decay, fast || rules->branching > 1};
    lw_tally_init(&learner->tally, machine, tally, batch + learner->rules.particles, named);
    lw_chains_init(&learner->data, machine, batch, shelf.pool);
    lw_chains_init(&learner->model, fast ? &learner->fast : machine, model_rows(rules, batch),
                   shelf.pool);
    for (int l = 0; l < machine->count; l++)
        learner->model.layers[l].state =
            lw_shelf_matrix(shelf, learner->model.rows, machine->layers[l].size, "particles", l);
    if (rules->method == LW_TEMPERED) init_tempering(learner, shelf);
    if (rules->objective != LW_GENERATIVE)
        learner->classifier = lw_classifier_new(machine, shelf.pool);
    learner->samples =
        lw_matrix_new(shelf.pool, LW_FLOAT32, learner->rules.particles, machine->layers[0].size);
    learner->scratch = LW_NEW(shelf.pool, float, 2 * lw_machine_width(machine));
    learner->loss = lw_shelf_vector(shelf, 1, "loss", 0);
}

/* Moves the fast machine towards the real one, keeping a share of the difference. */
static void fade_fast_weights(lw_learner *learner, float kept) {
    const lw_sparse_loops *loops = learner->tally.products.loops;
    lw_matrix slow[LW_MACHINE_PARTS], fast[LW_MACHINE_PARTS];
    lw_machine_parts(learner->machine, slow);
    for (int p = lw_machine_parts(&learner->fast, fast) - 1; p >= 0; p--)
        for (int64_t i = 0; i < fast[p].rows; i++) {
            float *row = lw_floats(fast[p], i);
            loops->contrast(row, lw_floats(slow[p], i), kept, fast[p].columns, row);
            loops->add(row, 1, lw_floats(slow[p], i), fast[p].columns, row);
        }
}

static lw_update model_update(const lw_learner *learner) {
    return learner->rules.method == LW_HERDING ? LW_MAXIMISE : LW_DRAW;
}

static void start_particles(lw_learner *learner) {
    if (learner->rules.method == LW_FAST_PCD) fade_fast_weights(learner, 0);
    for (int64_t i = 0; learner->levels && i < learner->model.rows; i++)
        learner->levels[i] = (float)(i % learner->rules.temperatures);
    lw_chains_scatter(&learner->model);
}

/* The odd layers are updated last, so their means go with the even layers' states. */
static void collect(lw_learner *learner, const lw_chains *chains, int link, bool means,
                    double weight) {
    const lw_chain_layer *lower = &chains->layers[link], *upper = lower + 1;
    lw_matrix above = means && !learner->rules.states_only ? upper->mean : upper->state;
    for (int64_t i = 0; i < chains->rows; i++)
        if (!chains->beta || chains->beta[i] == 1)
            lw_tally_add(&learner->tally, link, lw_floats(lower->state, i), lw_floats(above, i),
                         weight);
}

/* Algorithm 4 of the thesis. A link's statistics are divided by its own number of visits. */
static void sample_structurally(lw_learner *learner, lw_chains *chains, int layer, lw_update how,
                                double weight) {
    lw_chains_update(chains, layer, how);
    if (layer + 1 == learner->machine->count) return;
    for (int64_t branch = 0; branch < learner->rules.branching; branch++) {
        double share = weight / learner->rules.branching;
        sample_structurally(learner, chains, layer + 1, how, share);
        collect(learner, chains, layer, true, share);
        lw_chains_update(chains, layer, how);
    }
}

static void gather(lw_learner *learner, lw_chains *chains, lw_update how, double weight) {
    if (learner->rules.branching > 1) {
        sample_structurally(learner, chains, 0, how, weight);
        return;
    }
    for (int link = 0; link + 1 < learner->machine->count; link++)
        collect(learner, chains, link, link % 2 == 0, weight);
}

static double beta_of(const lw_learner *learner, double level) {
    return 1 - level / learner->rules.temperatures;
}

/* The level that one offers to swap with, in rounds that alternate; itself at the ladder's ends. */
static int64_t partner_level(const lw_learner *learner, int64_t row, int64_t round) {
    int64_t level = (int64_t)learner->levels[row], other = level + ((level + round) % 2 ? -1 : 1);
    return other < 0 || other >= learner->rules.temperatures ? level : other;
}

/* Parallel tempering. The odd layers are summed out, which makes a swap likelier. */
static void swap_temperatures(lw_learner *learner, int64_t round) {
    lw_chains *chains = &learner->model;
    int64_t count = learner->rules.temperatures;
    bool summed[LW_MACHINE_LAYERS];
    for (int l = 0; l < learner->machine->count; l++)
        summed[l] = l % 2 == 1 && !learner->machine->layers[l].lateral.data;
    for (int64_t i = 0; i < chains->rows; i++)
        learner->swapped[i] = beta_of(learner, partner_level(learner, i, round));
    lw_chains_weigh(chains, summed, learner->beta, learner->weights);
    lw_chains_weigh(chains, summed, learner->swapped, learner->swapped_weights);
    for (int64_t i = 0; i < chains->rows; i++) learner->swapped_weights[i] -= learner->weights[i];

    for (int64_t i = 0; i < chains->rows; i++)
        for (int64_t j = i - i % count; j < i; j++) {
            if (learner->swapped[i] != learner->beta[j]) continue;
            double gain = learner->swapped_weights[i] + learner->swapped_weights[j];
            if (log(lw_random_uniform(&chains->random)) < gain) {
                float level = learner->levels[i];
                learner->levels[i] = learner->levels[j];
                learner->levels[j] = level;
            }
        }
}

static void set_temperatures(lw_learner *learner) {
    for (int64_t i = 0; i < learner->model.rows; i++)
        learner->beta[i] = beta_of(learner, learner->levels[i]);
}

static void advance_particles(lw_learner *learner, int64_t number) {
    lw_chains *chains = &learner->model;
    const lw_learning *rules = &learner->rules;
    for (int l = 0; rules->method == LW_CD && l < learner->machine->count; l++)
        lw_matrix_copy(chains->layers[l].state, learner->data.layers[l].state);
    lw_chains_forget(chains);
    if (rules->method != LW_TEMPERED) {
        /* Structural sampling is a sweep in itself. */
        lw_chains_sweep(chains, rules->gibbs_steps - (rules->branching > 1), model_update(learner));
        return;
    }
    lw_chains_prepare_base(chains);
    set_temperatures(learner);
    for (int64_t k = 0; k < rules->gibbs_steps; k++) {
        lw_chains_alternate(chains, 0, LW_DRAW);
        swap_temperatures(learner, number * rules->gibbs_steps + k);
        set_temperatures(learner);
        lw_chains_alternate(chains, 1, LW_DRAW);
    }
}

double lw_reconstruction_error(lw_chains *chains, float *scratch) {
    const lw_unit_layer *units = &chains->machine->layers[0];
    lw_matrix field = lw_chains_field(chains, 0);
    double sum = 0;
    for (int64_t i = 0; i < chains->rows; i++) {
        const float *input = lw_floats(chains->layers[0].state, i);
        for (int64_t j = 0; units->lateral.data && j < units->size; j++)
            lw_floats(field, i)[j] += (float)chains->products.loops->dot(
                lw_floats(units->lateral, j), input, units->size);
        units->kind->mean(units, lw_floats(field, i), scratch);
        chains->products.loops->contrast(scratch, input, 1, units->size, scratch);
        sum += chains->products.loops->dot(scratch, scratch, units->size);
    }
    return sum;
}

static void learn_own_parameters(lw_learner *learner, double rate) {
    lw_unit_layer *units = &learner->machine->layers[0];
    const lw_chains *chains = &learner->model;
    if (!units->kind->learn) return;
    for (int64_t i = 0, kept = 0; i < chains->rows; i++)
        if (!chains->beta || chains->beta[i] == 1)
            lw_matrix_copy(lw_matrix_rows(learner->samples, kept++, 1),
                           lw_matrix_rows(chains->layers[0].state, i, 1));
    units->kind->learn(units, lw_chains_states(&learner->data, 0), learner->samples, rate);
}

/* All sampling comes before any statistics, which may go straight into the weights. */
static void learn_generatively(lw_learner *learner, const lw_step *step, double rate) {
    const lw_learning *rules = &learner->rules;
    bool measures = step->index % LOSS_EVERY == 0 && rules->objective == LW_GENERATIVE;
    bool draws = !rules->means_suffice || rules->method == LW_CD || rules->method == LW_HERDING ||
                 rules->states_only || measures;
    lw_update how = rules->mean_field || !draws ? LW_AVERAGE : model_update(learner);
    lw_chains_infer(&learner->data, rules->sweeps, how);
    if (measures)
        *learner->loss = (float)(lw_reconstruction_error(&learner->data, learner->scratch) /
                                 (double)(learner->data.rows * step->batch.inputs.columns));
    if (step->index == 0) start_particles(learner);
    advance_particles(learner, step->number);
    gather(learner, &learner->data, how, rate / learner->data.rows);
    gather(learner, &learner->model, model_update(learner), -rate / rules->particles);
    learn_own_parameters(learner, rate);
}

static void follow_means(lw_learner *learner) {
    const lw_sparse_loops *loops = learner->data.products.loops;
    float rate = (float)learner->rules.offset_rate;
    for (int l = 0; l < learner->machine->count; l++) {
        const lw_unit_layer *units = &learner->machine->layers[l];
        loops->add(units->mean, -rate, units->mean, units->size, units->mean);
        for (int64_t i = 0; i < learner->data.rows; i++)
            loops->add(units->mean, rate / learner->data.rows,
                       lw_floats(learner->data.layers[l].mean, i), units->size, units->mean);
        for (int64_t j = 0; learner->rules.moving_offsets && j < units->size; j++)
            units->offset[j] = fabsf(units->mean[j]) < SILENT ? 0 : units->mean[j];
    }
}

static bool biases_are_finite(const lw_learner *learner) {
    double sum = 0;
    for (int l = 0; l < learner->machine->count; l++) {
        const lw_unit_layer *units = &learner->machine->layers[l];
        sum += learner->data.products.loops->dot(units->bias, units->bias, units->size);
    }
    return isfinite(sum);
}

double lw_learner_step(lw_learner *learner, const lw_step *step, lw_random random) {
    const lw_learning *rules = &learner->rules;
    uint64_t subnormals = lw_subnormals_flush();
    learner->data.random = learner->model.random = random;
    learner->model.random.position = (uint64_t)1 << 63;
    lw_chains_clamp(&learner->data, 0, step->batch.inputs);
    if (learner->labelled)
        lw_chains_clamp(&learner->data, learner->machine->count - 1, step->batch.targets);

    if (rules->objective != LW_DISCRIMINATIVE)
        learn_generatively(learner, step,
                           step->rate *
                               (rules->objective == LW_HYBRID ? rules->generative_weight : 1));
    if (rules->objective != LW_GENERATIVE)
        *learner->loss = (float)lw_classifier_learn(
            &learner->classifier, &learner->data, step->batch.classes, step->rate, &learner->tally);

    learner->tally.rules.decay = step->rate * rules->weight_decay;
    bool fast = rules->method == LW_FAST_PCD && step->rate > 0;
    if (fast) fade_fast_weights(learner, (float)rules->fast_decay);
    lw_tally_apply(&learner->tally, fast ? &learner->fast : NULL,
                   fast ? 1 + rules->fast_rate / step->rate : 0);
    follow_means(learner);
    lw_subnormals_restore(subnormals);
    return biases_are_finite(learner) ? *learner->loss : NAN;
}
