#include "experiments/profile.h"

const char *const lw_layer_names[] = {"input", "layer 1", "layer 2", "layer 3", "layer 4"};

static lw_status read_profile(lw_replicate *rep, const json_t *analysis, lw_layer_profile *profile,
                              lw_error *err) {
    const json_t *layers = json_object_get(analysis, "layers");
    *profile =
        (lw_layer_profile){(int)LW_MIN(json_array_size(layers), LW_MOST_PROFILED),
                           .rank = (int64_t)json_array_size(lw_json_at(layers, "0/curve")) - 1};
    for (int l = 0; l < profile->count; l++) {
        const json_t *layer = json_array_get(layers, l);
        const json_t *logistic = json_object_get(layer, "logistic_curve");
        double *curve = LW_NEW(&rep->pool, double, profile->rank + 1);
        if (!curve) return lw_fail_memory(err);
        for (int64_t d = 0; d <= profile->rank; d++)
            curve[d] = lw_json_number(json_array_get(json_object_get(layer, "curve"), d));
        profile->curves[l] = curve;
        profile->names[l] = lw_rep_text(rep, "%s", lw_json_get_string(layer, "name"));
        profile->features[l] = lw_json_get(layer, "features");
        profile->noise[l] = lw_json_get(layer, "noise");
        profile->components[l] = lw_json_get(layer, "components");
        profile->dimension[l] = lw_json_get(layer, "dimension");
        profile->auc[l] = lw_json_get(layer, "auc");
        profile->estimated_error[l] = lw_json_get(layer, "estimated_error");
        profile->logistic_error[l] =
            lw_json_number(json_array_get(logistic, json_array_size(logistic) - 1));
    }
    return LW_OK;
}

lw_status lw_rep_analyze(lw_replicate *rep, const lw_layers *layers, const lw_array *labels,
                         lw_layer_profile *profile, lw_error *err, const char *words, ...) {
    LW_REP_FORMAT(text, words);
    lw_options *options;
    lw_array *shuffled = NULL;
    lw_result *result;
    LW_TRY(lw_rep_options(rep, &options, err, "unscaled held-out=rows repeats=%d %s",
                          rep->full ? 5 : 1, text));
    if (rep->control == LW_SHUFFLED_LABELS) LW_TRY(lw_rep_shuffle(rep, labels, &shuffled, err));
    LW_TRY(lw_analyze(layers, shuffled ? shuffled : labels, options, &result, err));
    lw_status status = read_profile(rep, result->json, profile, err);
    lw_result_free(result);
    return status;
}

void lw_rep_curves(lw_replicate *rep, const lw_layer_profile *profile, int64_t rank,
                   const char *title) {
    lw_figure figure = {
        .title = title, .x = {"dimensions d"}, .y = {"error e(d)", .high = 1}, .ordered = true};
    for (int l = 0; l < profile->count; l++)
        lw_figure_add(&figure,
                      (lw_series){profile->names[l], LW_LINE, LW_MIN(rank, profile->rank) + 1,
                                  .y = profile->curves[l]});
    lw_rep_figure(rep, &figure);
}

lw_by_layer lw_profile_errors(const lw_layer_profile *profile, int64_t d) {
    lw_by_layer errors = {profile->count};
    for (int l = 0; l < errors.count; l++)
        errors.values[l] = d <= profile->rank ? profile->curves[l][d] : NAN;
    return errors;
}

lw_by_layer lw_profile_dimensions(const lw_layer_profile *profile, double error) {
    lw_by_layer dimensions = {profile->count};
    for (int l = 0; l < dimensions.count; l++) {
        int64_t d = 0;
        while (d < profile->rank && !(profile->curves[l][d] <= error)) d++;
        dimensions.values[l] = (double)d;
    }
    return dimensions;
}

lw_status lw_rep_similarity(lw_replicate *rep, const lw_layers *layers, int64_t d,
                            lw_by_layer *similarity, lw_error *err) {
    lw_options *options;
    lw_result *result;
    LW_TRY(lw_rep_options(rep, &options, err, "rank=%lld", (long long)d));
    LW_TRY(lw_compare(layers, NULL, options, &result, err));
    similarity->count = (int)LW_MIN(layers->count, LW_MOST_PROFILED);
    for (int l = 0; l < similarity->count; l++)
        similarity->values[l] = lw_result_number(result, "similarity/0/%d", l);
    lw_result_free(result);
    return LW_OK;
}

lw_figure lw_layer_figure(const char *title, const char *y_label) {
    return (lw_figure){.title = title,
                       .x = {.names = lw_layer_names, .count = LW_COUNT(lw_layer_names)},
                       .y = {y_label}};
}

void lw_rep_add_layers(lw_replicate *rep, lw_figure *figure, const char *name,
                       lw_by_layer figures) {
    lw_figure_add(figure, (lw_series){name, LW_PATH, figures.count, .y = figures.values});
    lw_rep_numbers(rep, figures.values, figures.count, "%s: %s", figure->title, name);
}
