#include <math.h>
#include <stdio.h>
#include <string.h>

#include "report/analysis/parts.h"

bool lw_json_lists(const json_t *list, const json_t *item) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item)) return true;
    return false;
}

int lw_layer_position(const json_t *layers, const json_t *name) {
    LW_JSON_EACH(i, layer, layers)
        if (json_equal(json_object_get(layer, "name"), name)) return (int)i;
    return -1;
}

const json_t *lw_best_layer(const json_t *analysis) {
    const json_t *layers = json_object_get(analysis, "layers");
    int best = lw_layer_position(layers, json_object_get(analysis, "best"));
    return best < 0 ? NULL : json_array_get(layers, best);
}

bool lw_has_models(const json_t *analysis) {
    size_t count = json_array_size(json_object_get(analysis, "models"));
    return count > 1 && count < json_array_size(json_object_get(analysis, "layers"));
}

int64_t lw_target_count(const json_t *analysis) {
    return (int64_t)json_array_size(json_object_get(analysis, "target_best"));
}

int64_t lw_targets_won(const json_t *analysis, int layer) {
    const json_t *scores = lw_json_at(analysis, "layers/%d/target_scores", layer);
    int64_t count = 0;
    LW_JSON_EACH(j, best, json_object_get(analysis, "target_best"))
        count += lw_json_number(best) == layer && lw_json_number(json_array_get(scores, j)) > 0;
    return count;
}

void lw_score_cell(lw_table *table, const json_t *layer, const char *key, lw_score_format format) {
    lw_table_estimate(table, format.factor * lw_json_get(layer, key),
                      format.factor * lw_json_number_at(layer, "%s_se", key), format.decimals);
}

static void add_figure(lw_table *table, const json_t *layer, const char *key, int decimals) {
    char spread[64];
    snprintf(spread, sizeof spread, "%s_sd", key);
    lw_table_figure(table, lw_json_get(layer, key), lw_json_get(layer, spread), decimals);
}

lw_score_format lw_score_format_of(const json_t *analysis) {
    const char *metric = lw_json_get_string(analysis, "metric");
    if (!metric || strcmp(metric, "r2") == 0)
        return (lw_score_format){metric ? "R²" : NULL, "", 1, 3};
    return (lw_score_format){strcmp(metric, "balanced_accuracy") == 0   ? "balanced accuracy"
                             : strcmp(metric, "average_precision") == 0 ? "average precision"
                                                                        : "accuracy",
                             "%", 100, 1};
}

/* The figures beside the score. A terminal shows the first two, and what a finding quotes. */
static const struct {
    const char *key, *title;
    int decimals;
} FIGURES[] = {{"noise", "noise", 3},
               {"components", "components", 0},
               {"estimated_error", "est. error", 3},
               {"dimension", "dimension", 0},
               {"features", "features", 0}};

static bool is_shown(const json_t *analysis, int figure, bool in_full) {
    bool any = false;
    LW_JSON_EACH(i, layer, json_object_get(analysis, "layers"))
        any |= json_is_number(json_object_get(layer, FIGURES[figure].key));
    return any &&
           (in_full || figure < 2 + json_is_number(json_object_get(analysis, "more_labels_gain")));
}

/* The way that the layer has come from guessing to a perfect score. */
static double progress_of(const json_t *analysis, const json_t *layer) {
    double chance = lw_json_get(analysis, "chance");
    if (!lw_json_get(layer, "signal")) return 0;
    return isnan(chance) ? 1 - lw_json_get(layer, "estimated_error")
                         : (lw_json_get(layer, "score") - chance) / (1 - chance);
}

static void add_score_columns(lw_table *table, const json_t *analysis) {
    lw_table_column(table, 'r', lw_score_format_of(analysis).title);
    if (json_object_get(analysis, "baseline")) lw_table_column(table, 'r', "gain");
    if (json_object_get(analysis, "test_samples")) lw_table_column(table, 'r', "on test set");
}

static void add_scores(lw_table *table, const json_t *analysis, const json_t *layer) {
    lw_score_format format = lw_score_format_of(analysis);
    lw_score_cell(table, layer, "score", format);
    if (json_object_get(analysis, "baseline")) lw_score_cell(table, layer, "gain", format);
    if (json_object_get(analysis, "test_samples"))
        lw_score_cell(table, layer, "test_score", format);
}

static void add_layer(lw_table *table, const json_t *analysis, int index, const bool *shown) {
    const json_t *layer = lw_json_at(analysis, "layers/%d", index);
    lw_score_format format = lw_score_format_of(analysis);
    bool signal = lw_json_get(layer, "signal"), best = layer == lw_best_layer(analysis);
    bool tied = lw_json_lists(json_object_get(analysis, "tied"), json_object_get(layer, "name"));
    lw_table_cell(table, "%s", lw_json_get_string(layer, "name"));
    if (format.title) add_scores(table, analysis, layer);
    if (lw_target_count(analysis))
        lw_table_figure(table, (double)lw_targets_won(analysis, index), NAN, 0);
    for (int k = 0; k < LW_COUNT(FIGURES); k++) {
        if (shown[k] && strcmp(FIGURES[k].key, "dimension") == 0 &&
            lw_json_get(layer, "dimension_at_least"))
            lw_table_cell(table, "≥ %.0f", lw_json_get(layer, "dimension"));
        else if (shown[k])
            add_figure(table, layer, FIGURES[k].key, FIGURES[k].decimals);
    }
    lw_table_bar(table, progress_of(analysis, layer));
    lw_table_cell(table, "%s", !signal ? "no signal" : best ? "best" : tied ? "tied" : "");
    if (best) lw_table_mark(table);
}

