/* log Z, the logarithm of the integral of exp(-F). */
#ifndef LW_MODEL_ENERGY_PARTITION_H
#define LW_MODEL_ENERGY_PARTITION_H

#include "base/job.h"
#include "model/energy/chains.h"

/* By quadrature. NaN for more than two features, or where the quadrature does not settle. */
lw_status lw_energy_exact_log_z(const lw_energy *energy, lw_job *job, double *log_z, lw_error *err);

typedef struct {
    int64_t temperatures;
    double step; /* of the Hamiltonian moves; tuned along the way */
} lw_energy_annealing;

/* Annealed importance sampling from the base, with a chain in each row of `states`. It tends to
 * fall short of log Z. `*error` is its standard error. */
lw_status lw_energy_anneal(const lw_energy_chains *chains, lw_matrix states,
                           lw_energy_annealing *plan, lw_job *job, double *log_z, double *error,
                           lw_error *err);

/* The same path backwards from the given states, rows of data (Burda et al. 2015). It tends to
 * exceed log Z. */
lw_status lw_energy_anneal_back(const lw_energy_chains *chains, lw_matrix states,
                                lw_energy_annealing *plan, lw_job *job, double *log_z,
                                lw_error *err);

#endif
