#include "experiments/boltzmann/zoo.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/write/make_folder.h"
#include "io/write/output.h"

enum { EMULATED_INPUTS = 1600, RATE_STEPS = 48000, FILTERS_SHOWN = 36, NEAR = 3 };

const char *const lw_zoo_titles[] = {"DBM", "stack, PCD", "stack, CD-1", "stack, tied"};
const char *const lw_zoo_layer_names[] = {"input", "layer 1", "layer 2", "layer 3", "layer 4"};
const double lw_zoo_rates[] = {0.001, 0.004, 0.013};

const struct lw_zoo_encoder lw_zoo_encoders[] = {
    {"DBM with feedback", "mean-field", LW_ZOO_DBM},
    {"DBM, feed-forward", "feed-forward", LW_ZOO_DBM},
    {"stack, PCD", "feed-forward", LW_ZOO_PCD},
    {"stack, CD-1", "feed-forward", LW_ZOO_CD},
};

static const char *const names[] = {"dbm", "pcd", "cd"};

static lw_status recall(lw_lab *lab, const char *model_path, const char *log_path,
                        lw_trained *trained, lw_error *err) {
    lw_result *holder;
    LW_TRY(lw_model_load(model_path, &trained->model, err));
    LW_TRY(lw_lab_keep_model(lab, trained->model, err));
    LW_TRY(lw_result_create("training", NULL, &holder, err));
    LW_TRY(lw_lab_keep_result(lab, holder, err));
    const json_t *record = lw_result_set(holder, "record", json_load_file(log_path, 0, NULL));
    trained->history = json_object_get(record, "history");
    if (json_array_size(trained->history) > 0) return LW_OK;
    return lw_fail_in(err, LW_ERR_FORMAT, log_path,
                      "this is no log of a training; delete it to train anew");
}

static lw_status store(const lw_model *model, const lw_result *record, const char *model_path,
                       const char *log_path, lw_error *err) {
    LW_TRY(lw_model_save(model, model_path, err));
    return lw_result_save(record, log_path, err);
}

lw_status lw_zoo_train(lw_lab *lab, const char *name, const char *kind,
                       const lw_train_config *config, const char *words, lw_trained *trained,
                       lw_error *err) {
    const char *folder = lw_pool_format(&lab->pool, "%s/models", lab->out);
    const char *stem = lw_pool_format(&lab->pool, "%s/models/%s%s-%lld", lab->out,
                                      lab->quick ? "quick-" : "", name, (long long)lab->seed);
    if (lab->pool.failed) return lw_fail_memory(err);
    const char *model_path = lw_pool_format(&lab->pool, "%s.safetensors", stem);
    const char *log_path = lw_pool_format(&lab->pool, "%s.json", stem);
    if (lab->pool.failed) return lw_fail_memory(err);
    if (access(model_path, F_OK) == 0 && access(log_path, F_OK) == 0) {
        LW_TRY(recall(lab, model_path, log_path, trained, err));
    } else {
        lw_result *record;
        LW_TRY(lw_folder_make(folder, err));
        LW_TRY(lw_lab_train(lab, kind, config, &trained->model, &record, err, "%s", words));
        trained->history = json_object_get(record->json, "history");
        LW_TRY(store(trained->model, record, model_path, log_path, err));
    }
    const char *key = lw_pool_format(&lab->pool, "updates of %s", name);
    if (key && !json_object_get(lab->numbers, key))
        lw_page_item(lab->page, "The model %s had %lld updates.", name,
                     (long long)trained->model->loop.steps);
    lw_lab_number(lab, trained->model->loop.steps, "updates of %s", name);
    return LW_OK;
}

/* Appendix A.2.2, except that every layer is sampled equally often: its structural sampling makes
 * an update several times as dear. */
