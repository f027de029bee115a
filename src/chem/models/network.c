#include "chem/models/network.h"

#include <math.h>
#include <stdlib.h>

#include "chem/descriptors/coulomb.h"
#include "data/cells.h"
#include "kernel/ridge/split.h"
#include "model/train/train.h"

enum {
    TARGET_MARGIN = 4, /* levels; the code then reads back to 1e-4 of a step at its ends too */
    FEWEST_STEPS = 2000,
    HISTORY_POINTS = 12,

};

typedef struct {
    lw_molecule_model *model;
    const lw_chem_lesson *lesson;
    lw_job *job;
    lw_coulomb *matrices;     /* of the training molecules, where the stream is random */
    lw_matrix triangles;      /* a batch of them before binarisation */
    lw_matrix predicted;      /* for the watched molecules */
    double started, watching; /* the seconds spent on the latter do not count as training */
} course;

static void encode_row(const lw_thermometer *code, const double *values, float *out) {
    if (code->step > 0)
        lw_thermometer_encode(code, values, out);
    else
        for (int64_t k = 0; k < code->length; k++) out[k] = (float)values[k];
}

static lw_status encode_rows(const lw_thermometer *code, lw_matrix values, lw_pool *pool,
                             lw_array **array, lw_error *err) {
    int64_t shape[] = {values.rows, code->length};
    double bytes = 4 * (double)shape[0] * (double)shape[1];
    if (bytes > 1e8) LW_TRY(lw_memory_check(bytes, "binarisation", "raise --granularity", err));
    float *coded = lw_pool_raw(pool, lw_product(shape[0], shape[1]), sizeof *coded);
    if (!coded) return lw_fail_memory(err);
#pragma omp parallel for if (values.rows > 64)
    for (int64_t i = 0; i < values.rows; i++)
        encode_row(code, lw_matrix_row(values, i), coded + i * code->length);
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

static void draw(void *user, int64_t number, int64_t *rows, lw_matrix inputs) {
    const course *c = user;
    const lw_chem_layout *layout = &c->model->layout;
#pragma omp parallel for if (inputs.rows >= 64)
    for (int64_t i = 0; i < inputs.rows; i++) {
        lw_random random = lw_random_stream(layout->seed, "stream", number * inputs.rows + i);
        double *triangle = lw_matrix_row(c->triangles, i);
        lw_coulomb_triangle(c->matrices[rows[i]], layout->noise, &random, layout->atoms, triangle);
        encode_row(&c->model->input_code, triangle, lw_matrix_row(inputs, i));
    }
}

static lw_status watch(void *user, const lw_model *network, lw_history *history, lw_error *err) {
    course *c = user;
    double now = lw_seconds(), sum = 0;
    lw_items watched = c->lesson->watched;
    lw_molecule_model model = *c->model;
    model.network = (lw_model *)network;
    LW_TRY(lw_predictor_apply(&model, model.set, watched, NULL, c->predicted, (lw_matrix){0}, err));
    for (int64_t i = 0; i < watched.count; i++)
        sum += fabs(lw_matrix_get(c->predicted, i, 0) -
                    lw_matrix_get(c->lesson->targets, watched.at[i], 0));

    json_t *entry = json_pack("{sI so so}", "step", (json_int_t)history->step, "seconds",
                              lw_json_real(now - c->started - c->watching), "mae",
                              lw_json_real(sum / (double)watched.count));
    c->watching += lw_seconds() - now;
    return json_array_append_new(c->lesson->history, entry) ? lw_fail_memory(err) : LW_OK;
}

static lw_status fit_code(lw_molecule_model *model, lw_matrix values, double step, int margin,
                          lw_thermometer *code, lw_error *err) {
    *code = (lw_thermometer){.length = values.columns};
    return step > 0 ? lw_thermometer_fit(values, step, margin, &model->pool, code, err) : LW_OK;
}

static lw_status make_labels(lw_molecule_model *model, lw_matrix targets, lw_pool *pool,
                             lw_array **labels, lw_error *err) {
    model->deviations = lw_matrix_new(&model->pool, LW_FLOAT64, 1, targets.columns);
    if (model->pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < targets.columns; k++) {
        double squares = lw_ridge_loss(lw_matrix_columns(targets, k, 1), true);
        lw_matrix_set(model->deviations, 0, k,
                      squares > 0 ? sqrt(squares / (double)targets.rows) : 1);
    }
    scale_columns(targets, model->deviations, -1);
    LW_TRY(fit_code(model, targets, model->settings.network.target_granularity, TARGET_MARGIN,
                    &model->target_code, err));
    return encode_rows(&model->target_code, targets, pool, labels, err);
}

/* One draw of each molecule gives the levels of the code, and the network's scaling. */
static lw_status make_inputs(lw_molecule_model *model, lw_pool *pool, lw_array **inputs,
                             lw_error *err) {
    lw_matrix rows =
        lw_matrix_raw(pool, LW_FLOAT64, model->items.count, lw_layout_features(&model->layout));
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_describe(&model->layout, model->set, model->items, 1, LW_TO_LEARN, rows, err));
    LW_TRY(fit_code(model, rows, model->settings.network.granularity, 0, &model->input_code, err));
    return encode_rows(&model->input_code, rows, pool, inputs, err);
}

