#include "experiments/boltzmann/centring.h"

#include <math.h>

enum { EPOCH = 2400, EPOCHS = 8, SAMPLES = 1000 };

lw_status lw_centring_analyze(lw_lab *lab, const lw_corpus *corpus, const lw_array *layer,
                              const json_t **figures, lw_error *err) {
    lw_array *rows, *labels;
    lw_result *analysis;
    LW_TRY(lw_lab_rows(lab, layer, NULL, SAMPLES, &rows, err));
    LW_TRY(lw_lab_rows(lab, corpus->test_labels, NULL, SAMPLES, &labels, err));
    lw_layers *alone = lw_layers_create();
    LW_TRY(lw_lab_keep_layers(lab, alone, err));
    LW_TRY(lw_layers_add(alone, "layer", rows, err));
    LW_TRY(lw_lab_analyze(lab, alone, labels, &analysis, err, "task=classify"));
    *figures = json_array_get(json_object_get(analysis->json, "layers"), 0);
    return LW_OK;
}

lw_status lw_centring_analyze_top(lw_lab *lab, const lw_corpus *corpus, const lw_model *model,
                                  const lw_array **top, const json_t **figures, lw_error *err) {
    lw_array *inputs;
    const lw_layers *layers;
    LW_TRY(lw_lab_rows(lab, corpus->test, NULL, SAMPLES, &inputs, err));
    LW_TRY(lw_lab_encode(lab, model, inputs, &layers, err, "no-binarize inference=mean-field"));
    *top = layers->items[layers->count - 1].array;
    return lw_centring_analyze(lab, corpus, *top, figures, err);
}

typedef struct {
    lw_lab *lab;
    const lw_corpus *corpus;
} watch;

/* After 1, 2, 4 ... epochs. */
static lw_status measure(void *user, const lw_model *model, lw_history *history, lw_error *err) {
    const watch *w = user;
    lw_lab *lab = w->lab;
    size_t epochs = history->count;
    if (epochs & (epochs - 1)) return LW_OK;
    int64_t kept = lab->kept_count;
    const lw_array *top;
    const json_t *figures;
    lw_array *inputs;
    lw_result *score;
    LW_TRY(lw_centring_analyze_top(lab, w->corpus, model, &top, &figures, err));
    LW_TRY(lw_lab_rows(lab, w->corpus->test, NULL, SAMPLES, &inputs, err));
    LW_TRY(lw_lab_score(lab, model, inputs, NULL, &score, err, "estimator=ais runs=20 steps=%d",
                        lab->quick ? 10 : 1000));
    json_t *entry = history->last;
    lw_json_set(entry, "auc", lw_json_real(lw_json_get(figures, "auc")), &lab->failed);
    lw_json_set(entry, "log_likelihood", lw_json_real(lw_json_get(score->json, "log_likelihood")),
                &lab->failed);
    lw_lab_release(lab, kept);
    return LW_OK;
}

static lw_progress_made add_line(lw_lab *lab, lw_figure *figure, const json_t *history,
                                 const char *key, lw_series style) {
    double epochs[EPOCHS] = {0}, values[EPOCHS] = {NAN};
    for (size_t e = 1; e <= json_array_size(history) && style.count < EPOCHS; e *= 2) {
        epochs[style.count] = (double)e;
        values[style.count++] = lw_json_get(json_array_get(history, e - 1), key);
    }
    style.x = epochs;
    style.y = values;
    lw_figure_add(figure, style);
    lw_lab_json(lab, lw_json_reals(values, style.count), "%s", style.name);
    return (lw_progress_made){values[0], values[LW_MAX(0, style.count - 1)]};
}

lw_status lw_centring_show(lw_lab *lab, const char *key, const char *label,
                           lw_progress_made made[2][2], lw_error *err) {
    static const char *const names[2][2] = {{"plain-uncentred", "plain-centred"},
                                            {"local-uncentred", "local-centred"}};
    lw_corpus corpus;
    lw_trained models[2][2];
    LW_TRY(lw_corpus_read(lab, LW_DIGITS, &corpus, err));
    watch w = {lab, &corpus};
    for (int k = 0; k < 4; k++) {
        int local = k / 2, centred = k % 2;
        const char *words = lw_pool_format(
            &lab->pool,
            "hidden=%s %s %s shape=28,28 batch=25 rate=0.005 offset-rate=0.005 schedule=constant "
            "steps=%d log-every=%d weight-scale=0 hidden-bias=-1 sweeps=3 binarize=sample",
            lab->quick ? "40,30" : "400,100", local ? "local=6" : "", centred ? "" : "no-center",
            lab->quick ? 40 : EPOCH * EPOCHS, lab->quick ? 20 : EPOCH);
        if (!words) return lw_fail_memory(err);
        lw_train_config config = {corpus.train, .user = &w, .monitor = measure};
        LW_TRY(lw_zoo_train(lab, names[local][centred], "dbm", &config, words,
                            &models[local][centred], err));
    }
    lw_figure figure = {.title = label, .x = {"epochs", .log = true}, .y = {label}};
    for (int k = 0; k < 4; k++)
        made[k / 2][k % 2] = add_line(
            lab, &figure, models[k / 2][k % 2].history, key,
            (lw_series){names[k / 2][k % 2], LW_PATH, .colour = 1 + k / 2, .dashed = k % 2 == 0});
    lw_lab_figure(lab, &figure);
    return LW_OK;
}
