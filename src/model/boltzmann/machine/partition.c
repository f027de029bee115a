#include "model/boltzmann/machine/partition.h"

#include <math.h>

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
    LW_LOCAL_POOL(pool);
    lw_chains chains;
    lw_chains_init(&chains, machine, STATES_AT_ONCE, &pool);
    if (pool.failed) return lw_fail_memory(err);
    if (job) lw_job_stage(job, "summing over the states", states);
    *log_z = -INFINITY;
    for (int64_t first = 0; first < states; first += STATES_AT_ONCE) {
        double weights[STATES_AT_ONCE];
        chains.rows = LW_MIN(STATES_AT_ONCE, states - first);
        for (int64_t i = 0; i < chains.rows; i++) lw_enumerate_state(&chains, summed, i, first + i);
        lw_chains_log_weights(&chains, summed, NULL, weights);
        for (int64_t i = 0; i < chains.rows; i++) *log_z = lw_log_add(*log_z, weights[i]);
        if (!lw_job_advance(job, chains.rows)) return lw_fail_cancelled(err);
    }
    return LW_OK;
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
    double *beta, *scratch;
} annealed_chains;

static void add_weights(annealed_chains *a, double beta, double sign, double *log_weights) {
    for (int64_t i = 0; i < a->chains.rows; i++) a->beta[i] = beta;
    lw_chains_log_weights(&a->chains, a->summed, a->beta, a->scratch);
    for (int64_t i = 0; i < a->chains.rows; i++) log_weights[i] += sign * a->scratch[i];
}

/* The steps shrink towards beta = 1, where the distribution changes fastest. */
static double beta_at(double share) {
    return share * (1.6 - 0.6 * share);
}

static void move(void *chains, double from, double to, double *log_weights) {
    annealed_chains *a = chains;
    add_weights(a, from, -1, log_weights);
    add_weights(a, to, 1, log_weights);
    /* The summed layers go first, since their states are stale. */
    for (int summed = 1; summed >= 0; summed--)
        for (int l = 0; l < a->chains.machine->count; l++)
            if (a->summed[l] == summed) lw_chains_update(&a->chains, l, LW_DRAW);
}

lw_status lw_machine_anneal(const lw_machine *machine, lw_matrix starts, lw_annealing plan,
                            lw_job *job, lw_log_z *estimate, lw_error *err) {
    bool reverse = starts.data;
    int64_t runs = reverse ? starts.rows : plan.runs;
    LW_LOCAL_POOL(pool);
    annealed_chains a = {.beta = LW_NEW(&pool, double, runs),
                         .scratch = LW_NEW(&pool, double, runs)};
    lw_chains_init(&a.chains, machine, runs, &pool);
    if (pool.failed) return lw_fail_memory(err);
    a.chains.random = lw_random_stream(plan.seed, "anneal", reverse);
    lw_machine_plan_sums(machine, NONE, a.summed);
    lw_chains_prepare_base(&a.chains);
    if (reverse) {
        lw_chains_clamp(&a.chains, 0, starts);
        lw_chains_infer(&a.chains, BURN_IN, LW_DRAW);
        a.chains.layers[0].clamped = false;
    } else {
        lw_chains_draw_base(&a.chains);
    }
    a.chains.beta = a.beta;
    lw_annealing_path path = {&a, runs, 0, beta_at, move};
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        path.base_log_z += units->kind->log_partition(units, a.chains.layers[l].base);
    }
    return lw_anneal(&path, plan.steps, reverse, job, estimate, err);
}
