/* Sums over the states of a machine: exactly by enumeration, or by annealed importance sampling. */
#ifndef LW_MODEL_BOLTZMANN_PARTITION_H
#define LW_MODEL_BOLTZMANN_PARTITION_H

#include "base/job.h"
#include "model/boltzmann/chains.h"

/* About how many units an exact sum visits: over all layers, or over all but the first. */
double lw_enumeration_cost(const lw_machine *machine, bool given_input);

/* log Z. `job` may be NULL. */
lw_status lw_enumerate_partition(const lw_machine *machine, lw_job *job, double *log_z,
                                 lw_error *err);

/* Each row's unnormalised log-probability of the clamped layers: minus their free energy. */
void lw_enumerate_free_layers(lw_chains *chains, double *out, double *scratch);

/* Sets the layers that are neither clamped nor summed to their joint state with this index. */
void lw_enumerate_state(lw_chains *chains, const bool *summed, int64_t row, int64_t index);

typedef struct {
    double log_z, error; /* the error is one standard error */
} lw_log_z;

typedef struct {
    int64_t runs, steps;
    uint64_t seed;
} lw_annealing;

/* Anneals from independent units to the machine (Neal 2001; Salakhutdinov and Murray 2008). It
 * tends to put log Z too low, and so to flatter the machine. Advances `job` by the steps. */
lw_status lw_anneal(const lw_machine *machine, lw_annealing plan, lw_job *job, lw_log_z *estimate,
                    lw_error *err);

/* Anneals the other way, one run from each row of `inputs` (Burda, Grosse and Salakhutdinov 2015).
 * It tends to put log Z too high. */
lw_status lw_anneal_reverse(const lw_machine *machine, lw_matrix inputs, lw_annealing plan,
                            lw_job *job, lw_log_z *estimate, lw_error *err);

/* log(exp(a) + exp(b)), where `a` may be minus infinity. */
double lw_log_add(double a, double b);

#endif
