/* The exact posterior over the label of an RBM whose chain is input, hidden units, label; and its
 * gradient (Larochelle and Bengio 2008). */
#ifndef LW_MODEL_BOLTZMANN_CLASSES_H
#define LW_MODEL_BOLTZMANN_CLASSES_H

#include "model/boltzmann/gradient.h"
#include "model/boltzmann/machine/chains.h"

typedef struct {
    lw_matrix biases; /* the hidden units' bias under each class */
    lw_matrix fields, indicators;
    float *scores, *expected;
} lw_classifier;

/* Fails only through the pool. */
lw_classifier lw_classifier_new(const lw_machine *machine, lw_pool *pool);

/* For chains whose input is clamped: a row of probabilities for each. */
void lw_classifier_predict(lw_classifier *classifier, lw_chains *chains, lw_matrix probabilities);

/* Adds `rate` times the gradient of the mean log p(class | input) to `gradient`, and leaves the
 * hidden units' means under the true classes in the chains. Returns minus that mean. */
double lw_classifier_learn(lw_classifier *classifier, lw_chains *chains, const int64_t *classes,
                           double rate, lw_gradient *gradient);

#endif
