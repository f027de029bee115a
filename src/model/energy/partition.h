/* log Z, the logarithm of the integral of exp(-F). */
#ifndef LW_MODEL_ENERGY_PARTITION_H
#define LW_MODEL_ENERGY_PARTITION_H

#include "model/energy/chains.h"
#include "model/likelihood.h"

/* By quadrature. NaN for more than two features, or where the quadrature does not converge. */
lw_status lw_energy_exact_log_z(const lw_energy *energy, lw_job *job, double *log_z, lw_error *err);

typedef struct {
    const lw_energy_chains *chains;
    lw_matrix states; /* a row for each run */
    double step;      /* of the Hamiltonian moves; tuned along the way */
    uint64_t moves;   /* made so far, which numbers their random streams */
} lw_energy_annealing;

/* lw_anneal with beta as the weight of the hidden units' term. In `reverse` it starts from the
 * states as they are. */
lw_status lw_energy_anneal(lw_energy_annealing *annealing, int64_t steps, bool reverse, lw_job *job,
                           lw_log_z *estimate, lw_error *err);

#endif
