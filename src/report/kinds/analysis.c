/* The result of lw_analyze. */
#include <math.h>
#include <string.h>

#include "report/kind.h"
#include "report/table.h"

enum { BAR_WIDTH = 12 };

static bool lists(const json_t *list, const json_t *item) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item)) return true;
    return false;
}

static const char *standing(const json_t *analysis, const json_t *layer) {
    const json_t *name = json_object_get(layer, "name");
    if (!lw_json_get(layer, "signal")) return "no signal";
    if (json_equal(name, json_object_get(analysis, "best"))) return "best";
    return lists(json_object_get(analysis, "tied"), name) ? "tied" : "";
}

static void add_row(lw_table *table, const json_t *analysis, const json_t *layer,
                    double largest_error) {
    static const char block[] = "█", bar[] = "████████████";
    double error = lw_json_get(layer, "estimated_error");
    int blocks = lw_json_get(layer, "signal") ? (int)lround(BAR_WIDTH * error / largest_error) : 0;
    lw_table_cell(table, "%s", lw_json_get_string(layer, "name"));
    lw_table_cell(table, "%.0f", lw_json_get(layer, "features"));
    lw_table_figure(table, lw_json_get(layer, "components"), lw_json_get(layer, "components_sd"),
                    0);
    lw_table_cell(table, "%s%.0f", lw_json_get(layer, "dimension_at_least") ? "≥ " : "",
                  lw_json_get(layer, "dimension"));
    lw_table_figure(table, lw_json_get(layer, "noise"), lw_json_get(layer, "noise_sd"), 3);
    lw_table_figure(table, error, lw_json_get(layer, "estimated_error_sd"), 3);
    lw_table_cell(table, "%.*s", blocks * (int)strlen(block), bar);
    lw_table_cell(table, "%s", standing(analysis, layer));
}

static void print_table(const json_t *analysis, const json_t *layers, lw_text *out) {
    double largest_error = 0.01;
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        if (lw_json_get(layer, "signal"))
            largest_error = fmax(largest_error, lw_json_get(layer, "estimated_error"));
    }
    lw_table table = {.alignment = "lrrrrrll"};
    lw_table_header(&table, "layer|features|components|dimension|noise|est. error||");
    for (size_t i = 0; i < json_array_size(layers); i++)
        add_row(&table, analysis, json_array_get(layers, i), largest_error);
    lw_table_text(&table, out);
    lw_table_free(&table);
}

static bool all_layers_have(const json_t *layers, const json_t *warning) {
    for (size_t i = 0; i < json_array_size(layers); i++)
        if (!lists(json_object_get(json_array_get(layers, i), "warnings"), warning)) return false;
    return true;
}

/* A warning that every layer has is printed once, without a name. */
static void print_warnings(const json_t *layers, lw_text *out) {
    const char *gap = "\n";
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i),
                     *warnings = json_object_get(layer, "warnings");
        for (size_t j = 0; j < json_array_size(warnings); j++) {
            bool shared = all_layers_have(layers, json_array_get(warnings, j));
            if (shared && i > 0) continue;
            lw_text_format(out, "%swarning: ", gap);
            lw_text_printable(out, shared ? "" : lw_json_get_string(layer, "name"));
            lw_text_format(out, "%s", shared ? "" : ": ");
            lw_text_printable(out, json_string_value(json_array_get(warnings, j)));
            lw_text_format(out, "\n");
            gap = "";
        }
    }
}

static void text(const lw_result *result, lw_text *out) {
    const json_t *analysis = result->json, *layers = json_object_get(analysis, "layers");
    double samples = lw_json_get(analysis, "samples"), rows = lw_json_get(analysis, "rows");
    double repeats = lw_json_get(result->settings, "repeats");
    if (samples < rows)
        lw_text_format(out, "%.0f of %.0f samples, %.0f repeat%s, ", samples, rows, repeats,
                       repeats == 1 ? "" : "s");
    else
        lw_text_format(out, "%.0f samples, ", samples);
    lw_text_printable(out, lw_json_get_string(analysis, "labels_read_as"));
    lw_text_format(out, "\n\n");
    print_table(analysis, layers, out);
    if (!lw_json_get_string(analysis, "best"))
        lw_text_format(out, "\nNo layer tells these labels from shuffled ones.\n");
    print_warnings(layers, out);
}

const lw_report_kind lw_report_analysis = {.text = text};
