/* Gradient descent with momentum, and Adam (Kingma and Ba 2015), with or without a graph. */
#ifndef LW_GRAPH_OPTIMIZER_H
#define LW_GRAPH_OPTIMIZER_H

#include "base/settings.h"
#include "data/matrix.h"
#include "simd/flow.h"

typedef enum { LW_ADAM, LW_SGD } lw_optimizer_method;

typedef struct {
    int method; /* an lw_optimizer_method */
    double momentum, weight_decay, clip;
} lw_optimizer;

extern const lw_setting lw_optimizer_table[];

/* How many matrices of a parameter's shape the optimiser keeps for it: 0, 1 or 2. */
int lw_optimizer_moments(const lw_optimizer *optimizer);

/* The rule for the update after `done` earlier ones. Weight decay is apart from the gradient. */
lw_rule lw_optimizer_rule(const lw_optimizer *optimizer, double rate, int64_t done, bool decays);

/* Moves float32 `values` against `gradient`. */
void lw_optimizer_apply(const lw_rule *rule, lw_matrix gradient, lw_matrix values,
                        const lw_matrix moments[2]);

#endif
