/* The likelihood of a trained machine: each row's free energy or a bound on it, less log Z. */
#include <math.h>

#include "model/boltzmann/family.h"
#include "model/boltzmann/machine/partition.h"

enum { BLOCK = 256 };

/* Units visited in an exact sum: what takes seconds, and what takes hours. */
static const double QUICK = 4e9, POSSIBLE = 1e13;

typedef struct {
    const lw_boltzmann *self;
    lw_request *request;
    const lw_likelihood_settings *settings;
    int top;           /* the machine that has the partition function */
    bool exact_rows;   /* its hidden layers are summed over, not bounded by mean field */
    int64_t sampled;   /* inputs between 0 and 1 that were drawn as bits */
    lw_chains *chains; /* of each machine */
    lw_matrix starts;  /* inputs of the top machine, for annealing in reverse */
    double *values;    /* each row's unnormalised log-probability */
    double *weights, *scratch;
} machine_scoring;

/* A likelihood is of bits, and a grey value is the chance of one. */
static void draw_bits(machine_scoring *s, lw_matrix inputs, int64_t first) {
    const lw_unit_layer *units = &s->self->machines->layers[0];
    if (s->self->units != LW_BINARY_INPUT || s->settings->estimator >= LW_PSEUDO) return;
    for (int64_t i = 0; i < inputs.rows; i++) {
        float *row = lw_floats(inputs, i);
        for (int64_t j = 0; j < inputs.columns; j++) s->sampled += row[j] != 0 && row[j] != 1;
        lw_random random = lw_random_stream(s->request->job->seed, "bits", first + i);
        units->draws->bernoulli(&random, row, inputs.columns, row);
    }
}

static double log_chance(const lw_chains *chains, int layer, const float *field, int64_t row) {
    const lw_unit_layer *units = &chains->machine->layers[layer];
    const float *state = lw_floats(chains->layers[layer].state, row);
    return chains->products.loops->dot(field, state, units->size) +
           units->kind->log_base(units, state) - units->kind->log_partition(units, field);
}

/* A directed layer of a belief network: draws h from q(h | v), and adds log p(v | h) / q(h | v),
 * whose expectation is its part of the variational bound. */
static void add_directed_layer(lw_chains *chains, double *values) {
    lw_chains_update(chains, 1, LW_DRAW);
    lw_matrix down = lw_chains_field(chains, 0), up = chains->layers[1].field;
    for (int64_t i = 0; i < chains->rows; i++)
        values[i] += log_chance(chains, 0, lw_floats(down, i), i) -
                     log_chance(chains, 1, lw_floats(up, i), i);
}

static void score_top(machine_scoring *s, lw_matrix inputs) {
    lw_chains *chains = &s->chains[s->top];
    lw_chains_clamp(chains, 0, inputs);
    if (s->exact_rows) {
        lw_enumerate_free_layers(chains, s->weights, s->scratch);
        return;
    }
    lw_chains_infer(chains, s->settings->sweeps, LW_AVERAGE);
    lw_chains_bound(chains, s->weights);
}

/* Spreads the rows that annealing starts from over the whole array. */
static void keep_starts(machine_scoring *s, lw_matrix inputs, int64_t first) {
    int64_t rows = s->request->loader->rows;
    for (int64_t run = 0; run < s->starts.rows; run++) {
        int64_t row = (int64_t)((run + 0.5) / s->starts.rows * rows) - first;
        if (row >= 0 && row < inputs.rows)
            lw_matrix_copy(lw_matrix_rows(s->starts, run, 1), lw_matrix_rows(inputs, row, 1));
    }
}

/* The chance of one random input given the others, times their number, as in scikit-learn. */
static void take_pseudo_likelihood(machine_scoring *s, lw_matrix inputs, int64_t first) {
    for (int64_t i = 0; i < inputs.rows; i++) {
        lw_random random = lw_random_stream(s->request->job->seed, "flip", first + i);
        float *value = lw_floats(inputs, i) + lw_random_below(&random, inputs.columns);
        *value = 1 - *value;
    }
    score_top(s, inputs);
    for (int64_t i = 0; i < inputs.rows; i++)
        s->values[first + i] =
            -inputs.columns * lw_log_add(0, s->weights[i] - s->values[first + i]);
}

static lw_status score_rows(machine_scoring *s, lw_error *err) {
    lw_matrix block = lw_request_start(s->request, "weighing the rows", BLOCK);
    while (lw_request_next(s->request, &block)) {
        lw_matrix inputs = block;
        int64_t first = s->request->first;
        LW_TRY(lw_boltzmann_check_block(s->request->loader->model, s->request, inputs, err));
        draw_bits(s, inputs, first);
        for (int m = 0; m < s->top; m++) {
            s->chains[m].random =
                lw_random_stream(s->request->job->seed, "climb", first * LW_MACHINE_LAYERS + m);
            lw_chains_clamp(&s->chains[m], 0, inputs);
            add_directed_layer(&s->chains[m], s->values + first);
            inputs = lw_chains_states(&s->chains[m], 1);
        }
        keep_starts(s, inputs, first);
        score_top(s, inputs);
        for (int64_t i = 0; i < inputs.rows; i++) s->values[first + i] += s->weights[i];
        if (s->settings->estimator == LW_PSEUDO) take_pseudo_likelihood(s, inputs, first);
    }
    return lw_request_status(s->request, err);
}