lw_table lw_layers_table(const json_t *analysis, bool in_full) {
    const char *score = lw_score_format_of(analysis).title;
    bool shown[LW_COUNT(FIGURES)];
    lw_table table = {0};
    lw_table_column(&table, 'l', "layer");
    if (score) add_score_columns(&table, analysis);
    if (lw_target_count(analysis)) lw_table_column(&table, 'r', "best for");
    for (int k = 0; k < LW_COUNT(FIGURES); k++) {
        shown[k] = is_shown(analysis, k, in_full || !score);
        if (shown[k]) lw_table_column(&table, 'r', FIGURES[k].title);
    }
    lw_table_column(&table, 'l', "");
    lw_table_column(&table, 'l', "");
    LW_JSON_EACH(i, layer, json_object_get(analysis, "layers"))
        add_layer(&table, analysis, (int)i, shown);
    return table;
}

lw_table lw_models_table(const json_t *analysis) {
    const json_t *layers = json_object_get(analysis, "layers");
    lw_table table = {0};
    if (!lw_has_models(analysis)) return table;
    lw_table_column(&table, 'l', "model");
    lw_table_column(&table, 'l', "best layer");
    add_score_columns(&table, analysis);
    LW_JSON_EACH(i, model, json_object_get(analysis, "models")) {
        const char *name = lw_json_get_string(model, "name"),
                   *best = lw_json_get_string(model, "best");
        lw_table_cell(&table, "%s", *name ? name : "-");
        lw_table_cell(&table, "%s", *name ? best + strlen(name) + 1 : best);
        add_scores(
            &table, analysis,
            json_array_get(layers, lw_layer_position(layers, json_object_get(model, "best"))));
    }
    return table;
}

/* A measure is whatever number has a spread beside it, and is none of the usual figures. */
static bool is_measure(const json_t *layer, const char *key) {
    for (int k = 0; k < LW_COUNT(FIGURES); k++)
        if (strcmp(key, FIGURES[k].key) == 0) return false;
    return json_is_number(json_object_get(layer, key)) && strcmp(key, "auc") != 0 &&
           (lw_json_at(layer, "%s_sd", key) || strcmp(key, "suspect_count") == 0);
}

lw_table lw_measures_table(const json_t *analysis) {
    const json_t *layers = json_object_get(analysis, "layers");
    json_t *first = json_array_get(layers, 0), *value;
    const char *key;
    lw_table table = {0};
    json_object_foreach(first, key, value) {
        if (!is_measure(first, key)) continue;
        char title[64];
        snprintf(title, sizeof title, "%s", key);
        for (char *gap; (gap = strchr(title, '_'));) *gap = ' ';
        if (table.count == 0) lw_table_column(&table, 'l', "layer");
        lw_table_column(&table, 'r', title);
    }
    for (size_t i = 0; table.count > 0 && i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        lw_table_cell(&table, "%s", lw_json_get_string(layer, "name"));
        json_object_foreach(first, key, value) {
            if (is_measure(first, key))
                add_figure(&table, layer, key,
                           strstr(key, "_count")                             ? 0
                           : strstr(key, "dimension") || strstr(key, "rank") ? 1
                                                                             : 3);
        }
    }
    return table;
}

lw_table lw_class_errors_table(const json_t *analysis) {
    const json_t *layers = json_object_get(analysis, "layers");
    const json_t *names = json_object_get(analysis, "label_names");
    lw_table table = {0};
    if (!json_object_get(json_array_get(layers, 0), "class_errors")) return table;
    lw_table_column(&table, 'l', "label");
    for (size_t j = 0; j < json_array_size(layers); j++)
        lw_table_column(&table, 'r', lw_json_get_string(json_array_get(layers, j), "name"));
    for (size_t i = 0; i < json_array_size(names); i++) {
        lw_table_cell(&table, "%s", json_string_value(json_array_get(names, i)));
        for (size_t j = 0; j < json_array_size(layers); j++) {
            const json_t *errors = json_object_get(json_array_get(layers, j), "class_errors");
            lw_table_figure(&table, lw_json_number(json_array_get(errors, i)), NAN, 3);
        }
    }
    return table;
}

static void add_label(lw_table *table, const json_t *label) {
    if (json_is_string(label))
        lw_table_cell(table, "%s", json_string_value(label));
    else
        lw_table_cell(table, "%.6g", lw_json_number(label));
}

lw_table lw_suspects_table(const json_t *layer, int64_t most) {
    const json_t *suspects = json_object_get(layer, "suspects");
    bool numeric = json_object_get(json_array_get(suspects, 0), "target");
    lw_table table = {.alignment = numeric ? "rlrrr" : "rllr"};
    if (json_array_size(suspects) == 0) return table;
    lw_table_header(&table, numeric ? "row (from 0)|target|label|looks like|score"
                                    : "row (from 0)|label|looks like|score");
    for (int64_t i = 0; i < LW_MIN((int64_t)json_array_size(suspects), most); i++) {
        const json_t *suspect = json_array_get(suspects, i);
        add_figure(&table, suspect, "row", 0);
        if (numeric) add_label(&table, json_object_get(suspect, "target"));
        add_label(&table, json_object_get(suspect, "label"));
        add_label(&table, json_object_get(suspect, "predicted"));
        add_figure(&table, suspect, "score", 2);
    }
    return table;
}
