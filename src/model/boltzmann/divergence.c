/* Whether a machine with Poisson inputs has diverged. Their means are exponential in the field, so
 * a few hidden states can take nearly all the probability while every parameter stays modest. */
#include <math.h>

#include "model/boltzmann/family.h"
#include "model/boltzmann/machine/partition.h"

enum { ROWS = 256, SWEEPS = 25 };

static const double QUICK = 1e7; /* units visited in an exact sum */

/* A machine starts as independent units, and its noise may lose this much of their likelihood. */
static const double SHARE_LOST = 0.1, NATS_LOST = 1;

/* Mean field from each row finds the modes that its chain would run to, and bounds log Z. */
static double bound_partition(lw_chains *chains) {
    double bounds[ROWS], largest = -INFINITY;
    chains->layers[0].clamped = false;
    lw_chains_sweep(chains, SWEEPS, LW_AVERAGE);
    lw_chains_bound(chains, bounds);
    for (int64_t i = 0; i < chains->rows; i++) largest = fmax(largest, bounds[i]);
    return largest;
}

static double independent_likelihood(const lw_unit_layer *units, lw_matrix rows,
                                     const double *means) {
    double sum = 0;
    for (int64_t i = 0; i < rows.rows; i++) {
        const float *counts = lw_floats(rows, i);
        sum += units->kind->log_base(units, counts);
        for (int64_t j = 0; j < units->size; j++)
            sum += (counts[j] > 0 ? counts[j] * log(means[j]) : 0) - means[j];
    }
    return sum / (double)rows.rows;
}

lw_status lw_boltzmann_finish(lw_model *model, lw_training *training, lw_error *err) {
    const lw_boltzmann *self = model->own;
    const lw_machine *machine = self->machines;
    /* The others do not learn a likelihood of the inputs, or have none. */
    if (self->units != LW_POISSON_INPUT || self->learning.objective != LW_GENERATIVE ||
        self->learning.method == LW_HERDING || !lw_machine_has_energy(machine) ||
        model->loop.steps == 0)
        return LW_OK;

    LW_LOCAL_POOL(pool);
    const lw_loader *loader = training->loader;
    int64_t count = LW_MIN(ROWS, loader->rows), spread[ROWS];
    lw_matrix rows = lw_matrix_new(&pool, LW_FLOAT32, count, model->features);
    lw_statistics data = lw_loader_statistics(loader, true, loader->rows, NULL, &pool);
    lw_chains chains;
    lw_chains_init(&chains, machine, count, &pool);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) spread[i] = i * loader->rows / count;
    lw_loader_inputs(loader, spread, 0, 0, rows);

    double weights[ROWS], likelihood = 0, log_z;
    lw_chains_clamp(&chains, 0, rows);
    lw_chains_infer(&chains, SWEEPS, LW_AVERAGE);
    lw_chains_bound(&chains, weights);
    for (int64_t i = 0; i < count; i++) likelihood += weights[i] / (double)count;
    if (lw_enumeration_cost(machine, false) <= QUICK)
        LW_TRY(lw_enumerate_partition(machine, NULL, &log_z, err));
    else
        log_z = bound_partition(&chains);
    likelihood -= log_z;

    double independent = independent_likelihood(machine->layers, rows, data.means);
    if (likelihood >= (1 + SHARE_LOST) * independent - NATS_LOST) return LW_OK;
    return lw_fail(err, LW_ERR_NUMERIC,
                   "training diverged: the rows' log-likelihood fell to %.4g, below the %.4g of "
                   "independent counts; try a lower --rate, such as %.2g, or gaussian-rbm on the "
                   "counts' logarithms",
                   likelihood, independent, model->loop.rate / 10);
}
