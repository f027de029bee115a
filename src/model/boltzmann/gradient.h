/* The centred gradient of the likelihood: statistics collected from states, and the step they make.
 *
 * A link changes by the sum of weight (s_l - offset_l)(s_(l+1) - offset_(l+1))' over the pairs of
 * states that were added, data with positive weights and the model's samples with negative ones.
 * The plain biases then move so that the centred biases change by their own gradient alone. */
#ifndef LW_MODEL_BOLTZMANN_GRADIENT_H
#define LW_MODEL_BOLTZMANN_GRADIENT_H

#include "model/boltzmann/machine/machine.h"
#include "model/boltzmann/machine/products.h"

/* States that wait to be multiplied: the lower as they are, and so sparse; the upper centred and
 * weighted. */
typedef struct {
    lw_matrix lower, upper;
    int64_t count;
} lw_pairs;

typedef struct {
    double momentum;
    double decay;  /* the share of each weight that a step takes away */
    bool deferred; /* the machine must not change before lw_gradient_apply, however much is added */
} lw_gradient_rules;

typedef struct {
    lw_machine *machine;
    lw_gradient_rules rules;

    /* Without momentum, decay, masks or the like, pairs go straight into the weights. Otherwise
     * they gather in `step`, whose biases are centred ones. */
    bool direct;
    lw_machine step;

    lw_pairs links[LW_MACHINE_LAYERS], laterals[LW_MACHINE_LAYERS];
    lw_products products;
} lw_gradient;

/* The weights stay as they are for the first `rows` pairs of a link. What must last between steps
 * goes on `storage`. */
void lw_gradient_init(lw_gradient *gradient, lw_machine *machine, lw_gradient_rules rules,
                      int64_t rows, lw_storage storage);

/* Adds one pair to a link. It also counts for the upper layer's bias and lateral weights, and on
 * the first link for the lower layer's. The weights of a step must sum to zero. */
void lw_gradient_add(lw_gradient *gradient, int link, const float *lower, const float *upper,
                     double weight);

/* Two pairs with the same lower state and opposite weights, for the cost of one. */
void lw_gradient_contrast(lw_gradient *gradient, int link, const float *lower, const float *upper,
                          const float *other, double weight);

/* Makes the step. `fast`, if not NULL, takes it `fast_factor` times; that needs `deferred`. */
void lw_gradient_apply(lw_gradient *gradient, lw_machine *fast, double fast_factor);

#endif
