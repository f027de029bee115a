/* Machines of up to four binomial units with 25 trials, and their exact distributions.
 *
 * The thesis gives some of their parameters only in its drawings; each experiment lists its own. */
#ifndef LW_EXPERIMENTS_BOLTZMANN_TOY_H
#define LW_EXPERIMENTS_BOLTZMANN_TOY_H

#include "experiments/profile.h"
#include "model/boltzmann/machine/chains.h"

enum { LW_TOY_TRIALS = 25, LW_TOY_VALUES = LW_TOY_TRIALS + 1, LW_TOY_UNITS = 4 };

/* The general machine of equation 4.1. Each unit is centred on 25 sigmoid(bias). */
typedef struct {
    int units;
    double biases[LW_TOY_UNITS];
    double weights[LW_TOY_UNITS][LW_TOY_UNITS]; /* above the diagonal */
    const double *offsets;                      /* other offsets, if not NULL */
} lw_toy_parameters;

typedef struct {
    lw_machine *machine; /* one layer, with lateral weights */
    int64_t states;
    double *probabilities; /* of each state; the first unit runs fastest */
} lw_toy;

lw_status lw_toy_make(lw_replicate *rep, const lw_toy_parameters *parameters, lw_toy *toy,
                      lw_error *err);

/* The machine of figure 4.6: inputs 0 and 1, hidden unit 2, and if `deep` the top unit 3. */
lw_toy_parameters lw_toy_manifolds(const lw_replicate *rep, bool deep);

#define LW_MANIFOLDS_SETTING                                                                       \
    "Each seed draws the inputs' biases, b and -b, from 2 to 3. The hidden biases are 0 and all "  \
    "offsets 12.5, which was chosen to fit the thesis's words."

/* The weight between all `units` that makes the two clusters equally likely: with it, turning each
 * state s into 25 - s leaves the distribution as it is. */
double lw_toy_balanced_weight(int units, double bias);

/* The joint distribution of two sums of units, which are given as sets of bits. Rows are `y`. */
lw_matrix lw_toy_plane(lw_replicate *rep, const lw_toy *toy, unsigned x, unsigned y);

void lw_toy_show(lw_replicate *rep, lw_matrix plane, const char *title, const char *x,
                 const char *y);

/* Local maxima of at least a fiftieth of the highest. */
int lw_toy_modes(lw_matrix plane);

/* The field of a unit in the stack of figure 4.13, given the unit below. */
double lw_toy_stack_field(const lw_replicate *rep, double below);

#define LW_TOY_STACK_CONTROL "The weights are 0.1, which is the preserve mode."

#endif
