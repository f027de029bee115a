/* The result of lw_model_train. */
#include "report/text.h"

enum { SHOWN_ENTRIES = 8 };

static void print_history(const json_t *history, lw_text *out) {
    lw_table_field fields[] = {
        {"stage", "stage", "%.0f"},           {"step", "step", "%.0f"},
        {"epoch", "epoch", "%.1f"},           {"loss", "loss", "%.4g"},
        {"validation", "validation", "%.4g"}, {0},
    };
    for (lw_table_field *field = fields; field->title; field++)
        field->hidden = !lw_json_at(history, "0/%s", field->path);
    size_t count = json_array_size(history), shown = LW_MIN(count, SHOWN_ENTRIES);
    lw_table table = lw_table_of(NULL, fields);
    for (size_t i = 0; i < shown; i++)
        lw_table_record(&table, json_array_get(history, i * (count - 1) / LW_MAX(1, shown - 1)),
                        fields);
    lw_text_format(out, "\n");
    lw_table_print(table, out);
    lw_text_format(out, "\n");
}

static void print_summary(const lw_result *result, lw_text *out) {
    lw_report_architecture(result, out);
    lw_text_format(out, "%.0f rows", lw_json_get(result->json, "rows"));
    const char *labels = lw_json_get_string(result->json, "labels_read_as");
    if (labels) lw_text_format(out, ", ");
    if (labels) lw_text_printable(out, labels);
    if (json_object_get(result->json, "steps"))
        lw_text_format(out, ", %.0f steps", lw_json_get(result->json, "steps"));
    lw_text_format(out, ", %.1f s\n", lw_json_get(result->json, "seconds"));
}

static void text(const lw_result *result, lw_text *out) {
    const json_t *history = json_object_get(result->json, "history");
    print_summary(result, out);
    if (json_array_size(history) > 0) print_history(history, out);
    lw_report_figures(result, out);
}

static void draw_history(lw_page *page, const json_t *history, const char *key, const char *title) {
    if (!json_object_get(json_array_get(history, 0), key)) return;
    lw_figure figure = {.title = title, .x = {"step"}, .y = {key}};
    lw_figure_add(&figure, (lw_series){NULL, LW_LINE, (int64_t)json_array_size(history),
                                       lw_figure_numbers(&figure, history, "step"),
                                       lw_figure_numbers(&figure, history, key)});
    lw_page_figure(page, &figure);
}

/* One line for each layer of the entries' list `group`. */
static void draw_layers(lw_page *page, const json_t *history, const char *group, const char *key,
                        const char *title) {
    int64_t count = (int64_t)json_array_size(history);
    const json_t *last = json_object_get(json_array_get(history, count - 1), group);
    if (!json_object_get(json_array_get(last, 0), key)) return;
    lw_figure figure = {.title = title, .x = {"step"}, .y = {.log = true}, .ordered = true};
    double *steps = lw_figure_numbers(&figure, history, "step");
    double *values = LW_NEW(&figure.pool, double, count);
    for (size_t layer = 0; values && layer < json_array_size(last); layer++) {
        LW_JSON_EACH(i, entry, history)
            values[i] = lw_json_number_at(entry, "%s/%zu/%s", group, layer, key);
        const char *name = lw_json_string_at(last, "%zu/name", layer);
        lw_figure_add(&figure, (lw_series){name, LW_LINE, count, steps, values});
    }
    lw_page_figure(page, &figure);
}

static void write_page(const lw_result *result, lw_page *page) {
    const json_t *history = json_object_get(result->json, "history");
    lw_page_title(page, "Training: %s", lw_json_get_string(result->json, "kind"));
    lw_report_as_code(print_summary, result, page);
    draw_history(page, history, "loss", "Training loss");
    draw_history(page, history, "validation", "Validation");
    draw_layers(page, history, "layers", "activation_sd", "Spread of the activations");
    draw_layers(page, history, "layers", "gradient_rms", "Size of the backpropagated gradient");
    draw_layers(page, history, "analysis", "noise", "Noise");
    draw_layers(page, history, "analysis", "components", "Components");
}

const lw_report_kind lw_report_training = {.text = text, .page = write_page};
