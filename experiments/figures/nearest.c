/* Samples beside their nearest training examples (Courville et al. 2011). A model that recites its
 * training set comes nearer to it than to as many digits that it never saw. */
#include "experiments/tutorial.h"

enum { COUNT = 100, ACROSS = 10, SHOWN = 3 * ACROSS, KNOWN = 5000 };

static const struct {
    const char *name, *key, *kind, *training, *sampling;
} models[] = {
    {"RBM", "rbm", "rbm", "hidden=200 binarize=sample batch=50 rate=0.05 steps=6000", "means"},
    {"spike and slab RBM", "ssrbm", "ssrbm", "hidden=100 batch=50 steps=1500", ""},
    {"convolutional spike and slab RBM", "convolutional", "ssrbm",
     "hidden=32 window=12 stride=4 batch=25 steps=1500", ""},
};

/* Lines of samples take turns with lines of their neighbours. */
static lw_status show(lw_lab *lab, const char *title, lw_matrix samples, lw_matrix known,
                      const int64_t *nearest, lw_error *err) {
    lw_matrix sheet = lw_matrix_new(&lab->pool, LW_FLOAT32, 2 * SHOWN, LW_DIGIT_PIXELS);
    if (!sheet.data) return lw_fail_memory(err);
    for (int i = 0; i < SHOWN; i++) {
        int at = i + i / ACROSS * ACROSS;
        lw_matrix_copy(lw_matrix_rows(sheet, at, 1), lw_matrix_rows(samples, i, 1));
        lw_matrix_copy(lw_matrix_rows(sheet, at + ACROSS, 1), lw_matrix_rows(known, nearest[i], 1));
    }
    lw_lab_digit_sheet(lab, sheet, ACROSS, title, "Under each sample, the nearest training digit.");
    return LW_OK;
}

static lw_status examine(lw_lab *lab, int m, const lw_digits *digits, lw_matrix known,
                         lw_matrix unseen, const lw_moments *real, lw_error *err) {
    lw_train_config config = {digits->train.inputs};
    lw_model *model;
    lw_options *options;
    lw_matrix samples;
    const char *quick = lab->quick ? "steps=5" : "";
    LW_TRY(lw_lab_train(lab, models[m].kind, &config, &model, NULL, err, "%s %s",
                        models[m].training, quick));
    LW_TRY(lw_lab_options(lab, &options, err, "count=%d %s %s", COUNT, models[m].sampling, quick));
    LW_TRY(lw_lab_samples(lab, model, options, &samples, err));

    int64_t nearest[COUNT];
    lw_moments to_known = {0}, to_unseen = {0};
    LW_TRY(lw_nearest_images(samples, unseen, nearest, &to_unseen, err));
    LW_TRY(lw_nearest_images(samples, known, nearest, &to_known, err));
    lw_lab_number(lab, to_known.mean, "%s_to_training", models[m].key);
    lw_lab_number(lab, to_unseen.mean, "%s_to_unseen", models[m].key);
    const char *claim =
        lw_pool_format(&lab->pool, "The %s does not copy its training examples", models[m].name);
    if (!claim) return lw_fail_memory(err);
    lw_lab_claim(
        lab, !lw_clearly_below(&to_known, &to_unseen), claim,
        "its samples lie %.3f from them and %.3f from unseen digits; real digits lie %.3f away",
        to_known.mean, to_unseen.mean, real->mean);
    return show(lab, models[m].name, samples, known, nearest, err);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_digits digits;
    lw_matrix known, unseen;
    lw_moments real = {0};
    int64_t nearest[COUNT];
    LW_TRY(lw_lab_digits(lab, KNOWN, &digits, err));
    LW_TRY(lw_array_to_matrix(digits.train.inputs, LW_FLOAT32, &lab->pool, &known, err));
    LW_TRY(lw_array_to_matrix(digits.validation.inputs, LW_FLOAT32, &lab->pool, &unseen, err));
    LW_TRY(lw_nearest_images(lw_matrix_rows(unseen, 0, COUNT), known, nearest, &real, err));
    lw_lab_number(lab, real.mean, "unseen_to_training");
    for (int m = 0; m < LW_COUNT(models); m++)
        LW_TRY(examine(lab, m, &digits, known, unseen, &real, err));
    return LW_OK;
}

const lw_experiment lw_experiment_nearest = {
    "nearest", "Samples beside their nearest training examples", "mnist", run};
