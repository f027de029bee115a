#include "model/input/scaling.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_ROWS = 2048, FEWEST_PIXELS = 16 };

static const double WHITE = 255, UNLIKE = 50;

typedef struct {
    lw_statistics of; /* each feature */
    double low, high; /* of all values */
    bool whole;       /* all are whole numbers */
} input_summary;

/* Of the first `rows`, in the user's units. */
static lw_status summarise(const lw_loader *loader, int64_t rows, lw_pool *pool,
                           input_summary *summary, lw_error *err) {
    bool integers =
        loader->cells.array->type > LW_BFLOAT16 && !lw_model_preprocesses(loader->model);
    *summary = (input_summary){.low = INFINITY, .high = -INFINITY, .whole = true};
    summary->of =
        lw_loader_statistics(loader, false, rows, integers ? NULL : &summary->whole, pool);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t j = 0; j < summary->of.columns; j++) {
        summary->low = fmin(summary->low, summary->of.least[j]);
        summary->high = fmax(summary->high, summary->of.most[j]);
    }
    return LW_OK;
}

/* Pixels share one range. Standardising each would blow up those that are nearly always blank. */
static bool look_like_pixels(const input_summary *summary, int64_t count) {
    int64_t varying = 0, wide = 0;
    for (int64_t j = 0; j < count; j++) {
        double span = summary->of.most[j] - summary->of.least[j];
        varying += span > 0;
        wide += span >= (summary->high - summary->low) / 2;
    }
    return count >= FEWEST_PIXELS && 4 * wide >= 3 * varying;
}

/* Whole numbers that stay this far below white are codes or counts, and no 8-bit picture. */
static bool look_like_counts(const input_summary *summary) {
    return summary->whole && summary->low >= 0 && summary->high > 1 && summary->high < WHITE / 4;
}

/* 1 for values in [0, 1], and 255 for 8-bit ones. */
static lw_status find_white(const lw_loader *loader, const input_summary *summary, double *white,
                            lw_error *err) {
    *white = summary->high <= 1 + 1e-6 ? 1 : WHITE;
    if (summary->low >= -1e-6 && (*white == 1 || (summary->whole && summary->high <= WHITE)))
        return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, loader->cells.array->file,
                      "the inputs range from %g to %g, but binary units need values from 0 to 1, "
                      "or whole numbers from 0 to 255; train with --scale range to rescale them",
                      summary->low, summary->high);
}

static void fill_scaling(lw_model *model, const input_summary *summary, double white) {
    int64_t count = model->features;
    double mean = 0, within = 0, between = 0, *shift = model->shift.data;
    for (int64_t j = 0; j < count; j++) mean += summary->of.means[j] / (double)count;
    for (int64_t j = 0; j < count; j++) {
        within += pow(summary->of.deviations[j], 2) / (double)count;
        between += pow(summary->of.means[j] - mean, 2) / (double)count;
    }
    double usual = lw_statistics_median_deviation(&summary->of, shift);
    for (int64_t j = 0; j < count; j++) {
        const double shifts[] = {0,
                                 0,
                                 0,
                                 summary->low,
                                 mean,
                                 summary->of.means[j],
                                 summary->of.means[j],
                                 summary->of.means[j]};
        const double spreads[] = {1,
                                  1,
                                  white,
                                  summary->high - summary->low,
                                  sqrt(within + between),
                                  sqrt(within),
                                  summary->of.deviations[j],
                                  fmax(summary->of.deviations[j], usual)};
        double spread = spreads[model->input.scale];
        shift[j] = shifts[model->input.scale];
        lw_matrix_set(model->factor, 0, j, isfinite(1 / spread) ? 1 / spread : 1);
    }
}

static lw_status fit_inputs(lw_loader *loader, lw_model *model, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_input_settings *settings = &model->input;
    input_summary summary;
    double white = 1;
    int64_t rows =
        settings->scale == LW_SCALE_NONE ? LW_MIN(loader->rows, SAMPLE_ROWS) : loader->rows;
    LW_TRY(summarise(loader, rows, &pool, &summary, err));
    if (settings->scale == LW_SCALE_AUTO)
        settings->scale = settings->binarize != LW_BINARIZE_NONE        ? LW_SCALE_UNIT
                          : look_like_pixels(&summary, model->features) ? LW_SCALE_GLOBAL
                                                                        : LW_SCALE_STANDARD;
    const lw_option *asked = lw_options_find(model->options, "scale");
    if (settings->scale == LW_SCALE_UNIT && look_like_counts(&summary) &&
        !(asked && strcmp(asked->value, "unit") == 0)) {
        settings->scale = LW_SCALE_RANGE;
        lw_note(&loader->data.layers->notes, "the inputs range from %g to %g, which became 0 and 1",
                summary.low, summary.high);
    }
    if (settings->scale == LW_SCALE_UNIT) LW_TRY(find_white(loader, &summary, &white, err));
    if (white > 1 && summary.high < WHITE / 4)
        lw_note(&loader->data.layers->notes,
                "the largest input is only %g of 255; --scale range "
                "would stretch it to 1",
                summary.high);
    /* Its own deviation would set a rare level far from all other rows. With this one, two levels
     * lie as far apart as two rows do in a standardised feature, on average. */
    for (int64_t j = LW_MAX(model->features - loader->indicators, 0);
         settings->scale == LW_SCALE_STANDARD && j < model->features; j++)
        summary.of.deviations[j] = 1;
    fill_scaling(model, &summary, white);
    model->input_range = (lw_list){2, {summary.low, summary.high}};
    if (white == 1) return LW_OK;
    lw_note(&loader->data.layers->notes,
            "the inputs were read as 8-bit values, and divided by 255");
    return LW_OK;
}

