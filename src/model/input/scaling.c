#include "model/input/scaling.h"

#include <math.h>

#include "data/moments.h"
#include "model/input/survey.h"
#include "model/kind.h"
#include "simd/draws.h"
#include "simd/real/affine.h"

enum { SAMPLE_ROWS = 2048, FEWEST_PIXELS = 16 };

static const double WHITE = 255, UNLIKE = 50;

/* Pixels share one range. Standardising each would blow up those that are nearly always blank. */
static bool look_like_pixels(const lw_survey *survey, int64_t count) {
    int64_t varying = 0, wide = 0;
    for (int64_t j = 0; j < count; j++) {
        double span = survey->most[j] - survey->least[j];
        varying += span > 0;
        wide += span >= (survey->high - survey->low) / 2;
    }
    return count >= FEWEST_PIXELS && 4 * wide >= 3 * varying;
}

/* 1 for values in [0, 1], and 255 for 8-bit ones. */
static lw_status find_white(const lw_loader *loader, const lw_survey *survey, double *white,
                            lw_error *err) {
    *white = survey->high <= 1 + 1e-6 ? 1 : WHITE;
    if (survey->low >= -1e-6 && (*white == 1 || (survey->whole && survey->high <= WHITE)))
        return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, loader->cells.array->file,
                      "the inputs range from %g to %g, but binary units need values from 0 to 1, "
                      "or whole numbers from 0 to 255; train with --scale range to rescale them",
                      survey->low, survey->high);
}

static void fill_scaling(lw_model *model, const lw_survey *survey, double white) {
    int64_t count = model->features;
    double mean = 0, within = 0, between = 0, *shift = model->shift.data;
    for (int64_t j = 0; j < count; j++) mean += survey->means[j] / (double)count;
    for (int64_t j = 0; j < count; j++) {
        within += survey->variances[j] / (double)count;
        between += pow(survey->means[j] - mean, 2) / (double)count;
    }
    for (int64_t j = 0; j < count; j++) {
        const double shifts[] = {0, 0, 0, survey->low, mean, survey->means[j], survey->means[j]};
        const double spreads[] = {1,
                                  1,
                                  white,
                                  survey->high - survey->low,
                                  sqrt(within + between),
                                  sqrt(within),
                                  sqrt(survey->variances[j])};
        double spread = spreads[model->input.scale];
        shift[j] = shifts[model->input.scale];
        lw_matrix_set(model->factor, 0, j, spread > 0 ? 1 / spread : 1);
    }
}

static lw_status fit_inputs(lw_loader *loader, lw_model *model, lw_pool *pool, lw_error *err) {
    lw_input_settings *settings = &model->input;
    lw_survey survey;
    double white = 1;
    int64_t rows =
        settings->scale == LW_SCALE_NONE ? LW_MIN(loader->rows, SAMPLE_ROWS) : loader->rows;
    LW_TRY(lw_survey_take(loader, false, rows, pool, &survey, err));
    if (settings->scale == LW_SCALE_AUTO)
        settings->scale = settings->binarize != LW_BINARIZE_NONE       ? LW_SCALE_UNIT
                          : look_like_pixels(&survey, model->features) ? LW_SCALE_GLOBAL
                                                                       : LW_SCALE_STANDARD;
    if (settings->scale == LW_SCALE_UNIT) LW_TRY(find_white(loader, &survey, &white, err));
    if (white > 1 && survey.high < WHITE / 4)
        LW_TRY(lw_layers_note(loader->data.layers,
                              lw_json_format("the largest input is only %g of 255; --scale range "
                                             "would stretch it to 1",
                                             survey.high),
                              err));
    fill_scaling(model, &survey, white);
    if (json_object_set_new(model->facts, "input_range",
                            lw_json_reals((double[]){survey.low, survey.high}, 2)) != 0)
        return lw_fail_memory(err);
    if (white == 1) return LW_OK;
    return lw_layers_note(loader->data.layers,
                          json_string("the inputs were read as 8-bit values, and divided by 255"),
                          err);
}

static lw_status inherit_inputs(lw_loader *loader, lw_model *model, const lw_model *init,
                                lw_error *err) {
    const lw_input_stage *stage = init->kind->stage;
    if (stage && stage->changes && stage->changes(init))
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
    json_t *range = json_object_get(init->facts, "input_range");
    if (range && json_object_set_new(model->facts, "input_range", json_deep_copy(range)) != 0)
        return lw_fail_memory(err);
    return lw_inputs_check_scale(loader, err);
}