static lw_status train_as_in_thesis(lw_lab *lab, const lw_corpus *corpus, lw_zoo_model which,
                                    const char *name, int top, double rate, int64_t steps,
                                    lw_trained *trained, lw_error *err) {
    double upward = round(100.0 * EMULATED_INPUTS / corpus->train->columns) / 100;
    const char *own =
        which == LW_ZOO_DBM
            ? lw_pool_format(&lab->pool, "hidden=%d,%d,%d upward=%g,2,2 sweeps=3", 8 * top, 4 * top,
                             2 * top, upward)
            : lw_pool_format(&lab->pool, "hidden=%d,%d,%d,%d upward=%g stacking=joint method=%s",
                             8 * top, 4 * top, 2 * top, top, upward, names[which]);
    if (!own || !name) return lw_fail_memory(err);
    const char *words =
        lw_pool_format(&lab->pool,
                       "%s shape=%lld,%lld batch=25 rate=%g offset-rate=0.004 schedule=constant "
                       "steps=%lld log-every=%lld "
                       "weight-scale=0 hidden-bias=-1.3 binarize=sample",
                       own, (long long)corpus->height, (long long)corpus->width, rate,
                       (long long)steps, (long long)LW_MAX(10, LW_MIN(200, steps / 100)));
    if (!words) return lw_fail_memory(err);
    return lw_zoo_train(lab, name, which == LW_ZOO_DBM ? "dbm" : "stacked-rbm",
                        &(lw_train_config){corpus->train}, words, trained, err);
}

lw_status lw_zoo_thesis(lw_lab *lab, const lw_corpus *corpus, lw_zoo_model which,
                        lw_trained *trained, lw_error *err) {
    lw_zoo_model source = which == LW_ZOO_TIED ? LW_ZOO_PCD : which;
    const char *name = lw_pool_format(&lab->pool, "%s-%s", corpus->name, names[source]);
    LW_TRY(train_as_in_thesis(lab, corpus, source, name, lab->quick ? 8 : 100, 0.004, corpus->steps,
                              trained, err));
    if (which != LW_ZOO_TIED) return LW_OK;
    const lw_model *stack = trained->model;
    long long hidden = stack->layers[0].width, inputs = stack->features;
    trained->history = NULL;
    return lw_lab_train(lab, "stacked-rbm", &(lw_train_config){corpus->train, .init = stack},
                        &trained->model, NULL, err,
                        "stacking=tied hidden=%lld,%lld,%lld,%lld upward=%.2f steps=0 "
                        "shape=%lld,%lld binarize=sample",
                        hidden, inputs, hidden, inputs, (double)EMULATED_INPUTS / inputs,
                        (long long)corpus->height, (long long)corpus->width);
}

lw_status lw_zoo_at_rate(lw_lab *lab, const lw_corpus *corpus, lw_zoo_model which, double rate,
                         lw_trained *trained, lw_error *err) {
    const char *name = lw_pool_format(&lab->pool, "half-%s-%g", names[which], rate);
    return train_as_in_thesis(lab, corpus, which, name, lab->quick ? 8 : 50, rate,
                              lab->quick ? corpus->steps : RATE_STEPS, trained, err);
}

/* Subsamples of 1000 need no more rows than this. */
static lw_status first_rows(lw_lab *lab, const lw_array **array, lw_error *err) {
    lw_array *rows;
    LW_TRY(lw_lab_rows(lab, *array, NULL, 5000, &rows, err));
    *array = rows;
    return LW_OK;
}

lw_status lw_zoo_analyze(lw_lab *lab, const lw_model *model, const char *inference,
                         const lw_array *inputs, const lw_array *labels, lw_result **analysis,
                         lw_error *err) {
    const lw_layers *layers;
    LW_TRY(first_rows(lab, &inputs, err));
    LW_TRY(first_rows(lab, &labels, err));
    LW_TRY(lw_lab_encode(lab, model, inputs, &layers, err, "no-binarize inference=%s", inference));
    return lw_lab_analyze(lab, layers, labels, analysis, err, "task=classify samples=%lld",
                          (long long)LW_MIN(1000, inputs->rows));
}

lw_by_layer lw_zoo_errors(const lw_result *analysis, int64_t rank) {
    const json_t *layers = json_object_get(analysis->json, "layers");
    lw_by_layer errors = {(int)LW_MIN(json_array_size(layers), (size_t)LW_COUNT(errors.values))};
    for (int l = 0; l < errors.count; l++)
        errors.values[l] = lw_json_number(
            json_array_get(json_object_get(json_array_get(layers, l), "curve"), rank));
    return errors;
}