static lw_status inherit_inputs(lw_loader *loader, lw_model *model, const lw_model *init,
                                lw_error *err) {
    if (lw_model_preprocesses(init))
        return lw_fail(err, LW_ERR_DATA,
                       "the model of --init cuts or whitens its inputs first; encode the inputs "
                       "with it, and train on one of its layers");
    if (init->features != model->features)
        return lw_fail(err, LW_ERR_DATA, "the model of --init takes %.0f features, not %.0f",
                       (double)init->features, (double)model->features);
    model->input.scale = init->input.scale;
    if (init->input.binarize == LW_BINARIZE_THRESHOLD &&
        !lw_options_find(model->options, "binarize"))
        model->input.binarize = LW_BINARIZE_THRESHOLD;
    lw_matrix_copy(model->shift, init->shift);
    lw_matrix_copy(model->factor, init->factor);
    model->input_range = init->input_range;
    return lw_inputs_check_scale(loader, err);
}

lw_status lw_inputs_rescale(const lw_loader *loader, lw_model *model, lw_input_scale scale,
                            lw_error *err) {
    LW_LOCAL_POOL(pool);
    input_summary summary;
    LW_TRY(summarise(loader, loader->rows, &pool, &summary, err));
    model->input.scale = scale;
    fill_scaling(model, &summary, 1);
    return LW_OK;
}

lw_status lw_outputs_fit_scale(const lw_labels *labels, bool shared, lw_model *model,
                               lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_statistics targets = lw_statistics_of(labels->values, &pool);
    if (pool.failed) return lw_fail_memory(err);
    double variance = 0, bessel = sqrt((double)labels->rows / (double)(labels->rows - 1));
    for (int64_t j = 0; j < model->outputs; j++)
        variance += pow(targets.deviations[j], 2) / (double)model->outputs;
    for (int64_t j = 0; j < model->outputs; j++) {
        double deviation = bessel * (shared ? sqrt(variance) : targets.deviations[j]);
        lw_matrix_set(model->target_mean, 0, j, targets.means[j]);
        lw_matrix_set(model->target_deviation, 0, j, deviation > 0 ? deviation : 1);
    }
    return LW_OK;
}

lw_status lw_inputs_fit_scale(lw_loader *loader, lw_model *model, const lw_model *init,
                              lw_error *err) {
    return init ? inherit_inputs(loader, model, init, err) : fit_inputs(loader, model, err);
}

lw_status lw_inputs_check_scale(lw_loader *loader, lw_error *err) {
    const lw_model *model = loader->model;
    LW_LOCAL_POOL(pool);
    input_summary summary;
    bool strict = model->input.scale == LW_SCALE_UNIT;
    LW_TRY(summarise(loader, strict ? loader->rows : LW_MIN(loader->rows, SAMPLE_ROWS), &pool,
                     &summary, err));
    if (strict) {
        double white;
        LW_TRY(find_white(loader, &summary, &white, err));
        double trained = round(1 / lw_matrix_get(model->factor, 0, 0));
        if (trained == 1 && look_like_counts(&summary))
            return lw_fail_in(err, LW_ERR_DATA, loader->cells.array->file,
                              "the model was trained on values from 0 to 1, and these are whole "
                              "numbers up to %g; scale them as the training inputs were",
                              summary.high);
        loader->boost = trained / white;
        return LW_OK;
    }
    if (model->input_range.count != 2) return LW_OK;
    double low = model->input_range.values[0], high = model->input_range.values[1];
    double ratio = (summary.high - summary.low) / (high - low);
    bool telling = loader->rows * model->features >= 64;
    if (!(ratio > UNLIKE || (telling && ratio < 1 / UNLIKE))) return LW_OK;
    lw_note(&loader->data.layers->notes,
            "these inputs range from %g to %g, and those of the "
            "training from %g to %g; are they in the same units?",
            summary.low, summary.high, low, high);
    return LW_OK;
}
