#include "model/energy/partition.h"

#include <math.h>

#include "base/error.h"
#include "data/moments.h"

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
static lw_status integrate(const lw_energy *energy, lw_job *job, lw_pool *pool, double *log_z,
                           lw_error *err) {
    lw_energy_chains chains;
    LW_TRY(
        lw_energy_chains_create(energy, GRID, 0, "", "use fewer hidden units", pool, &chains, err));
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

lw_status lw_energy_exact_log_z(const lw_energy *energy, lw_job *job, double *log_z,
                                lw_error *err) {
    lw_pool pool = {0};
    lw_status status = LW_OK;
    *log_z = NAN;
    if (energy->features <= 2) status = integrate(energy, job, &pool, log_z, err);
    lw_pool_free(&pool);
    return status;
}

/* Slow at both ends: gates narrow the base most at first, and modes form last. */
static double beta_at(const lw_energy_annealing *plan, int64_t index) {
    return pow(sin(M_PI / 2 * (double)index / (double)plan->temperatures), 2);
}

/* Fills a new list of the chains' log weights. */
static lw_status walk(const lw_energy_chains *chains, lw_matrix states, lw_energy_annealing *plan,
                      bool back, lw_job *job, lw_pool *pool, double **weights, lw_error *err) {
    int64_t count = plan->temperatures;
    *weights = LW_NEW(pool, double, states.rows);
    if (!*weights) return lw_fail_memory(err);
    lw_job_stage(job, back ? "annealing back" : "annealing", count);
    lw_energy_chains_evaluate(chains, states, false);
    for (int64_t i = 1; i <= count; i++) {
        double from = beta_at(plan, back ? count - i + 1 : i - 1);
        double to = beta_at(plan, back ? count - i : i);
        for (int64_t row = 0; row < states.rows; row++)
            (*weights)[row] -= (to - from) * chains->terms[row].units;
        lw_trajectory trajectory = {ANNEALING_LEAPS, plan->step, to, back ? count + i : i};
        plan->step =
            lw_tuned_step(plan->step, lw_energy_chains_hamiltonian(chains, states, &trajectory));
        if (!lw_job_advance(job, 1)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

lw_status lw_energy_anneal(const lw_energy_chains *chains, lw_matrix states,
                           lw_energy_annealing *plan, lw_job *job, double *log_z, double *error,
                           lw_error *err) {
    lw_pool pool = {0};
    double *weights;
    lw_energy_chains_draw_base(chains, states, 0);
    lw_status status = walk(chains, states, plan, false, job, &pool, &weights, err);
    if (status == LW_OK) {
        double top = -INFINITY;
        lw_moments moments = {0};
        for (int64_t row = 0; row < states.rows; row++) top = fmax(top, weights[row]);
        for (int64_t row = 0; row < states.rows; row++)
            lw_moments_add(&moments, exp(weights[row] - top));
        *log_z = base_log_z(chains->energy) + top + log(moments.mean);
        *error = lw_moments_deviation(&moments) / moments.mean / sqrt((double)states.rows);
    }
    lw_pool_free(&pool);
    return status;
}

lw_status lw_energy_anneal_back(const lw_energy_chains *chains, lw_matrix states,
                                lw_energy_annealing *plan, lw_job *job, double *log_z,
                                lw_error *err) {
    lw_pool pool = {0};
    double *weights;
    lw_status status = walk(chains, states, plan, true, job, &pool, &weights, err);
    *log_z = base_log_z(chains->energy);
    for (int64_t row = 0; status == LW_OK && row < states.rows; row++)
        *log_z -= weights[row] / (double)states.rows;
    lw_pool_free(&pool);
    return status;
}
