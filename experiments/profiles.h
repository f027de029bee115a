/* A network trained on digits, and the analysis of its layers: what chapters 2 and 3 share. */
#ifndef LW_EXPERIMENTS_PROFILES_H
#define LW_EXPERIMENTS_PROFILES_H

#include "experiments/lab.h"

enum { LW_PROFILE_LAYERS = 8 };

/* From the input to the last hidden layer. */
typedef struct {
    int count;
    double e10[LW_PROFILE_LAYERS], noise[LW_PROFILE_LAYERS], components[LW_PROFILE_LAYERS];
    double test_error;
} lw_profile;

/* Analyses the 1000 test digits nearest the class boundary, draws their curves, and records the
 * figures under `name`. */
lw_status lw_profile_model(lw_lab *lab, const lw_model *model, const lw_mnist *mnist,
                           const char *name, lw_profile *profile, lw_error *err);

/* First trains the network of section A.2.1, with `words` as further options. */
lw_status lw_profile_mlp(lw_lab *lab, const lw_mnist *mnist, const char *name, const char *words,
                         lw_profile *profile, lw_error *err);

/* "0.61 → 0.40 → 0.22", which the lab owns. */
const char *lw_profile_chain(lw_lab *lab, const double *values, int count, int decimals);

/* Whether each value is below the one before. */
bool lw_profile_falls(const double *values, int count);

/* The first layer's share of the fall from the first value to the last. */
double lw_profile_earliness(const double *values, int count);

#endif