lw_status lw_zoo_similarity(lw_lab *lab, const lw_model *model, const lw_array *inputs,
                            lw_by_layer *similarity, lw_error *err) {
    const lw_layers *layers;
    lw_array *rows;
    lw_options *options;
    lw_result *result;
    LW_TRY(lw_lab_rows(lab, inputs, NULL, 1000, &rows, err));
    LW_TRY(lw_lab_encode(lab, model, rows, &layers, err, "no-binarize"));
    LW_TRY(lw_lab_options(lab, &options, err, "rank=%lld", (long long)lw_corpus_rank(rows)));
    LW_TRY(lw_compare(layers, NULL, options, &result, err));
    const json_t *first = json_array_get(json_object_get(result->json, "similarity"), 0);
    similarity->count = (int)LW_MIN(layers->count, LW_COUNT(similarity->values));
    for (int l = 0; l < similarity->count; l++)
        similarity->values[l] = lw_json_number(json_array_get(first, l));
    return lw_lab_keep_result(lab, result, err);
}

lw_figure lw_zoo_layer_figure(const char *title, const char *y_label) {
    return (lw_figure){.title = title,
                       .x = {.names = lw_zoo_layer_names, .count = LW_COUNT(lw_zoo_layer_names)},
                       .y = {y_label}};
}

void lw_zoo_add_layers(lw_lab *lab, lw_figure *figure, const char *name, lw_by_layer figures) {
    lw_figure_add(figure, (lw_series){name, LW_PATH, figures.count, .y = figures.values});
    lw_lab_json(lab, lw_json_reals(figures.values, figures.count), "%s: %s", figure->title, name);
}

double *lw_zoo_column(lw_lab *lab, const json_t *history, const char *key, int index) {
    double *values = LW_NEW(&lab->pool, double, (int64_t)json_array_size(history));
    for (size_t i = 0; values && i < json_array_size(history); i++)
        values[i] =
            lw_json_number(json_array_get(json_object_get(json_array_get(history, i), key), index));
    return values;
}

double lw_zoo_add_interaction(lw_lab *lab, lw_figure *figure, const json_t *history, int layer,
                              lw_series style) {
    style.count = (int64_t)json_array_size(history);
    if (!style.x) style.x = lw_figure_numbers(figure, history, "step");
    style.y = lw_zoo_column(lab, history, "layer_interaction", layer);
    if (!style.y) return NAN;
    lw_figure_add(figure, style);
    lw_lab_number(lab, style.y[style.count - 1], "%s: %s", figure->title, style.name);
    return style.y[style.count - 1];
}

static double share_near_peak(lw_matrix filters, int64_t unit, int64_t width) {
    int64_t peak = 0;
    for (int64_t k = 0; k < filters.columns; k++)
        if (fabs(lw_matrix_get(filters, unit, k)) > fabs(lw_matrix_get(filters, unit, peak)))
            peak = k;
    double near = 0, all = 1e-300;
    for (int64_t k = 0; k < filters.columns; k++) {
        double square = pow(lw_matrix_get(filters, unit, k), 2);
        all += square;
        if (llabs(k / width - peak / width) <= NEAR && llabs(k % width - peak % width) <= NEAR)
            near += square;
    }
    return near / all;
}

lw_status lw_zoo_filters(lw_lab *lab, const lw_model *model, int layer, const char *title,
                         double *locality, lw_error *err) {
    lw_options *options;
    lw_result *result;
    lw_matrix filters;
    LW_TRY(lw_lab_options(lab, &options, err, "layer=%d", layer));
    LW_TRY(lw_model_inspect(model, options, &result, err));
    LW_TRY(lw_lab_keep_result(lab, result, err));
    const lw_array *array = result->arrays->items[lw_layers_find(result->arrays, "filters")].array;
    LW_TRY(lw_array_to_matrix(array, LW_FLOAT32, &lab->pool, &filters, err));
    *locality = 0;
    for (int64_t unit = 0; unit < filters.rows; unit++)
        *locality += share_near_peak(filters, unit, model->picture.width) / filters.rows;

    lw_figure figure = {.title = lw_pool_format(&lab->pool, "%s, layer %d", title, layer),
                        .width = 260,
                        .height = 300};
    lw_figure_images(&figure, lw_matrix_rows(filters, 0, LW_MIN(FILTERS_SHOWN, filters.rows)),
                     model->picture.height, model->picture.width, 6, 0, 0);
    lw_lab_figure(lab, &figure);
    lw_lab_number(lab, *locality, "%s: locality of layer %d", title, layer);
    return LW_OK;
}
