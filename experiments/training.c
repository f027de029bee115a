#include "experiments/training.h"

#include <inttypes.h>
#include <unistd.h>

#include "data/rows/hash.h"
#include "io/write/make_folder.h"

static bool is_untrained(const lw_replicate *rep) {
    return rep->control == LW_UNTRAINED || rep->control == LW_RANDOM_WEIGHTS;
}

static double *log_column(lw_replicate *rep, const json_t *history, const char *path) {
    double *values = LW_NEW(&rep->pool, double, (int64_t)json_array_size(history));
    for (size_t i = 0; values && i < json_array_size(history); i++)
        values[i] = lw_json_number_at(history, "%zu/%s", i, path);
    return values;
}

static lw_status read_log(lw_replicate *rep, const json_t *record, lw_training_log *log,
                          lw_error *err) {
    const json_t *history = json_object_get(record, "history");
    if (!log) return LW_OK;
    *log = (lw_training_log){(int64_t)json_array_size(history), log_column(rep, history, "step"),
                             log_column(rep, history, "auc"),
                             log_column(rep, history, "log_likelihood")};
    for (int l = 0; l < LW_LOGGED_LAYERS; l++) {
#define READ(member, path)                                                                         \
    log->layers[l].member = log_column(rep, history, lw_rep_text(rep, path, l))
        READ(interaction, "layer_interaction/%d");
        READ(weight_norm, "weight_norm/%d");
        READ(activation_mean, "layers/%d/activation_mean");
        READ(activation_sd, "layers/%d/activation_sd");
        READ(gradient_rms, "layers/%d/gradient_rms");
#undef READ
    }
    return rep->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status train(lw_replicate *rep, const char *kind_name, const lw_train_config *config,
                       const char *words, lw_model **model, lw_result **record, lw_error *err) {
    const lw_model_kind *kind = lw_kind_named(kind_name);
    lw_options *options;
    if (!kind) return lw_fail(err, LW_ERR_DATA, "there is no kind '%s'", kind_name);
    LW_TRY(lw_rep_options(rep, &options, err, "%s %s %s", words,
                          is_untrained(rep) && kind->step ? "!epochs steps=1 rate=1e-12" : "",
                          rep->control == LW_RANDOM_WEIGHTS ? "!weight-scale" : ""));
    LW_TRY(lw_train(kind, config, options, model, record, err));
    lw_status status = lw_rep_own_result(rep, *record, err);
    LW_TRY(lw_rep_own_model(rep, *model, err));
    return status;
}

lw_status lw_rep_train(lw_replicate *rep, const char *kind, const lw_train_config *config,
                       lw_model **model, lw_training_log *log, lw_error *err, const char *words,
                       ...) {
    LW_REP_FORMAT(text, words);
    lw_result *record;
    LW_TRY(train(rep, kind, config, text, model, &record, err));
    return read_log(rep, record->json, log, err);
}

static lw_status hash_array(const lw_array *array, uint64_t *hash, lw_error *err) {
    LW_LOCAL_CELLS(cells);
    *hash = lw_hash(*hash, array ? array->columns : 0);
    if (array) LW_TRY(lw_cells_open(&cells, array, err));
    for (int64_t row = 0; array && row < array->rows; row++)
        *hash = lw_hash_row(&cells, row, *hash);
    return LW_OK;
}

static lw_status hash_recipe(const char *text, const lw_train_config *config, uint64_t *hash,
                             lw_error *err) {
    for (*hash = 0; *text; text++) *hash = lw_hash(*hash, (unsigned char)*text);
    for (int64_t t = 0; config->init && t < config->init->tensor_count; t++) {
        const lw_tensor *tensor = &config->init->tensors[t];
        lw_matrix m = tensor->values;
        for (int64_t k = 0; tensor->role != LW_STATE && k < m.rows * m.columns; k++)
            *hash = lw_hash_real(*hash, lw_matrix_get(m, k / m.columns, k % m.columns));
    }
    LW_TRY(hash_array(config->inputs, hash, err));
    return hash_array(config->labels, hash, err);
}

static lw_status load(lw_replicate *rep, const char *model_path, const char *log_path,
                      lw_model **model, lw_training_log *log, lw_error *err) {
    LW_TRY(lw_model_load(model_path, model, err));
    LW_TRY(lw_rep_own_model(rep, *model, err));
    json_t *record = json_load_file(log_path, 0, NULL);
    lw_status status = json_array_size(json_object_get(record, "history")) > 0
                           ? read_log(rep, record, log, err)
                           : lw_fail_in(err, LW_ERR_FORMAT, log_path,
                                        "this is no log of a training; delete it to train anew");
    json_decref(record);
    return status;
}

lw_status lw_rep_train_cached(lw_replicate *rep, const char *name, const char *kind,
                              const lw_train_config *config, lw_model **model, lw_training_log *log,
                              lw_error *err, const char *words, ...) {
    LW_REP_FORMAT(text, words);
    if (is_untrained(rep)) return lw_rep_train(rep, kind, config, model, log, err, "%s", text);
    uint64_t key;
    LW_TRY(hash_recipe(lw_rep_text(rep, LW_VERSION " %s %" PRId64 " %s", kind, rep->seed, text),
                       config, &key, err));
    const char *stem = lw_rep_text(rep, "%s/models/%s-%016" PRIx64, rep->out, name, key);
    const char *model_path = lw_rep_text(rep, "%s.safetensors", stem);
    const char *log_path = lw_rep_text(rep, "%s.json", stem);
    const char *folder = lw_rep_text(rep, "%s/models", rep->out);
    if (rep->failed) return lw_fail_memory(err);
    if (access(model_path, F_OK) == 0 && access(log_path, F_OK) == 0)
        return load(rep, model_path, log_path, model, log, err);
    lw_result *record;
    LW_TRY(lw_folder_make(folder, err));
    LW_TRY(train(rep, kind, config, text, model, &record, err));
    LW_TRY(lw_model_save(*model, model_path, err));
    LW_TRY(lw_result_save(record, log_path, err));
    return read_log(rep, record->json, log, err);
}

lw_status lw_rep_encode(lw_replicate *rep, const lw_model *model, const lw_array *inputs,
                        const lw_layers **layers, lw_error *err, const char *words, ...) {
    LW_REP_FORMAT(text, words);
    lw_options *options;
    lw_result *result;
    LW_TRY(lw_rep_options(rep, &options, err, "%s", text));
    LW_TRY(lw_model_encode(model, inputs, options, &result, err));
    *layers = result->arrays;
    return lw_rep_own_result(rep, result, err);
}

lw_status lw_rep_score(lw_replicate *rep, const lw_model *model, const lw_array *inputs,
                       const lw_array *labels, lw_model_scores *scores, lw_error *err,
                       const char *words, ...) {
    LW_REP_FORMAT(text, words);
    lw_options *options;
    lw_result *result;
    LW_TRY(lw_rep_options(rep, &options, err, "%s", text));
    LW_TRY(lw_model_score(model, inputs, labels, options, &result, err));
    *scores = (lw_model_scores){
        lw_result_number(result, "error"), lw_result_number(result, "log_likelihood"),
        lw_result_number(result, "reverse_log_likelihood"), lw_result_number(result, "objective")};
    lw_result_free(result);
    return LW_OK;
}
