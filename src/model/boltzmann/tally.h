/* The centred gradient of the likelihood: statistics collected from states, and the step they make.
 *
 * A link changes by the sum of weight (s_l - offset_l)(s_(l+1) - offset_(l+1))' over the pairs of
 * states that were added, data with positive weights and the model's samples with negative ones.
 * The plain biases then move so that the centred biases change by their own gradient alone. */
#ifndef LW_MODEL_BOLTZMANN_TALLY_H
#define LW_MODEL_BOLTZMANN_TALLY_H

#include "model/boltzmann/machine.h"
#include "model/boltzmann/products.h"

/* States that wait to be multiplied: the lower as they are, and so sparse; the upper centred and
 * weighted. */
typedef struct {
    lw_matrix lower, upper;
    int64_t count;
} lw_pairs;

typedef struct {
    double momentum;
    double decay;  /* the share of each weight that a step takes away */
    bool deferred; /* the machine must not change before lw_tally_apply, however much is added */
} lw_tally_rules;

typedef struct {
    lw_machine *machine;
    lw_tally_rules rules;

    /* Without momentum, decay, masks or the like, pairs go straight into the weights. Otherwise
     * they gather in `step`, whose biases are centred ones. */
    bool direct;
    lw_machine step;

    lw_pairs links[LW_MACHINE_LAYERS], laterals[LW_MACHINE_LAYERS];
    lw_products products;
} lw_tally;

/* The weights stay as they are for the first `rows` pairs of a link. What must last between steps
 * goes on `shelf`. */
void lw_tally_init(lw_tally *tally, lw_machine *machine, lw_tally_rules rules, int64_t rows,
                   lw_shelf shelf);

/* Adds one pair to a link. It also counts for the upper layer's bias and lateral weights, and on
 * the first link for the lower layer's. The weights of a step must sum to zero. */
void lw_tally_add(lw_tally *tally, int link, const float *lower, const float *upper, double weight);

/* Two pairs with the same lower state and opposite weights, for the cost of one. */
void lw_tally_contrast(lw_tally *tally, int link, const float *lower, const float *upper,
                       const float *other, double weight);

/* Makes the step. `fast`, if not NULL, takes it `fast_factor` times; that needs `deferred`. */
void lw_tally_apply(lw_tally *tally, lw_machine *fast, double fast_factor);

#endif
