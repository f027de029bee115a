#include <math.h>
#include <stdio.h>

#include "report/analysis/parts.h"

bool lw_json_lists(const json_t *list, const json_t *item) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item)) return true;
    return false;
}

const json_t *lw_best_layer(const json_t *analysis) {
    const json_t *layers = json_object_get(analysis, "layers");
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        if (json_equal(json_object_get(layer, "name"), json_object_get(analysis, "best")))
            return layer;
    }
    return NULL;
}

static void add_figure(lw_table *table, const json_t *layer, const char *key, int decimals) {
    char spread[64];
    snprintf(spread, sizeof spread, "%s_sd", key);
    lw_table_figure(table, lw_json_get(layer, key), lw_json_get(layer, spread), decimals);
}

static void add_layer(lw_table *table, const json_t *analysis, const json_t *layer,
                      double largest_error) {
    bool signal = lw_json_get(layer, "signal"), best = layer == lw_best_layer(analysis);
    bool tied = lw_json_lists(json_object_get(analysis, "tied"), json_object_get(layer, "name"));
    lw_table_cell(table, "%s", lw_json_get_string(layer, "name"));
    add_figure(table, layer, "features", 0);
    add_figure(table, layer, "components", 0);
    lw_table_cell(table, "%s%.0f", lw_json_get(layer, "dimension_at_least") ? "≥ " : "",
                  lw_json_get(layer, "dimension"));
    add_figure(table, layer, "noise", 3);
    add_figure(table, layer, "estimated_error", 3);
    lw_table_bar(table, signal ? lw_json_get(layer, "estimated_error") / largest_error : 0);
    lw_table_cell(table, "%s", !signal ? "no signal" : best ? "best" : tied ? "tied" : "");
    if (best) lw_table_mark(table);
}

lw_table lw_layers_table(const json_t *analysis) {
    const json_t *layers = json_object_get(analysis, "layers");
    double largest_error = 0.01;
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        if (lw_json_get(layer, "signal"))
            largest_error = fmax(largest_error, lw_json_get(layer, "estimated_error"));
    }
    lw_table table = {.alignment = "lrrrrrll"};
    lw_table_header(&table, "layer|features|components|dimension|noise|est. error||");
    for (size_t i = 0; i < json_array_size(layers); i++)
        add_layer(&table, analysis, json_array_get(layers, i), largest_error);
    return table;
}

lw_table lw_measures_table(const json_t *analysis) {
    static const struct {
        const char *key, *title;
        int decimals;
    } columns[] = {{"ridge_error", "ridge error", 3},
                   {"knn_error", "k-NN error", 3},
                   {"loo_error", "LOO error", 3},
                   {"loo_dimension", "LOO dimension", 0},
                   {"effective_dimension", "effective dimension", 1},
                   {"suspect_count", "suspects", 0}};
    const json_t *layers = json_object_get(analysis, "layers"), *first = json_array_get(layers, 0);
    lw_table table = {0};
    for (int j = 0; j < LW_COUNT(columns); j++) {
        if (!json_object_get(first, columns[j].key)) continue;
        if (table.count == 0) lw_table_column(&table, 'l', "layer");
        lw_table_column(&table, 'r', columns[j].title);
    }
    for (size_t i = 0; table.count > 0 && i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        lw_table_cell(&table, "%s", lw_json_get_string(layer, "name"));
        for (int j = 0; j < LW_COUNT(columns); j++)
            if (json_object_get(first, columns[j].key))
                add_figure(&table, layer, columns[j].key, columns[j].decimals);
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
