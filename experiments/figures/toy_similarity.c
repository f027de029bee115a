/* Kernel similarity shows the toy stack's oscillation. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

enum { SAMPLES = 250, LAYERS = 5, RANKS = 20 };

static lw_status map_inputs(lw_replicate *rep, lw_layers *layers, lw_error *err) {
    lw_matrix values = lw_matrix_new(&rep->pool, LW_FLOAT64, SAMPLES, LAYERS);
    if (!values.data) return lw_fail_memory(err);
    lw_random random = lw_random_stream(rep->seed, "inputs", 0);
    for (int i = 0; i < SAMPLES; i++) {
        double *row = lw_matrix_row(values, i);
        row[0] = 2 + lw_random_normal(&random);
        for (int l = 1; l < LAYERS; l++)
            row[l] = LW_TOY_TRIALS / (1 + exp(-lw_toy_stack_field(rep, row[l - 1])));
    }
    for (int l = 0; l < LAYERS; l++) {
        lw_array *array;
        LW_TRY(lw_rep_wrap(rep, lw_matrix_columns(values, l, 1), &array, err));
        LW_TRY(lw_layers_add(layers, lw_layer_names[l], array, err));
    }
    return LW_OK;
}

static const lw_claim claims[] = {
    {"The even layers are more like the input than the odd",
     "fall in s(d) from the even layers to the odd, averaged over d up to 20", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_layers *layers = lw_layers_create();
    lw_by_layer lines[RANKS];
    double fall = 0;
    LW_TRY(lw_rep_own_layers(rep, layers, err));
    LW_TRY(map_inputs(rep, layers, err));
    int ranks = rep->quick ? 4 : RANKS;
    for (int d = 0; d < ranks; d++) {
        LW_TRY(lw_rep_similarity(rep, layers, d + 1, &lines[d], err));
        const double *s = lines[d].values;
        fall += lw_fall(s[2] + s[4], s[1] + s[3]) / ranks;
    }
    lw_figure figure = lw_layer_figure("Similarity to the input", "s(d)");
    figure.ordered = true;
    for (int d = 0; d < ranks; d++)
        lw_rep_add_layers(rep, &figure, lw_pool_format(&rep->pool, "d = %d", d + 1), lines[d]);
    lw_rep_figure(rep, &figure);
    lw_rep_claim(rep, 0, fall);
    return LW_OK;
}

const lw_experiment lw_experiment_toy_similarity = {
    "4.14",
    "Kernel similarity shows the toy stack's oscillation",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    LW_TOY_STACK_CONTROL,
    10,
    "The thesis's 250 samples."};
