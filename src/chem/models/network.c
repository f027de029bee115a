#include "chem/models/network.h"

#include <math.h>

#include "chem/descriptors/coulomb.h"
#include "data/cells.h"
#include "data/statistics.h"
#include "model/train/train.h"

enum {
    TARGET_MARGIN = 4, /* levels; the code then reads back to 1e-4 of a step at its ends too */
    FEWEST_STEPS = 2000,
    HISTORY_POINTS = 12,
    PATIENCE = 3, /* of those */
};

typedef struct {
    lw_molecule_model *model;
    const lw_chem_training *training;
    lw_job *job;
    lw_coulomb *matrices; /* of the training molecules, where the stream is random */
    lw_matrix triangles;  /* a batch of them before binarisation */
    double started;       /* moved on by the time that the monitor takes */
} network_fit;

static lw_status encode_rows(const lw_thermometer *code, lw_matrix values, lw_pool *pool,
                             lw_array **array, lw_error *err) {
    int64_t shape[] = {values.rows, code->length};
    double bytes = 4 * (double)shape[0] * (double)shape[1];
    if (bytes > 1e8) LW_TRY(lw_memory_check(bytes, "binarisation", "raise --granularity", err));
    float *coded = lw_pool_raw(pool, lw_product(shape[0], shape[1]), sizeof *coded);
    if (!coded) return lw_fail_memory(err);
    lw_thermometer_encode_rows(code, values, coded);
    return lw_array_wrap(coded, LW_FLOAT32, 2, shape, NULL, array, err);
}

lw_status lw_chem_network_inputs(const lw_molecule_model *model, lw_matrix descriptors,
                                 lw_pool *pool, lw_array **inputs, lw_error *err) {
    return encode_rows(&model->input_code, descriptors, pool, inputs, err);
}

static void scale_columns(lw_matrix values, lw_matrix factors, double power) {
    for (int64_t k = 0; k < values.columns; k++) {
        double factor = pow(lw_matrix_get(factors, 0, k), power);
        for (int64_t i = 0; i < values.rows; i++) ((double *)lw_matrix_row(values, i))[k] *= factor;
    }
}

lw_status lw_chem_network_apply(const lw_molecule_model *model, lw_matrix descriptors,
                                lw_pool *pool, lw_matrix out, lw_error *err) {
    lw_array *inputs;
    lw_result *result;
    lw_matrix coded;
    LW_TRY(lw_chem_network_inputs(model, descriptors, pool, &inputs, err));
    lw_status status = lw_model_predict(model->network, inputs, NULL, &result, err);
    lw_array_free(inputs);
    LW_TRY(status);
    const lw_array *predictions =
        lw_layers_array(result->arrays, lw_layers_find(result->arrays, "predictions"));
    status = lw_array_to_matrix(predictions, LW_FLOAT64, pool, &coded, err);
    lw_result_free(result);
    LW_TRY(status);
    if (model->target_code.step == 0) lw_matrix_copy(out, coded);
    for (int64_t i = 0; model->target_code.step > 0 && i < out.rows; i++)
        lw_thermometer_decode(&model->target_code, lw_matrix_row(coded, i), lw_matrix_row(out, i));
    scale_columns(out, model->deviations, 1);
    return LW_OK;
}

/* The endless stream: each step sees fresh random Coulomb matrices. */
static void draw(void *user, int64_t number, int64_t *rows, lw_matrix inputs) {
    const network_fit *fit = user;
    const lw_chem_layout *layout = &fit->model->layout;
#pragma omp parallel for if (inputs.rows >= 64)
    for (int64_t i = 0; i < inputs.rows; i++) {
        lw_random random = lw_random_stream(layout->seed, "stream", number * inputs.rows + i);
        double *triangle = lw_matrix_row(fit->triangles, i);
        lw_coulomb_triangle(fit->matrices[rows[i]], layout->noise, &random, layout->atoms,
                            triangle);
        lw_thermometer_encode(&fit->model->input_code, triangle, lw_matrix_row(inputs, i));
    }
}

static lw_status monitor(void *user, const lw_model *network, lw_history *history, lw_error *err) {
    network_fit *fit = user;
    double seconds = lw_seconds() - fit->started;
    lw_molecule_model model = *fit->model;
    model.network = (lw_model *)network;
    LW_TRY(fit->training->monitor(fit->training->user, &model, history->step, seconds, err));
    fit->started = lw_seconds() - seconds;
    return LW_OK;
}

static lw_status make_labels(lw_molecule_model *model, lw_matrix targets, lw_pool *pool,
                             lw_array **labels, lw_error *err) {
    double *deviations = lw_statistics_of(targets, &model->pool).deviations;
    if (model->pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < targets.columns; k++)
        if (deviations[k] == 0 || model->settings.network.unscaled_targets) deviations[k] = 1;
    model->deviations = lw_matrix_over(deviations, LW_FLOAT64, 1, targets.columns);
    scale_columns(targets, model->deviations, -1);
    LW_TRY(lw_thermometer_fit(targets, model->settings.network.target_granularity, TARGET_MARGIN,
                              &model->pool, &model->target_code, err));
    return encode_rows(&model->target_code, targets, pool, labels, err);
}

/* One draw of each molecule gives the levels of the code, and the network's scaling. */
static lw_status make_inputs(lw_molecule_model *model, lw_pool *pool, lw_array **inputs,
                             lw_error *err) {
    lw_matrix rows;
    LW_TRY(lw_describe_new(&model->layout, model->set, model->items, 1, LW_TO_LEARN, pool, &rows,
                           err));
    LW_TRY(lw_thermometer_fit(rows, model->settings.network.granularity, 0, &model->pool,
                              &model->input_code, err));
    return encode_rows(&model->input_code, rows, pool, inputs, err);
}

