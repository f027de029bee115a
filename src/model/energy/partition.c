#include "model/energy/partition.h"

#include <math.h>

enum { GRID = 1201, ANNEALING_LEAPS = 5 };

/* A sum of exponentials, as exp(top) * sum. Start from {-INFINITY, 0}. */
typedef struct {
    double top, sum;
} log_sum;

static void add_exponential(log_sum *total, double exponent) {
    if (exponent > total->top) {
        total->sum = total->sum * exp(total->top - exponent) + 1;
        total->top = exponent;
    } else {
        total->sum += exp(exponent - total->top);
    }
}

static double log_of(log_sum total) {
    return total.top + log(total.sum);
}

static double base_log_z(const lw_energy *energy) {
    const float *centre = energy->parts[LW_CENTRE].data;
    int64_t size = energy->windows.size;
    double sum = 0;
    for (int64_t i = 0; i < energy->features; i++)
        sum += log(sqrt(2 * M_PI) * energy->base_deviation[i]);
    /* Windows that overlap disagree about the centre, so the least energy is not 0. */
    for (int64_t i = 0; i < energy->windows.count * size; i++) {
        double offset = energy->base_mean[energy->windows.features[i]] - centre[i % size];
        sum -= pow(offset * energy->inverse[i % size], 2) / 2;
    }
    return sum;
}

/* The grid is even in asinh of the distance from the centre: fine there, yet 500 deviations wide.
 * Returns the logarithm of the point's weight. */
static double grid_point(const lw_energy *energy, int feature, int index, float *value) {
    double spacing = 14.0 / (GRID - 1), t = index * spacing - 7;
    *value = (float)(energy->base_mean[feature] + energy->base_deviation[feature] * sinh(t));
    return log(energy->base_deviation[feature] * cosh(t) * spacing);
}

/* The trapezoid rule, trusted if every other point gives the same and the rim weighs nothing. */
lw_status lw_energy_exact_log_z(const lw_energy *energy, lw_job *job, double *log_z,
                                lw_error *err) {
    *log_z = NAN;
    if (energy->features > 2) return LW_OK;
    LW_LOCAL_POOL(pool);
    lw_energy_chains chains;
    LW_TRY(lw_energy_chains_create(energy, GRID, 0, "", "use fewer hidden units", &pool, &chains,
                                   err));
    bool plane = energy->features == 2;
    double weights[GRID];
    for (int i = 0; i < GRID; i++)
        weights[i] = grid_point(energy, 0, i, lw_matrix_row(chains.proposal, i));

    log_sum fine = {-INFINITY, 0}, coarse = fine, rim = fine;
    lw_job_stage(job, "integrating", plane ? GRID : 1);
    for (int line = 0; line < (plane ? GRID : 1); line++) {
        float height = 0;
        double weight = plane ? grid_point(energy, 1, line, &height) : 0;
        for (int i = 0; plane && i < GRID; i++) lw_matrix_set(chains.proposal, i, 1, height);
        lw_energy_chains_evaluate(&chains, chains.proposal, false);
        for (int i = 0; i < GRID; i++) {
            double term = weight + weights[i] - chains.terms[i].quadratic - chains.terms[i].units;
            add_exponential(&fine, term);
            if (i % 2 == 0 && line % 2 == 0) add_exponential(&coarse, term + log(plane ? 4 : 2));
            if (i % (GRID - 1) == 0 || (plane && line % (GRID - 1) == 0))
                add_exponential(&rim, term);
        }
        if (!lw_job_advance(job, 1)) return lw_fail_cancelled(err);
    }
    if (fabs(log_of(fine) - log_of(coarse)) < 1e-3 && log_of(rim) < log_of(fine) - 20)
        *log_z = log_of(fine);
    return LW_OK;
}

/* Slow at both ends: gates narrow the base most at first, and modes form last. */
static double beta_at(double share) {
    return pow(sin(M_PI / 2 * share), 2);
}

static void move(void *chains, double from, double to, double *log_weights) {
    lw_energy_annealing *a = chains;
    for (int64_t row = 0; row < a->states.rows; row++)
        log_weights[row] -= (to - from) * a->chains->terms[row].units;
    lw_trajectory trajectory = {ANNEALING_LEAPS, a->step, to, ++a->moves};
    a->step =
        lw_tuned_step(a->step, lw_energy_chains_hamiltonian(a->chains, a->states, &trajectory));
}

lw_status lw_energy_anneal(lw_energy_annealing *annealing, int64_t steps, bool reverse, lw_job *job,
                           lw_log_z *estimate, lw_error *err) {
    const lw_energy_chains *chains = annealing->chains;
    if (!reverse) lw_energy_chains_draw_base(chains, annealing->states, 0);
    lw_energy_chains_evaluate(chains, annealing->states, false);
    lw_annealing_path path = {annealing, annealing->states.rows, base_log_z(chains->energy),
                              beta_at, move};
    return lw_anneal(&path, steps, reverse, job, estimate, err);
}
