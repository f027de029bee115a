#include "cli/command.h"
#include "experiments/digits.h"
#include "experiments/lab.h"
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

static lw_status draw(lw_lab *lab, const char *purpose, int64_t count, lw_array **images,
                      lw_array **labels, lw_error *err) {
    lw_status status = lw_digits_draw(lab->seed, purpose, count, images, labels, err);
    if (*images && lw_lab_keep_array(lab, *images, err) != LW_OK) status = LW_ERR_MEMORY;
    if (*labels && lw_lab_keep_array(lab, *labels, err) != LW_OK) status = LW_ERR_MEMORY;
    return status;
}

static lw_status write_files(lw_lab *lab, const lw_model *model, const lw_mnist *digits,
                             const lw_layers *layers, const lw_result *analysis, lw_error *err) {
    enum { REPORT, MODEL, LAYERS, INPUTS, LABELS, SHEET, FILES };
    static const char *const names[] = {"report.html", "model.safetensors", "layers.npz",
                                        "digits.npy",  "labels.npy",        "digits.png"};
    const char *paths[FILES];
    for (int i = 0; i < FILES; i++)
        paths[i] = lw_pool_format(&lab->pool, "%s/%s", lab->out, names[i]);
    if (lab->pool.failed) return lw_fail_memory(err);
    lw_matrix images;
    LW_TRY(lw_array_to_matrix(digits->test, LW_FLOAT32, &lab->pool, &images, err));
    LW_TRY(lw_png_write_grid(paths[SHEET], lw_matrix_rows(images, 0, SHOWN_DIGITS), model->picture,
                             LW_GRID_SAMPLES, err));
    LW_TRY(lw_write_array(paths[INPUTS], "digits", digits->test, err));
    LW_TRY(lw_write_array(paths[LABELS], "labels", digits->test_labels, err));
    LW_TRY(lw_write_layers(paths[LAYERS], layers, err));
    LW_TRY(lw_model_save(model, paths[MODEL], err));
    return lw_result_save(analysis, paths[REPORT], err);
}

static lw_status demonstrate(lw_lab *lab, lw_result **result, lw_error *err) {
    lw_mnist digits;
    lw_model *model;
    lw_result *score;
    const lw_layers *layers;
    lw_options *options;
    LW_TRY(lw_folder_make(lab->out, err));
    LW_TRY(draw(lab, "training digits", TRAINING_DIGITS, &digits.train, &digits.train_labels, err));
    LW_TRY(draw(lab, "test digits", TEST_DIGITS, &digits.test, &digits.test_labels, err));
    /* One thread trains so small a network about as fast, and cannot be held up by a busy core. */
    LW_TRY(lw_lab_train(lab, "mlp", &(lw_train_config){digits.train, digits.train_labels}, &model,
                        NULL, err, "hidden=100,50,25 epochs=15 threads=1"));
    LW_TRY(lw_lab_score(lab, model, digits.test, digits.test_labels, &score, err, " "));
    LW_TRY(lw_lab_encode(lab, model, digits.test, &layers, err, " "));
    LW_TRY(lw_lab_options(lab, &options, err, "measures=report"));
    LW_TRY(lw_analyze(layers, digits.test_labels, options, result, err));
    double error = lw_result_number(score, "error");
    lw_result_set(*result, "test_error", lw_json_real(error));
    lw_result_note(*result,
                   "a 400-100-50-25-10 network learned %d digits that layerwise drew, and "
                   "misses %.1f%% of %d new ones",
                   TRAINING_DIGITS, 100 * error, TEST_DIGITS);
    LW_TRY(write_files(lab, model, &digits, layers, *result, err));
    lw_result_note(*result, "the report is %s/report.html", lab->out);
    lw_result_note(*result, "try next: layerwise analyze %s/layers.npz --labels %s/labels.npy",
                   lab->out, lab->out);
    return LW_OK;
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    lw_job job;
    LW_TRY(lw_job_begin(&job, call->options, NULL, NULL, err));
    const char *out = cli_flag(call, "out");
    lw_lab lab = {.out = out ? out : DEFAULT_FOLDER, .seed = job.seed, .job = &job};
    lw_status status = demonstrate(&lab, result, err);
    lw_lab_close(&lab);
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
