/* Hamiltonian Monte Carlo on the free energy, as Ranzato and Hinton (2010) sample the mcRBM:
 * leapfrog steps, then a Metropolis test. The base's precisions serve as masses. */
#include <math.h>

#include "model/energy/chains.h"

static const double WANTED_ACCEPTANCE = 0.9;

/* to += step * deviation * by, for each row. */
static void push(const lw_energy *energy, lw_matrix to, float step, lw_matrix by) {
    const float *deviation = energy->base_deviation;
    for (int64_t row = 0; row < to.rows; row++) {
        float *out = lw_matrix_row(to, row);
        const float *in = lw_matrix_row(by, row);
        for (int64_t i = 0; i < to.columns; i++) out[i] += step * deviation[i] * in[i];
    }
}

static double total_energy(const lw_energy_chains *share, int64_t row, lw_energy_terms terms,
                           double beta) {
    const float *momentum = lw_matrix_row(share->momentum, row);
    double squares = 0;
    for (int64_t i = 0; i < share->momentum.columns; i++)
        squares += (double)momentum[i] * momentum[i];
    return squares / 2 + terms.quadratic + beta * terms.units;
}

/* The hidden units of the proposal have been inferred, and are again afterwards. */
static void leapfrog(const lw_energy_chains *share, int64_t leaps, float step, float beta) {
    const lw_energy *energy = share->energy;
    for (int64_t leap = 0;; leap++) {
        bool end = leap == 0 || leap == leaps;
        lw_energy_slope(energy, &share->work, beta, share->gradient);
        push(energy, share->momentum, end ? -step / 2 : -step, share->gradient);
        if (leap == leaps) return;
        push(energy, share->proposal, step, share->momentum);
        lw_energy_infer(energy, share->proposal, &share->work,
                        leap == leaps - 1 ? share->proposed : NULL);
    }
}

static void move(const lw_energy_chains *share, lw_matrix states, int64_t first,
                 const void *argument) {
    const lw_trajectory *path = argument;
    const lw_energy *energy = share->energy;
    lw_matrix_copy(share->proposal, states);
    lw_energy_infer(energy, share->proposal, &share->work, share->terms);
    double *starts = share->chances;
    for (int64_t row = 0; row < states.rows; row++) {
        lw_random random = lw_energy_chains_random(share, path->number, 2 * (first + row) + 1);
        energy->draws->normal(&random, states.columns, lw_matrix_row(share->momentum, row));
        starts[row] = total_energy(share, row, share->terms[row], path->beta);
    }

    /* With a fixed length, a trajectory could keep ending where it began. */
    lw_random jitter = lw_energy_chains_random(share, path->number, 0);
    double step = path->step * (0.8 + 0.4 * lw_random_uniform(&jitter));
    leapfrog(share, path->leaps, (float)step, (float)path->beta);

    for (int64_t row = 0; row < states.rows; row++) {
        double fall = starts[row] - total_energy(share, row, share->proposed[row], path->beta);
        lw_random random = lw_energy_chains_random(share, path->number, 2 * (first + row) + 2);
        share->chances[row] = isfinite(fall) ? exp(fmin(fall, 0)) : 0;
        if (lw_random_uniform(&random) >= share->chances[row]) continue;
        lw_matrix_copy(lw_matrix_rows(states, row, 1), lw_matrix_rows(share->proposal, row, 1));
        share->terms[row] = share->proposed[row];
    }
}

double lw_energy_chains_hamiltonian(const lw_energy_chains *chains, lw_matrix states,
                                    const lw_trajectory *trajectory) {
    lw_energy_chains_share(chains, states, move, trajectory);
    double sum = 0;
    for (int64_t row = 0; row < states.rows; row++) sum += chains->chances[row];
    return sum / (double)states.rows;
}

double lw_tuned_step(double step, double accepted) {
    return fmin(fmax(step * exp(0.3 * (accepted - WANTED_ACCEPTANCE)), 1e-5), 2);
}
