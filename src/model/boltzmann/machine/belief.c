#include "model/boltzmann/machine/belief.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "base/job.h"

lw_belief lw_belief_new(lw_chains *chains, int top, uint64_t seed, lw_pool *pool) {
    lw_belief belief = {chains, top, seed, .turned = LW_NEW(pool, lw_matrix, top)};
    int64_t width = 0;
    for (int m = 0; belief.turned && m < top; m++) {
        lw_matrix weights = chains[m].machine->links[0].weights;
        lw_matrix turned = lw_matrix_new(pool, LW_FLOAT32, weights.columns, weights.rows);
        if (turned.data) lw_matrix_transpose(turned, weights);
        belief.turned[m] = turned;
        width = LW_MAX(width, weights.rows);
    }
    belief.trials = lw_matrix_new(pool, LW_FLOAT32, lw_threads(), width);
    return belief;
}

static void set_states(lw_chains *chains, int layer, lw_matrix states) {
    lw_matrix_copy(lw_chains_states(chains, layer), states);
    lw_chains_invalidate(chains, layer);
}

void lw_belief_pass_up(lw_chains *stack, int top) {
    for (int m = 0; m <= top; m++) {
        lw_chains *chains = &stack[m];
        if (m > 0) set_states(chains, 0, lw_chains_states(chains - 1, 1));
        chains->layers[0].clamped = true;
        lw_chains_infer(chains, 1, LW_DRAW);
        chains->layers[0].clamped = false;
    }
}

/* The layer between the RBMs m and m + 1. Its states are in the upper RBM, and the proposals in the
 * lower. A change in unit j is weighed by the field from above in place of the proposal's own, and
 * by what it does to the likelihood of the layer below. */
static void revise_row(const lw_belief *belief, int m, int64_t row, lw_random random) {
    const lw_chains *lower = &belief->chains[m], *upper = lower + 1;
    const lw_unit_layer *below = &lower->machine->layers[0];
    const lw_sparse_loops *loops = lower->products.loops;
    const float *seen = lw_floats(lower->layers[0].state, row);
    const float *proposed = lw_floats(lower->layers[1].state, row);
    const float *proposing = lw_floats(lower->layers[1].field, row);
    const float *prior = lw_floats(upper->layers[0].field, row);
    float *state = lw_floats(upper->layers[0].state, row);
    float *field = lw_floats(lower->layers[0].field, row);
    float *trial = lw_floats(belief->trials, omp_get_thread_num());
    double log_z = below->kind->log_partition(below, field);
    for (int64_t j = 0; j < belief->turned[m].rows; j++) {
        float change = proposed[j] - state[j];
        if (change == 0) continue;
        const float *weights = lw_floats(belief->turned[m], j);
        loops->add(field, change, weights, below->size, trial);
        double trial_log_z = below->kind->log_partition(below, trial);
        double gain = change * (prior[j] - proposing[j] + loops->dot(weights, seen, below->size));
        if (log(lw_random_uniform(&random)) >= gain + log_z - trial_log_z) continue;
        state[j] = proposed[j];
        memcpy(field, trial, below->size * sizeof *field);
        log_z = trial_log_z;
    }
}

static void revise(lw_belief *belief, int m) {
    lw_chains *lower = &belief->chains[m], *upper = lower + 1;
    lw_chains_field(upper, 0);
    lw_chains_field(lower, 0);
    lw_chains_update(lower, 1, LW_DRAW);
    uint64_t first = belief->revised;
    belief->revised += lower->rows;
#pragma omp parallel for schedule(static) num_threads((int)belief->trials.rows)
    for (int64_t i = 0; i < lower->rows; i++)
        revise_row(belief, m, i, lw_random_stream(belief->seed, "revise", first + i));
    lw_chains_invalidate(upper, 0);
    set_states(lower, 1, lw_chains_states(upper, 0));
}

void lw_belief_sweep(lw_belief *belief) {
    lw_chains *top = &belief->chains[belief->top];
    for (int l = top->machine->count - 1; l > 0; l--) lw_chains_update(top, l, LW_DRAW);
    for (int m = belief->top - 1; m >= 0; m--) revise(belief, m);
    lw_chains_update(belief->chains, 0, LW_DRAW);
}
