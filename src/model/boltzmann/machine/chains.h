/* The sampler: a batch of states of one machine, updated a layer at a time.
 *
 * What a layer sends to its neighbours is kept until it changes, so a clamped input costs one
 * product however many sweeps follow. */
#ifndef LW_MODEL_BOLTZMANN_MACHINE_CHAINS_H
#define LW_MODEL_BOLTZMANN_MACHINE_CHAINS_H

#include "model/boltzmann/machine/machine.h"
#include "model/boltzmann/machine/products.h"

/* Gibbs sampling, mean field, or the likeliest state. */
typedef enum { LW_DRAW, LW_AVERAGE, LW_MAXIMISE } lw_update;

typedef struct {
    lw_matrix state;
    lw_matrix mean; /* the state's expectation, given the neighbours at its last update */
    lw_matrix field, from_below, from_above, before;
    bool below_known, above_known;
    bool clamped;
    lw_matrix held; /* clamps single units: their values, and NaN for the free; may have no data */
    float *base;    /* the field at beta = 0, which gives each unit its mean under the data */
} lw_chain_layer;

typedef struct {
    const lw_machine *machine;
    int64_t rows; /* in use */
    lw_chain_layer layers[LW_MACHINE_LAYERS];
    const double *beta; /* each row's inverse temperature; NULL for 1 */
    lw_random random;
    lw_products products;
} lw_chains;

/* Room for `rows` chains; fails only through the pool. The machine must outlive them. Set `random`
 * before anything is drawn. */
void lw_chains_init(lw_chains *chains, const lw_machine *machine, int64_t rows, lw_pool *pool);

/* Bytes that lw_chains_init takes. */
double lw_chains_bytes(const lw_machine *machine, int64_t rows);

/* To be called when the caller has changed a layer's states, or the machine's parameters. */
void lw_chains_invalidate(lw_chains *chains, int layer);
void lw_chains_invalidate_all(lw_chains *chains);

/* Clamps a layer to `values`, and uses as many chains as that has rows. */
void lw_chains_clamp(lw_chains *chains, int layer, lw_matrix values);

/* Sets the free layers to their means under the data, or to independent draws with those means. */
void lw_chains_set_to_means(lw_chains *chains);
void lw_chains_draw_base(lw_chains *chains);

/* Works out the layers' `base` from the machine as it stands. */
void lw_chains_prepare_base(lw_chains *chains);

/* Updates one layer given its neighbours, unless it is clamped. Units with lateral weights are
 * visited one at a time. */
void lw_chains_update(lw_chains *chains, int layer, lw_update how);

/* Updates every second layer, from `first` on. */
void lw_chains_alternate(lw_chains *chains, int first, lw_update how);

/* The even layers and then the odd, `count` times. */
void lw_chains_sweep(lw_chains *chains, int64_t count, lw_update how);

/* Infers the free layers given the clamped: a pass upward, in which the layers above rest at their
 * means, and then `sweeps` with feedback. Mean field stops early once it has converged. */
void lw_chains_infer(lw_chains *chains, int64_t sweeps, lw_update how);

/* Brings a layer's `from_below` up to date. */
void lw_chains_input_from_below(lw_chains *chains, int l);

/* A layer's field in the rows in use, before lateral input. */
lw_matrix lw_chains_field(lw_chains *chains, int layer);

/* Each row's unnormalised log-probability at the inverse temperatures `beta` (NULL for 1), with the
 * layers marked in `summed` summed out. */
void lw_chains_log_weights(lw_chains *chains, const bool *summed, const double *beta, double *out);

/* After mean field: each row's lower bound on the unnormalised log-probability of the clamped. */
void lw_chains_bound(lw_chains *chains, double *out);

static inline lw_matrix lw_chains_states(const lw_chains *chains, int layer) {
    return lw_matrix_rows(chains->layers[layer].state, 0, chains->rows);
}

static inline lw_matrix lw_chains_means(const lw_chains *chains, int layer) {
    return lw_matrix_rows(chains->layers[layer].mean, 0, chains->rows);
}

#endif
