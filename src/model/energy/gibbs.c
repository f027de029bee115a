/* The free energy is what is left of
 *
 *   E = |u|^2 / 2 + sum of (s - slab_mean h)^2 / 2 - s h r + h (precisions u^2 / 2 - bias)
 *
 * once the binary spikes h and the real slabs s are summed out. So s is normal about
 * h (r + slab_mean) with variance 1, and given them all the visible units are independent normals.
 * The slabs need no precision of their own: it would only rescale the filters. */
#include <math.h>
#include <string.h>

#include "linalg/blas.h"
#include "model/energy/chains.h"

/* Replaces a window's probabilities by states, and its pulls by s h. */
static void draw_hidden(const lw_energy *energy, const lw_energy_work *work, int64_t row,
                        lw_random *random) {
    float *spikes = lw_matrix_row(work->gates, row);
    const float *r = lw_matrix_row(work->responses, row), *mean = energy->parts[LW_SLAB_MEAN].data;
    float *slabs = lw_matrix_row(work->pulls, row);
    energy->draws->bernoulli(random, spikes, energy->gates, spikes);
    energy->draws->normal(random, energy->gates, slabs);
    for (int64_t k = 0; k < energy->gates; k++) slabs[k] = spikes[k] * (slabs[k] + r[k] + mean[k]);
}

/* Each window adds a precision, and a precision times a mean, to the pixels under it. */
static void add_window(const lw_energy *energy, const lw_energy_work *work, int64_t row,
                       float *precision, float *drive) {
    int64_t size = energy->windows.size;
    const int64_t *at = energy->windows.features + row % energy->windows.count * size;
    const float *centre = energy->parts[LW_CENTRE].data, *inverse = energy->inverse;
    const float *field = lw_matrix_row(work->slope, row);
    const float *tension = lw_matrix_row(work->tension, row);
    for (int64_t i = 0; i < size; i++) {
        float own = (1 + tension[i]) * inverse[i] * inverse[i];
        precision[at[i]] += own;
        drive[at[i]] += own * centre[i] + field[i] * inverse[i];
    }
}

static void draw_visible(const lw_energy_chains *share, int64_t chain, lw_random *random,
                         float *v) {
    const lw_energy *energy = share->energy;
    int64_t n = energy->features, windows = energy->windows.count;
    float *precision = lw_matrix_row(share->momentum, chain);
    float *drive = lw_matrix_row(share->gradient, chain);
    memset(precision, 0, n * sizeof *precision);
    memset(drive, 0, n * sizeof *drive);
    for (int64_t w = 0; w < windows; w++)
        add_window(energy, &share->work, chain * windows + w, precision, drive);
    energy->draws->normal(random, n, v);
    for (int64_t i = 0; i < n; i++) v[i] = (drive[i] + v[i] * sqrtf(precision[i])) / precision[i];
}

static void sweep(const lw_energy_chains *share, lw_matrix states, int64_t first,
                  const void *argument) {
    const lw_energy *energy = share->energy;
    const lw_energy_work *work = &share->work;
    const lw_matrix *parts = energy->parts;
    uint64_t number = *(const uint64_t *)argument;
    int64_t windows = energy->windows.count;

    lw_energy_infer(energy, states, work, NULL);
    for (int64_t chain = 0; chain < states.rows; chain++) {
        lw_random random = lw_energy_chains_random(share, number, 2 * (first + chain));
        for (int64_t w = 0; w < windows; w++)
            draw_hidden(energy, work, chain * windows + w, &random);
    }
    lw_multiply(1, work->pulls, LW_PLAIN, parts[LW_GATE_FILTERS], LW_PLAIN, 0, work->slope);
    lw_multiply(1, work->gates, LW_PLAIN, parts[LW_GATE_PRECISIONS], LW_PLAIN, 0, work->tension);
    for (int64_t chain = 0; chain < states.rows; chain++) {
        lw_random random = lw_energy_chains_random(share, number, 2 * (first + chain) + 1);
        draw_visible(share, chain, &random, lw_matrix_row(states, chain));
    }
}

void lw_energy_chains_gibbs(const lw_energy_chains *chains, lw_matrix states, uint64_t number) {
    lw_energy_chains_share(chains, states, sweep, &number);
}
