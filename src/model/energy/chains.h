/* Markov chains on an energy: block Gibbs sampling, and Hamiltonian Monte Carlo.
 *
 * A move draws from streams that depend on the seed, its `number` and the chain alone. */
#ifndef LW_MODEL_ENERGY_CHAINS_H
#define LW_MODEL_ENERGY_CHAINS_H

#include "model/energy/energy.h"

typedef struct {
    const lw_energy *energy;
    uint64_t seed;
    const char *purpose;
    lw_energy_work work;
    lw_matrix proposal, momentum, gradient; /* a row for each chain */
    lw_energy_terms *terms;                 /* of the states, after a Hamiltonian move */
    lw_energy_terms *proposed;
    double *chances; /* of acceptance, in the last Hamiltonian move */
} lw_energy_chains;

/* Room for up to `count` chains, after a check of the memory. `advice` names the flag for fewer. */
lw_status lw_energy_chains_create(const lw_energy *energy, int64_t count, uint64_t seed,
                                  const char *purpose, const char *advice, lw_pool *pool,
                                  lw_energy_chains *chains, lw_error *err);

/* Calls `task` on all threads, each with its share of the states and of the room. The first of
 * those is chain `first`. */
typedef void lw_chain_task(const lw_energy_chains *share, lw_matrix states, int64_t first,
                           const void *argument);
void lw_energy_chains_share(const lw_energy_chains *chains, lw_matrix states, lw_chain_task *task,
                            const void *argument);

/* The stream of one chain in one move. */
lw_random lw_energy_chains_random(const lw_energy_chains *chains, uint64_t number, int64_t chain);

/* Infers the hidden units of all rows and fills `terms`; with `slopes`, goes on to those too. */
void lw_energy_chains_evaluate(const lw_energy_chains *chains, lw_matrix states, bool slopes);

/* Exact draws from the base Gaussian. */
void lw_energy_chains_draw_base(const lw_energy_chains *chains, lw_matrix states, uint64_t number);

/* For the ssRBM: spikes, then slabs, then the visible units. */
void lw_energy_chains_gibbs(const lw_energy_chains *chains, lw_matrix states, uint64_t number);

typedef struct {
    int64_t leaps;
    double step; /* in deviations of the base */
    double beta;
    uint64_t number;
} lw_trajectory;

/* One trajectory and its Metropolis test. Returns the mean chance of acceptance. */
double lw_energy_chains_hamiltonian(const lw_energy_chains *chains, lw_matrix states,
                                    const lw_trajectory *trajectory);

/* The next step, moved towards the one that has a tenth of the trajectories rejected. */
double lw_tuned_step(double step, double accepted);

#endif
