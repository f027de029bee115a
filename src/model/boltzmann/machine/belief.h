/* Sampling a deep belief network some of whose inputs are held.
 *
 * Below the top RBM the network is directed, so the units of a layer depend on one another once the
 * layer below is known. Each RBM's own inference is nearly right there, and serves as the proposal
 * of a Metropolis-Hastings step for one unit at a time. */
#ifndef LW_MODEL_BOLTZMANN_MACHINE_BELIEF_H
#define LW_MODEL_BOLTZMANN_MACHINE_BELIEF_H

#include "model/boltzmann/machine/chains.h"

typedef struct {
    lw_chains *chains; /* of each RBM; the layer between two is in both */
    int top;
    uint64_t seed, revised; /* each revision of a row has a random stream of its own */
    lw_matrix *turned;      /* the weights of each RBM below the top, upper by lower */
    lw_matrix trials;       /* a row for each thread */
} lw_belief;

/* Test the pool afterwards. */
lw_belief lw_belief_new(lw_chains *chains, int top, uint64_t seed, lw_pool *pool);

/* Draws all hidden layers of the machines up to `top`, by one pass up from the first one's inputs.
 */
void lw_belief_pass_up(lw_chains *stack, int top);

/* Updates each layer once, from the top down, and leaves the network's distribution unchanged. */
void lw_belief_sweep(lw_belief *belief);

#endif