static lw_status open_stream(course *c, int64_t batch, lw_pool *pool, lw_error *err) {
    const lw_molecule_model *model = c->model;
    c->matrices = LW_NEW(pool, lw_coulomb, model->items.count);
    c->triangles = lw_matrix_raw(pool, LW_FLOAT64, batch, lw_layout_features(&model->layout));
    for (int64_t i = 0; !pool->failed && i < model->items.count; i++) {
        lw_molecule molecule = lw_molecule_at(model->set, model->items.at[i]);
        double *room = lw_pool_raw(pool, lw_coulomb_room(molecule.count), sizeof *room);
        if (room) c->matrices[i] = lw_coulomb_sorted(molecule, room);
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

static lw_status set_options(const course *c, lw_options *options, lw_pool *pool, lw_error *err) {
    static const char *const common[] = {"task",        "regress", "scale", "center",
                                         "zero-output", "true",    NULL};
    static const char *const recipes[][17] = {
        [LW_RECIPE_ADAM] = {"activation", "wide-tanh", "rate", "0.001", "warmup", "200", NULL},
        [LW_RECIPE_THESIS] = {"activation", "wide-tanh", "weights", "normal", "optimizer", "sgd",
                              "scale-derivatives", "true", "rate", "0.25", "schedule", "constant",
                              "warmup", "12500", "average", "0.1", NULL}};
    const lw_chem_network_settings *settings = &c->model->settings.network;
    int64_t steps = step_count(c->model);
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"steps", (double)steps},
                   {"log-every", ceil((double)steps / HISTORY_POINTS)},
                   {"batch", (double)batch_size(c->model)},
                   {"rate", settings->rate},
                   {"seed", (double)(c->model->layout.seed % (1ULL << 52))}};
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
    lw_options_set_progress(options, c->job->progress, c->job->user);
    return lw_options_set(options, "hidden", hidden, err);
}

static lw_status teach(course *c, lw_train_config lesson, lw_options *options, lw_pool *pool,
                       lw_error *err) {
    lw_molecule_model *model = c->model;
    LW_TRY(set_options(c, options, pool, err));
    if (model->layout.noise > 0) {
        LW_TRY(open_stream(c, batch_size(model), pool, err));
        lesson.draw = draw;
    }
    if (c->lesson->history) {
        c->predicted = lw_matrix_new(pool, LW_FLOAT64, c->lesson->watched.count, model->targets);
        if (pool->failed) return lw_fail_memory(err);
        lesson.monitor = watch;
    }
    c->started = lw_seconds();
    return lw_train(lw_kind_named("mlp"), &lesson, options, &model->network, NULL, err);
}

lw_status lw_chem_network_fit(lw_molecule_model *model, const lw_chem_lesson *lesson,
                              lw_matrix targets, lw_job *job, lw_pool *pool, lw_error *err) {
    course c = {model, lesson, job};
    lw_array *inputs = NULL, *labels = NULL;
    lw_options *options = lw_options_create();
    lw_status status = options ? make_inputs(model, pool, &inputs, err) : lw_fail_memory(err);
    if (status == LW_OK) status = make_labels(model, targets, pool, &labels, err);
    if (status == LW_OK)
        status =
            teach(&c,
                  (lw_train_config){
                      .inputs = inputs, .labels = labels, .one_target_scale = true, .user = &c},
                  options, pool, err);
    lw_array_free(inputs);
    lw_array_free(labels);
    lw_options_free(options);
    return status;
}