static lw_status open_stream(network_fit *fit, int64_t batch, lw_pool *pool, lw_error *err) {
    const lw_molecule_model *model = fit->model;
    fit->matrices = LW_NEW(pool, lw_coulomb, model->items.count);
    fit->triangles = lw_matrix_raw(pool, LW_FLOAT64, batch, lw_layout_features(&model->layout));
    for (int64_t i = 0; !pool->failed && i < model->items.count; i++) {
        lw_molecule molecule = lw_molecule_at(model->set, model->items.at[i]);
        double *room = lw_pool_raw(pool, lw_coulomb_room(molecule.count), sizeof *room);
        if (room) fit->matrices[i] = lw_coulomb_sorted(molecule, room);
    }
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

static int64_t batch_size(const lw_molecule_model *model) {
    const lw_chem_network_settings *settings = &model->settings.network;
    int64_t usual = settings->recipe == LW_RECIPE_THESIS ? 25 : 100;
    return LW_MIN(settings->batch == LW_UNSET ? usual : settings->batch, model->items.count);
}

static int64_t step_count(const lw_molecule_model *model) {
    const lw_chem_network_settings *settings = &model->settings.network;
    double per_epoch = (double)model->items.count / (double)batch_size(model);
    if (settings->steps != LW_UNSET) return settings->steps;
    if (!isnan(settings->epochs)) return (int64_t)ceil(settings->epochs * per_epoch);
    return LW_MAX((int64_t)((model->layout.noise > 0 ? 300 : 150) * per_epoch), FEWEST_STEPS);
}

static lw_status set_options(const network_fit *fit, lw_options *options, lw_pool *pool,
                             lw_error *err) {
    static const char *const common[] = {"task",        "regress", "scale", "center",
                                         "zero-output", "true",    NULL};
    static const char *const recipes[][17] = {
        [LW_RECIPE_ADAM] = {"activation", "wide-tanh", "rate", "0.001", "warmup", "200", NULL},
        [LW_RECIPE_THESIS] = {"activation", "wide-tanh", "weights", "normal", "optimizer", "sgd",
                              "scale-derivatives", "true", "rate", "0.25", "schedule", "constant",
                              "warmup", "12500", "average", "0.1", NULL}};
    const lw_chem_network_settings *settings = &fit->model->settings.network;
    int64_t steps = step_count(fit->model);
    double validation = settings->validation;
    if (isnan(validation)) validation = settings->recipe == LW_RECIPE_THESIS ? 0.1 : 0;
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"steps", (double)steps},
                   {"log-every", ceil((double)steps / HISTORY_POINTS)},
                   {"batch", (double)batch_size(fit->model)},
                   {"rate", settings->rate},
                   {"validation", validation},
                   {"patience", validation > 0 ? PATIENCE : NAN},
                   {"seed", (double)(fit->model->layout.seed % (1ULL << 52))}};
    const char *hidden = "";
    for (int i = 0; hidden && i < settings->hidden.count; i++)
        hidden = lw_pool_format(pool, "%s%s%.0f", hidden, i ? "," : "", settings->hidden.values[i]);
    if (!hidden) return lw_fail_memory(err);
    LW_TRY(lw_options_set_all(options, common, err));
    LW_TRY(lw_options_set_all(options, recipes[settings->recipe], err));
    for (int i = 0; i < LW_COUNT(numbers); i++) {
        const char *text = lw_pool_format(pool, "%.17g", numbers[i].value);
        if (!text) return lw_fail_memory(err);
        if (!isnan(numbers[i].value)) LW_TRY(lw_options_set(options, numbers[i].name, text, err));
    }
    lw_options_set_progress(options, fit->job->progress, fit->job->user);
    return lw_options_set(options, "hidden", hidden, err);
}

/* Leaves the two arrays for the caller to free. */
static lw_status train(network_fit *fit, lw_matrix targets, lw_array *arrays[2],
                       lw_options *options, lw_pool *pool, lw_error *err) {
    lw_molecule_model *model = fit->model;
    bool random = model->layout.noise > 0;
    LW_TRY(make_inputs(model, pool, &arrays[0], err));
    LW_TRY(make_labels(model, targets, pool, &arrays[1], err));
    LW_TRY(set_options(fit, options, pool, err));
    if (random) LW_TRY(open_stream(fit, batch_size(model), pool, err));
    lw_train_config config = {.inputs = arrays[0],
                              .labels = arrays[1],
                              .one_target_scale = true,
                              .user = fit,
                              .draw = random ? draw : NULL,
                              .monitor = fit->training->monitor ? monitor : NULL};
    fit->started = lw_seconds();
    return lw_train(lw_kind_named("mlp"), &config, options, &model->network, NULL, err);
}

lw_status lw_chem_network_fit(lw_molecule_model *model, const lw_chem_training *training,
                              lw_matrix targets, lw_job *job, lw_pool *pool, lw_error *err) {
    network_fit fit = {model, training, job};
    lw_array *arrays[2] = {0};
    lw_options *options = lw_options_create();
    lw_status status =
        options ? train(&fit, targets, arrays, options, pool, err) : lw_fail_memory(err);
    lw_array_free(arrays[0]);
    lw_array_free(arrays[1]);
    lw_options_free(options);
    return status;
}
