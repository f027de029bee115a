#include "cli/command.h"
#include "experiments/data/mnist.h"
#include "experiments/digits.h"
#include "experiments/training.h"
#include "io/write/make_folder.h"
#include "io/write/png.h"
#include "io/write/write.h"

enum { TRAINING_DIGITS = 10000, TEST_DIGITS = 1500, SHOWN_DIGITS = 100 };

static const char *const DEFAULT_FOLDER = "layerwise-demo";

static const lw_setting flags[] = {
    {"out", LW_SET_STRING, .argument = "DIR",
     .help = "the folder for the report and the data (default: layerwise-demo)"},
    {0},
};

static lw_status draw(lw_replicate *rep, const char *purpose, int64_t count, lw_array **images,
                      lw_array **labels, lw_error *err) {
    lw_status status = lw_digits_draw(rep->seed, purpose, count, images, labels, err);
    if (*images && lw_rep_own_array(rep, *images, err) != LW_OK) status = LW_ERR_MEMORY;
    if (*labels && lw_rep_own_array(rep, *labels, err) != LW_OK) status = LW_ERR_MEMORY;
    return status;
}

static lw_status write_files(lw_replicate *rep, const lw_model *model, const lw_mnist *digits,
                             const lw_layers *layers, const lw_result *analysis, lw_error *err) {
    enum { REPORT, MODEL, LAYERS, INPUTS, LABELS, SHEET, FILES };
    static const char *const names[] = {"report.html", "model.safetensors", "layers.npz",
                                        "digits.npy",  "labels.npy",        "digits.png"};
    const char *paths[FILES];
    for (int i = 0; i < FILES; i++)
        paths[i] = lw_pool_format(&rep->pool, "%s/%s", rep->out, names[i]);
    if (rep->pool.failed) return lw_fail_memory(err);
    lw_matrix images;
    LW_TRY(lw_array_to_matrix(digits->test, LW_FLOAT32, &rep->pool, &images, err));
    LW_TRY(lw_png_write_grid(paths[SHEET], lw_matrix_rows(images, 0, SHOWN_DIGITS), model->picture,
                             LW_GRID_SAMPLES, err));
    LW_TRY(lw_write_array(paths[INPUTS], "digits", digits->test, err));
    LW_TRY(lw_write_array(paths[LABELS], "labels", digits->test_labels, err));
    LW_TRY(lw_write_layers(paths[LAYERS], layers, err));
    LW_TRY(lw_model_save(model, paths[MODEL], err));
    return lw_result_save(analysis, paths[REPORT], err);
}

static lw_status demonstrate(lw_replicate *rep, lw_result **result, lw_error *err) {
    lw_mnist digits;
    lw_model *model;
    lw_model_scores scores;
    const lw_layers *layers;
    lw_options *options;
    LW_TRY(lw_folder_make(rep->out, err));
    LW_TRY(draw(rep, "training digits", TRAINING_DIGITS, &digits.train, &digits.train_labels, err));
    LW_TRY(draw(rep, "test digits", TEST_DIGITS, &digits.test, &digits.test_labels, err));
    /* One thread trains so small a network about as fast, and cannot be held up by a busy core. */
    LW_TRY(lw_rep_train(rep, "mlp", &(lw_train_config){digits.train, digits.train_labels}, &model,
                        NULL, err, "hidden=100,50,25 epochs=15 threads=1"));
    LW_TRY(lw_rep_score(rep, model, digits.test, digits.test_labels, &scores, err, " "));
    LW_TRY(lw_rep_encode(rep, model, digits.test, &layers, err, " "));
    LW_TRY(lw_rep_options(rep, &options, err, "measures=report"));
    LW_TRY(lw_analyze(layers, digits.test_labels, options, result, err));
    double error = scores.error;
    lw_result_set(*result, "test_error", lw_json_real(error));
    lw_result_note(*result,
                   "a 400-100-50-25-10 network learned %d digits that layerwise drew, and "
                   "misses %.1f%% of %d new ones",
                   TRAINING_DIGITS, 100 * error, TEST_DIGITS);
    LW_TRY(write_files(rep, model, &digits, layers, *result, err));
    lw_result_note(*result, "the report is %s/report.html", rep->out);
    lw_result_note(*result, "try next: layerwise analyze %s/layers.npz --labels %s/labels.npy",
                   rep->out, rep->out);
    return LW_OK;
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    lw_job job;
    LW_TRY(lw_job_begin(&job, call->options, NULL, NULL, err));
    const char *out = cli_flag(call, "out");
    lw_replicate rep = {.out = out ? out : DEFAULT_FOLDER, .seed = job.seed, .job = &job};
    lw_status status = demonstrate(&rep, result, err);
    lw_rep_close(&rep);
    lw_job_end(&job);
    return status;
}

const cli_command cli_demo = {
    .name = "demo",
    .summary = "Train a small network on drawn digits, analyse its layers and write a report",
    .operands = "[--out DIR]",
    .example = "layerwise demo --out demo",
    .rank = 10,
    .flags = flags,
    .run = run,
};
