/* Networks trained on digits, and the analysis of their layers: what chapters 2 and 3 share. */
#ifndef LW_EXPERIMENTS_NETWORKS_H
#define LW_EXPERIMENTS_NETWORKS_H

#include "experiments/data/mnist.h"
#include "experiments/profile.h"
#include "experiments/training.h"

/* Analyses the input and the hidden layers on the 1000 test digits nearest the class boundary,
 * draws their curves, and records the figures under `name`. */
lw_status lw_profile_network(lw_replicate *rep, const lw_model *model, const lw_mnist *mnist,
                             const char *name, lw_layer_profile *profile, lw_error *err);

/* First trains the network of section A.2.1, with `words` as further options. */
lw_status lw_profile_thesis_mlp(lw_replicate *rep, const lw_mnist *mnist, const char *name,
                                const char *words, lw_layer_profile *profile, lw_error *err);

#define LW_THESIS_MLP_SIZE "The thesis's: 784-100-50-25-10, 100000 updates, 1000 test digits."
#define LW_THESIS_SIGMOID "The sigmoid is 1.5 tanh(x/1.5), as in the author's molecular network."

/* The digits of figure 3.8: 10000 to learn from, and 2000 to analyse. */
lw_status lw_rep_few_digits(lw_replicate *rep, lw_mnist *mnist, lw_error *err);

/* The units in each layer of its widest MLP. */
static inline int lw_widest_mlp(const lw_replicate *rep) {
    return rep->quick ? 64 : rep->full ? 1600 : 400;
}

/* Trains a network of figure 3.8 until it misses 2.5% of its digits. `errors` is the logistic e(10)
 * of the input and both hidden layers, where a convolution counts together with its pooling.
 * `init` may be NULL. */
lw_status lw_logistic_errors(lw_replicate *rep, const lw_mnist *mnist, const char *kind,
                             const lw_model *init, const char *words, lw_by_layer *errors,
                             lw_error *err);

/* The first layer's share of the change from the input to the top: 1 if it makes the whole fall,
 * and negative if it makes a rise. */
static inline double lw_first_layer_share(const double *values, int count) {
    double first = values[0] - values[1];
    return first / fmax(1e-9, fabs(first) + fabs(values[1] - values[count - 1]));
}

#endif