void lw_outputs_fit_scale(const lw_labels *labels, bool shared, lw_model *model) {
    double *deviations = model->target_deviation.data, variance = 0;
    for (int64_t j = 0; j < model->outputs; j++) {
        lw_moments moments = {0};
        for (int64_t i = 0; i < labels->rows; i++)
            lw_moments_add(&moments, lw_labels_value(labels, i, j));
        lw_matrix_set(model->target_mean, 0, j, moments.mean);
        deviations[j] = lw_moments_deviation(&moments);
        variance += deviations[j] * deviations[j] / (double)model->outputs;
    }
    for (int64_t j = 0; j < model->outputs; j++) {
        double deviation = shared ? sqrt(variance) : deviations[j];
        deviations[j] = deviation > 0 ? deviation : 1;
    }
}

lw_status lw_inputs_fit_scale(lw_loader *loader, lw_model *model, const lw_model *init,
                              lw_error *err) {
    if (init) return inherit_inputs(loader, model, init, err);
    lw_pool pool = {0};
    lw_status status = fit_inputs(loader, model, &pool, err);
    lw_pool_free(&pool);
    return status;
}

static lw_status check_survey(lw_loader *loader, const lw_survey *survey, lw_error *err) {
    const lw_model *model = loader->model;
    if (model->input.scale == LW_SCALE_UNIT) {
        double white;
        LW_TRY(find_white(loader, survey, &white, err));
        loader->boost = round(1 / lw_matrix_get(model->factor, 0, 0)) / white;
        return LW_OK;
    }
    const json_t *range = json_object_get(model->facts, "input_range");
    double low = lw_json_number(json_array_get(range, 0));
    double high = lw_json_number(json_array_get(range, 1));
    double ratio = (survey->high - survey->low) / (high - low);
    bool telling = loader->rows * model->features >= 64;
    if (!(ratio > UNLIKE || (telling && ratio < 1 / UNLIKE))) return LW_OK;
    return lw_layers_note(loader->data.layers,
                          lw_json_format("these inputs range from %g to %g, and those of the "
                                         "training from %g to %g; are they in the same units?",
                                         survey->low, survey->high, low, high),
                          err);
}

lw_status lw_inputs_check_scale(lw_loader *loader, lw_error *err) {
    lw_pool pool = {0};
    lw_survey survey;
    bool strict = loader->model->input.scale == LW_SCALE_UNIT;
    int64_t rows = strict ? loader->rows : LW_MIN(loader->rows, SAMPLE_ROWS);
    lw_status status = lw_survey_take(loader, false, rows, &pool, &survey, err);
    if (status == LW_OK) status = check_survey(loader, &survey, err);
    lw_pool_free(&pool);
    return status;
}

static void draw_bits(const lw_draw_loops *draws, lw_random random, lw_matrix row) {
    if (row.type == LW_FLOAT32) {
        draws->bernoulli(&random, row.data, row.columns, row.data);
        return;
    }
    for (int64_t j = 0; j < row.columns; j++)
        lw_matrix_set(row, 0, j, lw_random_bits(&random) * 0x1p-32 < lw_matrix_get(row, 0, j));
}

void lw_inputs_binarize(const lw_model *model, const int64_t *rows, int64_t first, uint64_t draw,
                        lw_matrix features) {
    if (model->input.binarize == LW_BINARIZE_NONE) return;
    const lw_affine_loops *loops = lw_simd_affine(features.type);
    const lw_draw_loops *draws = lw_simd_draws();
    lw_random random = lw_random_stream(model->seed, "binarize", draw);
    for (int64_t i = 0; i < features.rows; i++) {
        lw_matrix row = lw_matrix_rows(features, i, 1);
        if (model->input.binarize == LW_BINARIZE_THRESHOLD)
            loops->threshold(row.data, row.columns);
        else
            draw_bits(draws, lw_draws_at(random, rows ? rows[i] : first + i, row.columns), row);
    }
}

void lw_scale_inputs(const lw_model *model, const int64_t *rows, int64_t first, uint64_t draw,
                     lw_matrix features) {
    const lw_affine_loops *loops = lw_simd_affine(features.type);
    for (int64_t i = 0; model->input.scale != LW_SCALE_NONE && i < features.rows; i++)
        loops->rescale(lw_matrix_row(features, i), features.columns, model->shift.data,
                       model->factor.data);
    lw_inputs_binarize(model, rows, first, draw, features);
}
