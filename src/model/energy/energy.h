/* The free energy of the models for real-valued data, and its gradients. All in float32.
 *
 * With u = (v - centre) / deviation, and r = filters u,
 *
 *   F(v) = |u|^2 / 2 - sum softplus(mean_weights u + mean_bias) + the sum over the gates of
 *
 *     LW_BINARY_GATES   -softplus(bias - sum r^2 / 2)                                  mcRBM
 *     LW_GAMMA_GATES    exp(bias) log(1 + sum r^2 / 2)                                 mPoT
 *     LW_SPIKE_GATES    -softplus(bias + r^2 / 2 + slab_mean r - precisions u^2 / 2)   ssRBM
 *
 * where the inner sums run over a gate's `pool` filters. The ssRBM has no mean units. A
 * convolutional model adds up F over the windows of a picture. */
#ifndef LW_MODEL_ENERGY_ENERGY_H
#define LW_MODEL_ENERGY_ENERGY_H

#include "data/matrix.h"
#include "model/energy/windows.h"
#include "simd/draws.h"

typedef enum { LW_BINARY_GATES, LW_GAMMA_GATES, LW_SPIKE_GATES } lw_gates;

/* Weights have a row for each unit; the others are one row. Filter p of gate k is row
 * p * gates + k. */
typedef enum {
    LW_CENTRE,
    LW_LOG_DEVIATION,
    LW_MEAN_WEIGHTS,
    LW_MEAN_BIAS,
    LW_GATE_FILTERS,
    LW_GATE_BIAS,
    LW_SLAB_MEAN,
    LW_GATE_PRECISIONS,
    LW_ENERGY_PARTS
} lw_energy_part;

typedef struct {
    lw_gates kind;
    int64_t features, means, gates, pool;
    lw_tiling windows;
    lw_matrix parts[LW_ENERGY_PARTS];

    /* Derived by lw_energy_refresh. The quadratic term alone is a Gaussian, the base. */
    const lw_draw_loops *draws;
    float *inverse, *shapes;           /* 1 / deviation, and exp(bias) */
    float *base_mean, *base_deviation; /* for each feature */
} lw_energy;

/* The shape of a part, with no data. One that the model lacks has no rows or no columns. */
lw_matrix lw_energy_shape(const lw_energy *energy, lw_energy_part part);

/* Makes room for what is derived; the pool tells of failure. Refresh after any change. */
void lw_energy_allocate(lw_energy *energy, lw_pool *pool);
void lw_energy_refresh(lw_energy *energy);

/* What an evaluation leaves behind: a row for each window of each sample. */
typedef struct {
    lw_matrix u, slope;         /* slope is dF/du */
    lw_matrix means, gates;     /* the hidden units' expected values */
    lw_matrix responses, pulls; /* r, and dF/dr */
    lw_matrix squares, tension; /* of spikes: u^2, and gates precisions */

} lw_energy_work;

double lw_energy_work_bytes(const lw_energy *energy, int64_t samples);
lw_energy_work lw_energy_work_new(const lw_energy *energy, lw_pool *pool, int64_t samples);

/* The part that belongs to some of the samples, so that threads can share the work. */
lw_energy_work lw_energy_work_part(const lw_energy *energy, const lw_energy_work *work,
                                   int64_t first, int64_t samples);

/* The two terms of F. Annealing weighs the second by a `beta` from 0 to 1. */
typedef struct {
    double quadratic, units;
} lw_energy_terms;

/* Infers the hidden units for the rows of `v`; `work` has room for exactly those. `terms` may be
 * NULL, which saves the logarithms. */
void lw_energy_infer(const lw_energy *energy, lw_matrix v, const lw_energy_work *work,
                     lw_energy_terms *terms);

/* After lw_energy_infer: the gradient of quadratic + beta units, by v, unless it has no data. */
void lw_energy_slope(const lw_energy *energy, const lw_energy_work *work, float beta,
                     lw_matrix gradient);

/* After lw_energy_slope with beta 1: adds `weight` times the gradient of the summed F, by each
 * part. */
void lw_energy_add_gradients(const lw_energy *energy, const lw_energy_work *work, float weight,
                             const lw_matrix gradients[LW_ENERGY_PARTS]);

/* Keeps exp(-F) integrable: no deviation below `least`, and for spikes no negative precision and
 * no singular value of the filters near 1. */
lw_status lw_energy_constrain(lw_energy *energy, double least, lw_error *err);

#endif
