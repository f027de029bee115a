/* Figure 2.4: what a rescaling and a nonlinearity do to noise and dimension. The thesis draws
 * these as cartoons; the examples here are built to its description. */
#include <math.h>

#include "experiments/toys.h"

enum { POINTS = 500 };

static const char *const stages[] = {"before", "after"};

/* e(d) of three points under a linear kernel. */
static lw_status linear_error(lw_lab *lab, const double points[3][2], const double labels[3], int d,
                              double *error, lw_error *err) {
    double gram[3][3], *values;
    lw_matrix vectors;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            gram[i][j] = points[i][0] * points[j][0] + points[i][1] * points[j][1];
    LW_TRY(lw_toy_eigen(lab, lw_matrix_over(gram, LW_FLOAT64, 3, 3), &values, &vectors, err));
    *error = 1;
    for (int k = 0; k < d && values[k] > 1e-9; k++) {
        const double *u = lw_matrix_row(vectors, k);
        *error -= pow(u[0] * labels[0] + u[1] * labels[1] + u[2] * labels[2], 2) / 3;
    }
    *error = fmax(0, *error);
    return LW_OK;
}

static lw_status three_points(lw_lab *lab, lw_error *err) {
    const double labels[3] = {1, -1, 1}, spread[3][2] = {{-3, 1}, {0, -1}, {3, 1}};
    const double rescaled[3][2] = {{-0.3, 1}, {0, -1}, {0.3, 1}};
    const double line[3][2] = {{-1, 1}, {0, 1}, {1, 1}};
    double bent[3][2], errors[4];
    for (int i = 0; i < 3; i++) {
        bent[i][0] = tanh(4 * line[i][0] - 2) + tanh(-4 * line[i][0] - 2);
        bent[i][1] = 1;
    }
    LW_TRY(linear_error(lab, spread, labels, 1, &errors[0], err));
    LW_TRY(linear_error(lab, rescaled, labels, 1, &errors[1], err));
    LW_TRY(linear_error(lab, line, labels, 2, &errors[2], err));
    LW_TRY(linear_error(lab, (const double(*)[2])bent, labels, 2, &errors[3], err));
    lw_lab_json(lab, lw_json_reals(errors, 4), "errors of the three points");
    lw_lab_claim(lab, errors[1] < 0.01 && errors[0] > 0.5,
                 "A rescaling moves the labels into the first component", "e(1) %.2f → %.2f",
                 errors[0], errors[1]);
    lw_lab_claim(lab, errors[3] < 0.01 && errors[2] > 0.5,
                 "Sigmoids remove what a linear kernel takes for noise",
                 "the error with all components %.2f → %.2f", errors[2], errors[3]);
    return LW_OK;
}

/* The targets follow one coordinate smoothly and another in detail. `weights` scale the second. */
static lw_status trade(lw_lab *lab, const char *title, const double weights[2], lw_error *err) {
    lw_matrix y = lw_matrix_new(&lab->pool, LW_FLOAT64, POINTS, 1), layers[2];
    for (int k = 0; k < 2; k++) layers[k] = lw_matrix_new(&lab->pool, LW_FLOAT64, POINTS, 2);
    if (lab->pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(lab->seed, "trade", 0);
    for (int i = 0; i < POINTS; i++) {
        double plain = 2 * lw_random_uniform(&random) - 1,
               fine = 2 * lw_random_uniform(&random) - 1;
        lw_matrix_set(y, i, 0, plain + sin(8 * fine) + 0.1 * lw_random_normal(&random));
        for (int k = 0; k < 2; k++) {
            lw_matrix_set(layers[k], i, 0, plain);
            lw_matrix_set(layers[k], i, 1, tanh(weights[k] * fine));
        }
    }
    lw_result *analysis;
    LW_TRY(lw_toy_analyze(lab, 2, stages, layers, y, "rank=100", &analysis, err));
    lw_lab_curves(lab, analysis, 100, title);
    double noise[2], components[2];
    for (int k = 0; k < 2; k++) {
        noise[k] = lw_result_number(analysis, "layers/%d/noise", k);
        components[k] = lw_result_number(analysis, "layers/%d/components", k);
    }
    bool sharper = weights[1] > weights[0];
    lw_lab_json(lab, lw_json_reals(noise, 2), "noise, %s", sharper ? "sharpened" : "cut");
    lw_lab_claim(lab,
                 (noise[1] < noise[0]) == sharper && (components[1] > components[0]) == sharper,
                 title, "noise %.2f → %.2f, components %.0f → %.0f", noise[0], noise[1],
                 components[0], components[1]);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    LW_TRY(three_points(lab, err));
    LW_TRY(trade(lab, "Uncovering detail trades noise for dimensions", (double[]){1e-3, 1}, err));
    return trade(lab, "Dropping a feature trades dimensions for noise", (double[]){1, 0}, err);
}

const lw_experiment lw_experiment_basic_transformations = {
    "2.4", "How rescalings and sigmoids change noise and dimension", NULL, run};
