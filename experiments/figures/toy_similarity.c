/* Kernel similarity shows the toy stack's oscillation. */
#include <math.h>

#include "experiments/boltzmann/toy.h"
#include "experiments/boltzmann/zoo.h"

enum { SAMPLES = 250, LAYERS = 5, RANKS = 20 };

static lw_status map_inputs(lw_lab *lab, lw_layers *layers, lw_error *err) {
    lw_matrix values = lw_matrix_new(&lab->pool, LW_FLOAT64, SAMPLES, LAYERS);
    if (!values.data) return lw_fail_memory(err);
    lw_random random = lw_random_stream(lab->seed, "inputs", 0);
    for (int i = 0; i < SAMPLES; i++) {
        double *row = lw_matrix_row(values, i);
        row[0] = 2 + lw_random_normal(&random);
        for (int l = 1; l < LAYERS; l++)
            row[l] = LW_TOY_TRIALS / (1 + exp(-lw_toy_stack_field(row[l - 1])));
    }
    for (int l = 0; l < LAYERS; l++) {
        lw_array *array;
        LW_TRY(lw_lab_wrap(lab, lw_matrix_columns(values, l, 1), &array, err));
        LW_TRY(lw_layers_add(layers, lw_zoo_layer_names[l], array, err));
    }
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_layers *layers = lw_layers_create();
    lw_by_layer lines[RANKS];
    double means[LAYERS] = {0};
    LW_TRY(lw_lab_keep_layers(lab, layers, err));
    LW_TRY(map_inputs(lab, layers, err));
    int ranks = lab->quick ? 4 : RANKS;
    for (int d = 0; d < ranks; d++) {
        lw_options *options;
        lw_result *result;
        LW_TRY(lw_lab_options(lab, &options, err, "rank=%d", d + 1));
        LW_TRY(lw_compare(layers, NULL, options, &result, err));
        LW_TRY(lw_lab_keep_result(lab, result, err));
        const json_t *first = json_array_get(json_object_get(result->json, "similarity"), 0);
        lines[d].count = LAYERS;
        for (int l = 0; l < LAYERS; l++) {
            lines[d].values[l] = lw_json_number(json_array_get(first, l));
            means[l] += lines[d].values[l] / lines[d].values[0] / ranks;
        }
    }
    lw_figure figure = lw_zoo_layer_figure("Similarity to the input", "s(d)");
    figure.ordered = true;
    for (int d = 0; d < ranks; d++)
        lw_zoo_add_layers(lab, &figure, lw_pool_format(&lab->pool, "d = %d", d + 1), lines[d]);
    lw_lab_figure(lab, &figure);
    lw_lab_claim(lab, fmin(means[2], means[4]) > fmax(means[1], means[3]),
                 "the even layers are more like the input than the odd",
                 "layers 1 to 4 share %.2f, %.2f, %.2f and %.2f of its components", means[1],
                 means[2], means[3], means[4]);
    return LW_OK;
}

const lw_experiment lw_experiment_toy_similarity = {
    "4.14", "Kernel similarity shows the toy stack's oscillation", NULL, run};