static lw_status report_likelihood(const lw_model *model, const machine_scoring *s, bool exact_sum,
                                   lw_error *err) {
    lw_result *result = s->request->result;
    lw_job *job = s->request->job;
    const lw_machine *machine = &s->self->machines[s->top];
    lw_annealing plan = {s->settings->runs, s->settings->steps, job->seed};
    lw_log_z forward = {0}, reverse = {0};
    if (exact_sum) {
        LW_TRY(lw_enumerate_partition(machine, job, &forward.log_z, err));
    } else {
        LW_TRY(lw_machine_anneal(machine, (lw_matrix){0}, plan, job, &forward, err));
        LW_TRY(lw_machine_anneal(machine, s->starts, plan, job, &reverse, err));
    }
    if (s->sampled > 0)
        lw_result_note(result, "inputs between 0 and 1 were drawn as bits with those chances");
    double log_jacobian = s->self->units == LW_GAUSSIAN_INPUT ? lw_model_log_jacobian(model) : 0;
    LW_TRY(lw_report_likelihood(s->request, s->values, log_jacobian, forward,
                                exact_sum ? NULL : &reverse, err));
    if (!exact_sum)
        lw_result_set(result, "reverse_log_likelihood_error", lw_json_real(reverse.error));
    bool bound = s->top > 0 || !s->exact_rows;
    lw_result_set(result, "exact", json_boolean(exact_sum && !bound));
    lw_result_set(result, "lower_bound", json_boolean(bound));
    lw_result_set(result, "log_partition", lw_json_real(forward.log_z));
    return LW_OK;
}

static lw_status refuse_without_energy(const lw_boltzmann *self, lw_error *err) {
    for (int m = 0; m < lw_boltzmann_own_machines(self); m++)
        if (!lw_machine_has_energy(&self->machines[m]))
            return lw_fail(
                err, LW_ERR_ARGUMENT,
                "a model trained with --upward has no single energy, and so no likelihood");
    return LW_OK;
}

static lw_status choose_sums(machine_scoring *s, bool *exact_sum, lw_error *err) {
    const lw_machine *machine = &s->self->machines[s->top];
    int estimator = s->settings->estimator;
    double whole = lw_enumeration_cost(machine, false), one = lw_enumeration_cost(machine, true);
    double limit = estimator == LW_EXACT ? POSSIBLE : QUICK;
    bool cheap = machine->count - s->self->labelled == 2 && !machine->layers[1].lateral.data;
    s->exact_rows = cheap || one * s->request->loader->rows <= limit;
    *exact_sum = estimator != LW_AIS && whole <= limit;
    if (estimator == LW_EXACT && !(*exact_sum && s->exact_rows))
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "this model has too many states to sum over; use --estimator ais");
    if (estimator == LW_PSEUDO && (s->top > 0 || s->self->units != LW_BINARY_INPUT))
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--estimator pseudo needs one machine with binary inputs");
    return LW_OK;
}

lw_status lw_boltzmann_score(const lw_model *model, lw_request *request, lw_error *err) {
    const lw_boltzmann *self = model->own;
    machine_scoring s = {self, request, request->settings, lw_boltzmann_own_machines(self) - 1};
    /* Whoever gives labels is after the error, and annealing would keep them waiting. */
    bool for_error =
        self->labelled && request->loader->labelled && s.settings->estimator == LW_BEST_ESTIMATOR;
    if (for_error) return LW_OK;
    bool exact_sum;
    LW_TRY(refuse_without_energy(self, err));
    LW_TRY(choose_sums(&s, &exact_sum, err));

    const lw_machine *top = &self->machines[s.top];
    LW_TRY(
        lw_memory_check(lw_chains_bytes(top, s.settings->runs), "annealing", "lower --runs", err));

    lw_pool *pool = &request->pool;
    s.chains = lw_boltzmann_chains(self, BLOCK, pool);

    s.starts = lw_matrix_new(pool, LW_FLOAT32, s.settings->runs, top->layers[0].size);
    s.values = LW_NEW(pool, double, request->loader->rows);
    s.weights = LW_NEW(pool, double, BLOCK);
    s.scratch = LW_NEW(pool, double, BLOCK);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(score_rows(&s, err));
    if (s.settings->estimator == LW_PSEUDO)
        return lw_report_rows(request, "pseudo_likelihood", s.values, 1, 0, err);
    if (s.settings->estimator != LW_NO_ESTIMATOR)
        LW_TRY(report_likelihood(model, &s, exact_sum, err));
    return lw_report_rows(request, "free_energy", s.values, -1, 0, err);
}
