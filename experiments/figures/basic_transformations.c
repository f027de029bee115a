/* Figure 2.4: what a rescaling and a nonlinearity do to noise and dimension. The thesis draws
 * these as cartoons; the examples here are built to its description. */
#include <math.h>

#include "experiments/toys.h"

enum { POINTS = 500 };

enum { RESCALING, NONLINEARITY, UNCOVERING, DROPPING };

static const lw_claim claims[] = {
    [RESCALING] = {"A rescaling moves the labels into the first component", "fall in e(1)",
                   LW_CLEAR_CHANGE},
    [NONLINEARITY] = {"Sigmoids remove what a linear kernel takes for noise",
                      "fall in the error with all components", LW_CLEAR_CHANGE},
    [UNCOVERING] = {"Uncovering detail trades noise for dimensions",
                    "the lesser of the fall in noise and the rise in components", LW_CLEAR_CHANGE},
    [DROPPING] = {"Dropping a feature trades dimensions for noise",
                  "the lesser of the rise in noise and the fall in components", LW_CLEAR_CHANGE},
    {0},
};

static const char *const stages[] = {"before", "after"};

/* e(d) of three points under a linear kernel. */
static lw_status linear_error(lw_replicate *rep, const double points[3][2], const double labels[3],
                              int d, double *error, lw_error *err) {
    double gram[3][3], *values;
    lw_matrix vectors;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            gram[i][j] = points[i][0] * points[j][0] + points[i][1] * points[j][1];
    LW_TRY(lw_toy_eigen(rep, lw_matrix_over(gram, LW_FLOAT64, 3, 3), &values, &vectors, err));
    *error = 1;
    for (int k = 0; k < d && values[k] > 1e-9; k++) {
        const double *u = lw_matrix_row(vectors, k);
        *error -= pow(u[0] * labels[0] + u[1] * labels[1] + u[2] * labels[2], 2) / 3;
    }
    *error = fmax(0, *error);
    return LW_OK;
}

static lw_status three_points(lw_replicate *rep, lw_error *err) {
    const double labels[3] = {1, -1, 1}, spread[3][2] = {{-3, 1}, {0, -1}, {3, 1}};
    const double rescaled[3][2] = {{-0.3, 1}, {0, -1}, {0.3, 1}};
    const double line[3][2] = {{-1, 1}, {0, 1}, {1, 1}};
    double bent[3][2], errors[4];
    for (int i = 0; i < 3; i++) {
        bent[i][0] =
            rep->control ? line[i][0] : tanh(4 * line[i][0] - 2) + tanh(-4 * line[i][0] - 2);
        bent[i][1] = 1;
    }
    LW_TRY(linear_error(rep, spread, labels, 1, &errors[0], err));
    LW_TRY(linear_error(rep, rep->control ? spread : rescaled, labels, 1, &errors[1], err));
    LW_TRY(linear_error(rep, line, labels, 2, &errors[2], err));
    LW_TRY(linear_error(rep, (const double(*)[2])bent, labels, 2, &errors[3], err));
    lw_rep_numbers(rep, errors, 4, "errors of the three points");
    lw_rep_claim(rep, RESCALING, lw_fall(errors[0], errors[1]));
    lw_rep_claim(rep, NONLINEARITY, lw_fall(errors[2], errors[3]));
    return LW_OK;
}

/* The targets follow one coordinate smoothly and another in detail. `weights` scale the second. */
static lw_status trade(lw_replicate *rep, int claim, const double weights[2], lw_error *err) {
    lw_matrix y = lw_matrix_new(&rep->pool, LW_FLOAT64, POINTS, 1), layers[2];
    for (int k = 0; k < 2; k++) layers[k] = lw_matrix_new(&rep->pool, LW_FLOAT64, POINTS, 2);
    if (rep->pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(rep->seed, "trade", 0);
    for (int i = 0; i < POINTS; i++) {
        double plain = 2 * lw_random_uniform(&random) - 1,
               fine = 2 * lw_random_uniform(&random) - 1;
        lw_matrix_set(y, i, 0, plain + sin(8 * fine) + 0.1 * lw_random_normal(&random));
        for (int k = 0; k < 2; k++) {
            lw_matrix_set(layers[k], i, 0, plain);
            lw_matrix_set(layers[k], i, 1, tanh(weights[rep->control ? 0 : k] * fine));
        }
    }
    lw_layer_profile found;
    LW_TRY(lw_toy_analyze(rep, 2, stages, layers, y, "rank=100", &found, err));
    lw_rep_curves(rep, &found, 100, claims[claim].statement);
    lw_rep_numbers(rep, found.noise, 2, "noise, %s", claim == UNCOVERING ? "sharpened" : "cut");
    int fine = claim == UNCOVERING, coarse = !fine;
    lw_rep_claim(rep, claim,
                 fmin(lw_fall(found.noise[coarse], found.noise[fine]),
                      lw_fall(found.components[fine], found.components[coarse])));
    return LW_OK;
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    LW_TRY(three_points(rep, err));
    LW_TRY(trade(rep, UNCOVERING, (double[]){1e-3, 1}, err));
    return trade(rep, DROPPING, (double[]){1, 0}, err);
}

const lw_experiment lw_experiment_basic_transformations = {
    "2.4",
    "How rescalings and sigmoids change noise and dimension",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "Each transformation is the identity.",
    5,
    "Three points; and 500 for the trades.",
    .settings = "The figure is a cartoon. These examples were built to its description, so they "
                "show that the effects exist, not that they are typical."};
