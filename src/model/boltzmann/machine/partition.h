/* Sums over the states of a machine: exactly by enumeration, or by annealed importance sampling. */
#ifndef LW_MODEL_BOLTZMANN_MACHINE_PARTITION_H
#define LW_MODEL_BOLTZMANN_MACHINE_PARTITION_H

#include "model/boltzmann/machine/chains.h"
#include "model/likelihood.h"

/* About how many units an exact sum visits: over all layers, or over all but the first. */
double lw_enumeration_cost(const lw_machine *machine, bool given_input);

/* log Z, by a sum over all states of the layers that cannot be summed out in closed form. Ask
 * lw_enumeration_cost first. `job` may be NULL. */
lw_status lw_enumerate_partition(const lw_machine *machine, lw_job *job, double *log_z,
                                 lw_error *err);

/* Each row's unnormalised log-probability of the clamped layers: minus their free energy. `out` and
 * `scratch` have a value for each row. */
void lw_enumerate_free_layers(lw_chains *chains, double *out, double *scratch);

/* Sets the layers that are neither clamped nor summed to their joint state with this index. */
void lw_enumerate_state(lw_chains *chains, const bool *summed, int64_t row, int64_t index);

typedef struct {
    int64_t runs, steps;
    uint64_t seed;
} lw_annealing;

/* lw_anneal from independent units with the data's means to the machine (Salakhutdinov and Murray
 * 2008). If `starts` has data it runs in reverse, once from each of those inputs. */
lw_status lw_machine_anneal(const lw_machine *machine, lw_matrix starts, lw_annealing plan,
                            lw_job *job, lw_log_z *estimate, lw_error *err);

/* log(exp(a) + exp(b)), where `a` may be minus infinity. */
double lw_log_add(double a, double b);

#endif
