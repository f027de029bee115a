#include "model/boltzmann/partition.h"

#include <math.h>

#include "base/error.h"
#include "data/moments.h"

enum { STATES_AT_ONCE = 256, BURN_IN = 50 };

static const bool NONE[LW_MACHINE_LAYERS];

double lw_log_add(double a, double b) {
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

double lw_enumeration_cost(const lw_machine *machine, bool given_input) {
    bool fixed[LW_MACHINE_LAYERS] = {given_input}, summed[LW_MACHINE_LAYERS];
    double units = 0;
    for (int l = 0; l < machine->count; l++) units += machine->layers[l].size + LW_PAD;
    return exp(lw_machine_plan_sums(machine, fixed, summed)) * units;
}

void lw_enumerate_state(lw_chains *chains, const bool *summed, int64_t row, int64_t index) {
    for (int l = 0; l < chains->machine->count; l++) {
        const lw_unit_layer *units = &chains->machine->layers[l];
        if (summed[l] || chains->layers[l].clamped) continue;
        int64_t states = llround(exp(units->kind->log_states(units)));
        units->kind->state_at(units, index % states, lw_floats(chains->layers[l].state, row));
        lw_chains_invalidate(chains, l);
        index /= states;
    }
}

lw_status lw_enumerate_partition(const lw_machine *machine, lw_job *job, double *log_z,
                                 lw_error *err) {
    bool summed[LW_MACHINE_LAYERS];
    int64_t states = llround(exp(lw_machine_plan_sums(machine, NONE, summed)));
    lw_pool pool = {0};
    lw_chains chains;
    lw_chains_init(&chains, machine, STATES_AT_ONCE, &pool);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    if (job) lw_job_stage(job, "summing over the states", states);
    *log_z = -INFINITY;
    for (int64_t first = 0; status == LW_OK && first < states; first += STATES_AT_ONCE) {
        double weights[STATES_AT_ONCE];
        chains.rows = LW_MIN(STATES_AT_ONCE, states - first);
        for (int64_t i = 0; i < chains.rows; i++) lw_enumerate_state(&chains, summed, i, first + i);
        lw_chains_log_weights(&chains, summed, NULL, weights);
        for (int64_t i = 0; i < chains.rows; i++) *log_z = lw_log_add(*log_z, weights[i]);
        if (!lw_job_advance(job, chains.rows)) status = lw_fail_cancelled(err);
    }
    lw_pool_free(&pool);
    return status;
}

void lw_enumerate_free_layers(lw_chains *chains, double *out, double *scratch) {
    bool fixed[LW_MACHINE_LAYERS], summed[LW_MACHINE_LAYERS];
    for (int l = 0; l < chains->machine->count; l++) fixed[l] = chains->layers[l].clamped;
    int64_t states = llround(exp(lw_machine_plan_sums(chains->machine, fixed, summed)));
    for (int64_t index = 0; index < states; index++) {
        for (int64_t i = 0; i < chains->rows; i++) lw_enumerate_state(chains, summed, i, index);
        lw_chains_log_weights(chains, summed, NULL, index == 0 ? out : scratch);
        for (int64_t i = 0; index > 0 && i < chains->rows; i++)
            out[i] = lw_log_add(out[i], scratch[i]);
    }
}

typedef struct {
    lw_chains chains;
    bool summed[LW_MACHINE_LAYERS];
    double *beta, *weights, *scratch;
    lw_pool pool;
} annealer;

static lw_status annealer_init(annealer *a, const lw_machine *machine, int64_t runs,
                               lw_random random, lw_error *err) {
    LW_TRY(lw_memory_check(lw_chains_bytes(machine, runs), "annealing", "lower --runs", err));
    lw_chains_init(&a->chains, machine, runs, &a->pool);
    a->beta = LW_NEW(&a->pool, double, runs);
    a->weights = LW_NEW(&a->pool, double, runs);
    a->scratch = LW_NEW(&a->pool, double, runs);
    if (a->pool.failed) return lw_fail_memory(err);
    a->chains.random = random;
    lw_machine_plan_sums(machine, NONE, a->summed);
    lw_chains_prepare_base(&a->chains);
    return LW_OK;
}

static void add_weights(annealer *a, double beta, double sign) {
    for (int64_t i = 0; i < a->chains.rows; i++) a->beta[i] = beta;
    lw_chains_log_weights(&a->chains, a->summed, a->beta, a->scratch);
    for (int64_t i = 0; i < a->chains.rows; i++) a->weights[i] += sign * a->scratch[i];
}

/* The steps shrink towards beta = 1, where the distribution changes fastest. */
static double beta_at(int64_t step, int64_t steps) {
    double share = (double)step / steps;
    return share * (1.6 - 0.6 * share);
}

static lw_status walk(annealer *a, int64_t steps, bool forward, lw_job *job, lw_error *err) {
    int count = a->chains.machine->count;
    a->chains.beta = a->beta;
    for (int64_t k = 0; k < steps; k++) {
        add_weights(a, beta_at(forward ? k : steps - k, steps), -1);
        add_weights(a, beta_at(forward ? k + 1 : steps - k - 1, steps), 1);
        /* The summed layers go first, since their states are stale. */
        for (int l = 0; l < count; l++)
            if (a->summed[l]) lw_chains_update(&a->chains, l, LW_DRAW);
        for (int l = 0; l < count; l++)
            if (!a->summed[l]) lw_chains_update(&a->chains, l, LW_DRAW);
        if (!lw_job_advance(job, 1)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

static double base_partition(const lw_chains *chains) {
    double sum = 0;
    for (int l = 0; l < chains->machine->count; l++) {
        const lw_unit_layer *units = &chains->machine->layers[l];
        sum += units->kind->log_partition(units, chains->layers[l].base);
    }
    return sum;
}

lw_status lw_anneal(const lw_machine *machine, lw_annealing plan, lw_job *job, lw_log_z *estimate,
                    lw_error *err) {
    annealer a = {0};
    lw_status status =
        annealer_init(&a, machine, plan.runs, lw_random_stream(plan.seed, "anneal", 0), err);
    if (status != LW_OK) goto out;
    lw_chains_draw_base(&a.chains);
    status = walk(&a, plan.steps, true, job, err);
    if (status != LW_OK) goto out;

    double top = -INFINITY;
    lw_moments ratios = {0};
    for (int64_t i = 0; i < plan.runs; i++) top = fmax(top, a.weights[i]);
    for (int64_t i = 0; i < plan.runs; i++) lw_moments_add(&ratios, exp(a.weights[i] - top));
    estimate->log_z = base_partition(&a.chains) + top + log(ratios.mean);
    estimate->error = lw_moments_deviation(&ratios) / sqrt(plan.runs) / ratios.mean;
out:
    lw_pool_free(&a.pool);
    return status;
}

lw_status lw_anneal_reverse(const lw_machine *machine, lw_matrix inputs, lw_annealing plan,
                            lw_job *job, lw_log_z *estimate, lw_error *err) {
    annealer a = {0};
    lw_status status =
        annealer_init(&a, machine, inputs.rows, lw_random_stream(plan.seed, "anneal", 1), err);
    if (status != LW_OK) goto out;
    lw_chains_clamp(&a.chains, 0, inputs);
    lw_chains_infer(&a.chains, BURN_IN, LW_DRAW);
    a.chains.layers[0].clamped = false;
    status = walk(&a, plan.steps, false, job, err);
    if (status != LW_OK) goto out;

    /* Each run estimates its own row's likelihood, so their logarithms are averaged. */
    lw_moments logs = {0};
    for (int64_t i = 0; i < inputs.rows; i++) lw_moments_add(&logs, a.weights[i]);
    estimate->log_z = base_partition(&a.chains) - logs.mean;
    estimate->error = lw_moments_deviation(&logs) / sqrt(inputs.rows);
out:
    lw_pool_free(&a.pool);
    return status;
}
