#include "experiments/boltzmann/toy.h"

#include <math.h>

#include "model/boltzmann/machine/partition.h"

enum { BLOCK = 256 };

static double mean_count(double bias) {
    return LW_TOY_TRIALS / (1 + exp(-bias));
}

static void set_parameters(const lw_toy_parameters *parameters, const lw_machine *machine) {
    const lw_unit_layer *units = machine->layers;
    for (int i = 0; i < parameters->units; i++) {
        units->bias[i] = (float)parameters->biases[i];
        units->mean[i] = (float)(parameters->offsets ? parameters->offsets[i]
                                                     : mean_count(parameters->biases[i]));
        for (int j = 0; j < i; j++) lw_matrix_set(units->lateral, i, j, parameters->weights[j][i]);
    }
    lw_matrix_mirror(units->lateral);
    lw_machine_add_resting_input(machine, 0, -1, units->bias);
}

lw_status lw_toy_make(lw_replicate *rep, const lw_toy_parameters *parameters, lw_toy *toy,
                      lw_error *err) {
    toy->states = llround(pow(LW_TOY_VALUES, parameters->units));
    toy->machine = LW_NEW(&rep->pool, lw_machine, 1);
    toy->probabilities = LW_NEW(&rep->pool, double, toy->states);
    if (rep->pool.failed) return lw_fail_memory(err);
    lw_chains chains;
    lw_machine_add(toy->machine, (lw_storage){&rep->pool}, &lw_binomial_units, parameters->units,
                   LW_TOY_TRIALS);
    lw_machine_add_lateral(toy->machine, (lw_storage){&rep->pool}, 0);
    lw_chains_init(&chains, toy->machine, BLOCK, &rep->pool);
    if (rep->pool.failed) return lw_fail_memory(err);
    set_parameters(parameters, toy->machine);

    const bool summed[] = {false};
    double top = -INFINITY, total = 0;
    for (int64_t first = 0; first < toy->states; first += BLOCK) {
        chains.rows = LW_MIN(BLOCK, toy->states - first);
        for (int64_t i = 0; i < chains.rows; i++) lw_enumerate_state(&chains, summed, i, first + i);
        lw_chains_log_weights(&chains, summed, NULL, toy->probabilities + first);
    }
    for (int64_t s = 0; s < toy->states; s++) top = fmax(top, toy->probabilities[s]);
    for (int64_t s = 0; s < toy->states; s++)
        total += toy->probabilities[s] = exp(toy->probabilities[s] - top);
    for (int64_t s = 0; s < toy->states; s++) toy->probabilities[s] /= total;
    return LW_OK;
}

lw_toy_parameters lw_toy_manifolds(const lw_replicate *rep, bool deep) {
    static const double middle[] = {12.5, 12.5, 12.5, 12.5};
    double w = deep ? 0.16 : 0.2, bias = lw_rep_draw(rep, "bias", 2, 3);
    return (lw_toy_parameters){
        deep ? 4 : 3, {bias, -bias}, {{[2] = w}, {[2] = w}, {[3] = w}}, middle};
}

double lw_toy_balanced_weight(int units, double bias) {
    return -bias / (units - 1) / (LW_TOY_TRIALS / 2.0 - mean_count(bias));
}

static int64_t sum_of(int64_t state, unsigned units) {
    int64_t sum = 0;
    for (; units; units >>= 1, state /= LW_TOY_VALUES) sum += (units & 1) * (state % LW_TOY_VALUES);
    return sum;
}

lw_matrix lw_toy_plane(lw_replicate *rep, const lw_toy *toy, unsigned x, unsigned y) {
    int64_t last = toy->states - 1;
    lw_matrix plane =
        lw_matrix_new(&rep->pool, LW_FLOAT64, sum_of(last, y) + 1, sum_of(last, x) + 1);
    if (!plane.data) return (lw_matrix){.type = LW_FLOAT64};
    for (int64_t s = 0; s < toy->states; s++)
        ((double *)lw_matrix_row(plane, sum_of(s, y)))[sum_of(s, x)] += toy->probabilities[s];
    return plane;
}

/* As a grey picture with the origin at the bottom left; the square root brings out the tails. */
void lw_toy_show(lw_replicate *rep, lw_matrix plane, const char *title, const char *x,
                 const char *y) {
    lw_figure figure = {.title = title, .width = 260, .height = 300};
    figure.caption = lw_pool_format(
        &figure.pool, "%s from left to right, %s from bottom to top; dark is likely.", x, y);
    lw_matrix picture = lw_matrix_new(&figure.pool, LW_FLOAT64, 1, plane.rows * plane.columns);
    double darkest = 0;
    for (int64_t k = 0; picture.data && k < picture.columns; k++) {
        double value =
            -sqrt(lw_matrix_get(plane, plane.rows - 1 - k / plane.columns, k % plane.columns));
        lw_matrix_set(picture, 0, k, value);
        darkest = fmin(darkest, value);
    }
    if (picture.data) lw_figure_images(&figure, picture, plane.rows, plane.columns, 1, darkest, 0);
    lw_rep_figure(rep, &figure);
}

static bool is_peak(lw_matrix plane, int64_t y, int64_t x) {
    for (int64_t i = LW_MAX(0, y - 2); i <= LW_MIN(plane.rows - 1, y + 2); i++)
        for (int64_t j = LW_MAX(0, x - 2); j <= LW_MIN(plane.columns - 1, x + 2); j++) {
            double other = lw_matrix_get(plane, i, j), own = lw_matrix_get(plane, y, x);
            bool earlier = i < y || (i == y && j < x); /* a tie counts once */
            if (other > own || (other == own && earlier)) return false;
        }
    return true;
}

int lw_toy_modes(lw_matrix plane) {
    double top = 0;
    int modes = 0;
    for (int64_t k = 0; k < plane.rows * plane.columns; k++)
        top = fmax(top, lw_matrix_get(plane, k / plane.columns, k % plane.columns));
    for (int64_t y = 0; y < plane.rows; y++)
        for (int64_t x = 0; x < plane.columns; x++)
            modes += lw_matrix_get(plane, y, x) > top / 50 && is_peak(plane, y, x);
    return modes;
}

double lw_toy_stack_field(const lw_replicate *rep, double below) {
    return -2.5 + (rep->control ? 0.1 : -0.4) * (below - mean_count(-2.5));
}
