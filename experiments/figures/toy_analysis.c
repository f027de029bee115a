/* Kernel analysis of the toy DBM. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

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
static lw_status represent(lw_replicate *rep, const lw_toy *toy, lw_matrix held, lw_layers *layers,
                           lw_error *err) {
    lw_chains chains;
    lw_chains_init(&chains, toy->machine, SAMPLES, &rep->pool);
    if (rep->pool.failed) return lw_fail_memory(err);
    chains.layers[0].held = held;
    lw_chains_infer(&chains, 200, LW_AVERAGE);
    for (int l = 0; l < LAYERS; l++) {
        lw_array *array;
        lw_matrix units = lw_matrix_columns(chains.layers[0].state, l ? l + 1 : 0, l ? 1 : 2);
        LW_TRY(lw_rep_wrap(rep, units, &array, err));
        LW_TRY(lw_layers_add(layers, lw_layer_names[l], array, err));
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

static lw_status show_fits(lw_replicate *rep, const lw_layers *layers, lw_matrix labels,
                           lw_error *err) {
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
                      (lw_series){lw_layer_names[l], LW_LINE, SAMPLES, quantiles, fits[l]});
    lw_rep_figure(rep, &figure);
    return LW_OK;
}

static const lw_claim claims[] = {
    {"Each layer makes the task simpler", "least fall in e(5)", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_toy toy;
    lw_toy_parameters parameters = lw_toy_manifolds(rep, true);
    LW_TRY(lw_toy_make(rep, &parameters, &toy, err));
    lw_matrix plane = lw_toy_plane(rep, &toy, 1, 2);
    lw_matrix held = lw_matrix_new(&rep->pool, LW_FLOAT32, SAMPLES, LW_TOY_UNITS);
    lw_matrix labels = lw_matrix_new(&rep->pool, LW_FLOAT32, SAMPLES, 1);
    if (rep->pool.failed) return lw_fail_memory(err);
    draw_inputs(plane, held, labels);
    for (int k = 0; k < 2 * SAMPLES; k++) lw_matrix_set(held, k / 2, 2 + k % 2, NAN);

    lw_layers *layers = lw_layers_create();
    lw_array *classes;
    lw_layer_profile profile;
    LW_TRY(lw_rep_own_layers(rep, layers, err));
    LW_TRY(represent(rep, &toy, held, layers, err));
    if (rep->shown) LW_TRY(show_fits(rep, layers, labels, err));
    LW_TRY(lw_rep_wrap(rep, labels, &classes, err));
    LW_TRY(lw_rep_analyze(rep, layers, classes, &profile, err, "task=classify rank=20"));
    lw_rep_curves(rep, &profile, 10, "Kernel analysis");
    lw_by_layer errors = lw_profile_errors(&profile, COMPONENTS);
    lw_rep_numbers(rep, errors.values, LAYERS, "errors");
    lw_rep_claim(rep, 0, lw_least_fall(errors.values, LAYERS));
    return LW_OK;
}

const lw_experiment lw_experiment_toy_analysis = {
    "4.8",
    "Kernel analysis of the toy DBM",
    NULL,
    run,
    claims,
    LW_SHUFFLED_LABELS,
    .seeds = 5,
    .size = "The thesis's 1000 samples, as evenly spaced quantiles.",
    .settings = "As in 4.6."};
