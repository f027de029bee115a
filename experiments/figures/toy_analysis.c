/* Kernel analysis of the toy DBM. */
#include <math.h>

#include "experiments/boltzmann/toy.h"
#include "experiments/boltzmann/zoo.h"
#include "kernel/kpca.h"

enum { SAMPLES = 1000, COMPONENTS = 5, LAYERS = 3 };

/* Evenly spaced quantiles of p(x1, x2), in the order of x1 + x2. The boundary itself has no class.
 */
static void draw_inputs(lw_matrix plane, lw_matrix inputs, lw_matrix labels) {
    double total = 0, passed = 0;
    for (int x = 0; x < LW_TOY_VALUES; x++) lw_matrix_set(plane, LW_TOY_TRIALS - x, x, 0);
    for (int k = 0; k < LW_TOY_VALUES * LW_TOY_VALUES; k++)
        total += lw_matrix_get(plane, k / LW_TOY_VALUES, k % LW_TOY_VALUES);
    for (int sum = 0, row = 0; sum <= 2 * LW_TOY_TRIALS; sum++)
        for (int x = LW_MAX(0, sum - LW_TOY_TRIALS); x <= LW_MIN(sum, LW_TOY_TRIALS); x++) {
            passed += lw_matrix_get(plane, sum - x, x) / total;
            for (; row < SAMPLES && (row + 0.5) / SAMPLES < passed; row++) {
                lw_matrix_set(inputs, row, 0, x);
                lw_matrix_set(inputs, row, 1, sum - x);
                lw_matrix_set(labels, row, 0, sum < LW_TOY_TRIALS ? -1 : 1);
            }
        }
}

/* Mean field in the general machine, with the two inputs held. */
static lw_status represent(lw_lab *lab, const lw_toy *toy, lw_matrix held, lw_layers *layers,
                           lw_error *err) {
    lw_chains chains;
    lw_chains_init(&chains, toy->machine, SAMPLES, &lab->pool);
    if (lab->pool.failed) return lw_fail_memory(err);
    chains.layers[0].held = held;
    lw_chains_infer(&chains, 200, LW_AVERAGE);
    for (int l = 0; l < LAYERS; l++) {
        lw_array *array;
        lw_matrix units = lw_matrix_columns(chains.layers[0].state, l ? l + 1 : 0, l ? 1 : 2);
        LW_TRY(lw_lab_wrap(lab, units, &array, err));
        LW_TRY(lw_layers_add(layers, lw_zoo_layer_names[l], array, err));
    }
    return LW_OK;
}

static lw_status project(const lw_layer *layer, const int64_t *rows, lw_matrix labels, double *fit,
                         lw_error *err) {
    lw_cells cells;
    lw_kpca kpca = {0};
    LW_TRY(lw_cells_open(&cells, layer->array, err));
    lw_status status =
        lw_kpca_fit(&(lw_sample){&cells, layer->name, rows, SAMPLES},
                    &(lw_kpca_request){COMPONENTS, 0.5, LW_FLOAT64, true}, &kpca, err);
    for (int c = 0; status == LW_OK && c < COMPONENTS; c++) {
        double along = 0;
        for (int i = 0; i < SAMPLES; i++)
            along += lw_matrix_get(kpca.vectors, c, i) * lw_matrix_get(labels, i, 0);
        for (int i = 0; i < SAMPLES; i++) fit[i] += along * lw_matrix_get(kpca.vectors, c, i);
    }
    lw_kpca_free(&kpca);
    lw_cells_close(&cells);
    return status;
}

static lw_status show_fits(lw_lab *lab, const lw_layers *layers, lw_matrix labels, lw_error *err) {
    int64_t rows[SAMPLES];
    double quantiles[SAMPLES], fits[LAYERS][SAMPLES] = {0};
    for (int i = 0; i < SAMPLES; i++) quantiles[i] = (double)(rows[i] = i) / SAMPLES;
    for (int l = 0; l < LAYERS; l++) LW_TRY(project(&layers->items[l], rows, labels, fits[l], err));
    lw_figure figure = {.title = "The label from five components",
                        .x = {"quantile of x1 + x2"},
                        .y = {"label"},
                        .ordered = true};
    for (int l = 0; l < LAYERS; l++)
        lw_figure_add(&figure,
                      (lw_series){lw_zoo_layer_names[l], LW_LINE, SAMPLES, quantiles, fits[l]});
    lw_lab_figure(lab, &figure);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_toy toy;
    lw_toy_plan plan = lw_toy_manifolds(true);
    LW_TRY(lw_toy_make(lab, &plan, &toy, err));
    lw_matrix plane = lw_toy_plane(lab, &toy, 1, 2);
    lw_matrix held = lw_matrix_new(&lab->pool, LW_FLOAT32, SAMPLES, LW_TOY_UNITS);
    lw_matrix labels = lw_matrix_new(&lab->pool, LW_FLOAT32, SAMPLES, 1);
    if (lab->pool.failed) return lw_fail_memory(err);
    draw_inputs(plane, held, labels);
    for (int k = 0; k < 2 * SAMPLES; k++) lw_matrix_set(held, k / 2, 2 + k % 2, NAN);

    lw_layers *layers = lw_layers_create();
    lw_array *classes;
    lw_result *analysis;
    LW_TRY(lw_lab_keep_layers(lab, layers, err));
    LW_TRY(represent(lab, &toy, held, layers, err));
    LW_TRY(show_fits(lab, layers, labels, err));
    LW_TRY(lw_lab_wrap(lab, labels, &classes, err));
    LW_TRY(lw_lab_analyze(lab, layers, classes, &analysis, err, "task=classify rank=20"));
    lw_lab_curves(lab, analysis, 10, "Kernel analysis");
    lw_by_layer errors = lw_zoo_errors(analysis, COMPONENTS);
    lw_lab_json(lab, lw_json_reals(errors.values, LAYERS), "errors");
    lw_lab_claim(lab, errors.values[2] < errors.values[1] && errors.values[1] < errors.values[0],
                 "each layer makes the task simpler", "e(5) is %.2g, %.2g, %.2g", errors.values[0],
                 errors.values[1], errors.values[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_toy_analysis = {"4.8", "Kernel analysis of the toy DBM", NULL,
                                                  run};
