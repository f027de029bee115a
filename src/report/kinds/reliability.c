/* The result of lw_reliability. */
#include <math.h>
#include <string.h>

#include "report/text.h"

/* Rows listed in a terminal and on a page. */
enum { PRINTED_ROWS = 10, PAGE_ROWS = 50 };

/* An error curve has a point for each hundredth of the rows. */
static const char error_of_half[] = "evaluation/error_kept/49";

static bool is(const json_t *object, const char *key, const char *word) {
    const char *value = lw_json_get_string(object, key);
    return value && strcmp(value, word) == 0;
}

static const json_t *item(const json_t *object, const char *key, size_t index) {
    return json_array_get(json_object_get(object, key), index);
}

static const char *method_title(const json_t *top) {
    if (is(top, "method", "gp")) return "Gaussian process";
    if (is(top, "method", "ridge")) return "kernel ridge regression";
    return is(top, "method", "parzen") ? "Parzen window" : "local RDE";
}

static const char *error_title(const json_t *top) {
    return is(top, "task", "classify") ? "error" : "RMSE";
}

static const char *evaluated_rows(const json_t *top) {
    const json_t *evaluation = json_object_get(top, "evaluation");
    if (is(evaluation, "of", "predictions")) return "predictions for the test rows";
    return is(evaluation, "on", "test") ? "test rows" : "training rows, each left out in turn";
}

static void add_number(lw_table *table, double value) {
    lw_table_cell(table, isnan(value) ? "-" : "%.4g", value);
}

static lw_table layers_table(const json_t *top) {
    const json_t *layers = json_object_get(top, "layers");
    bool classes = is(top, "task", "classify");
    const lw_table_field fields[] = {
        {"layer", "name", .is_text = true},
        {"features", "features", "%.0f"},
        {"locality", "locality", "%.4g", .hidden = isnan(lw_json_get(top, "locality"))},
        {"sigma", "sigma", "%.4g", .hidden = isnan(lw_json_get(top, "sigma"))},
        {"lambda", "lambda", "%.4g", .hidden = isnan(lw_json_get(top, "lambda"))},
        {error_title(top), "evaluation/error", "%.4g"},
        {"in surer half", error_of_half, "%.4g"},
        {"AUROC", "evaluation/auroc", .decimals = 3, .hidden = !classes},
        {"in 90% interval", "evaluation/coverage_90", .decimals = 3,
         .hidden = !lw_json_at(top, "evaluation/coverage_90")},
        {"within 2 sd", "evaluation/coverage", .decimals = 3, .hidden = classes},
        {0},
    };
    lw_table table = lw_table_of(NULL, fields);
    lw_table_column(&table, 'l', "");
    LW_JSON_EACH(i, layer, layers) {
        bool best =
            json_array_size(layers) > 1 && is(top, "best", lw_json_get_string(layer, "name"));
        lw_table_record(&table, layer, fields);
        lw_table_cell(&table, "%s", best ? "best" : "");
        if (best) lw_table_mark(&table);
    }
    return table;
}

/* Of several targets, the first stands for the row. */
static double figure_of(const json_t *top, const char *key, size_t row) {
    const json_t *value = item(top, key, row);
    return lw_json_number(json_is_array(value) ? json_array_get(value, 0) : value);
}

static int list_doubted(const json_t *top, size_t *rows, int wanted) {
    const char *key = json_object_get(top, "distrust") ? "distrust" : "variance";
    int count = 0;
    for (size_t row = 0; row < json_array_size(json_object_get(top, key)); row++) {
        double doubt = figure_of(top, key, row);
        if (isnan(doubt) || (count == wanted && doubt <= figure_of(top, key, rows[count - 1])))
            continue;
        int at = count < wanted ? count++ : count - 1;
        for (; at > 0 && figure_of(top, key, rows[at - 1]) < doubt; at--) rows[at] = rows[at - 1];
        rows[at] = row;
    }
    return count;
}

static lw_table doubted_table(const json_t *top, int wanted) {
    lw_table table = {0};
    size_t rows[PAGE_ROWS];
    int count = list_doubted(top, rows, wanted);
    bool classes = is(top, "task", "classify"), distrust = json_object_get(top, "distrust");
    bool several = json_is_array(item(top, "variance", 0));
    lw_table_column(&table, 'r', "row");
    lw_table_column(&table, classes ? 'l' : 'r',
                    classes   ? "likeliest class"
                    : several ? "first mean"
                              : "mean");
    lw_table_column(&table, 'r', "variance");
    if (classes) lw_table_column(&table, 'r', "p-value");
    if (distrust) lw_table_column(&table, 'r', "distrust");
    lw_table_column(&table, 'l', "");
    for (int i = 0; i < count; i++) {
        lw_table_cell(&table, "%zu", rows[i] + 1);
        if (classes)
            lw_table_cell(&table, "%s", json_string_value(item(top, "predicted", rows[i])));
        else
            add_number(&table, figure_of(top, "mean", rows[i]));
        add_number(&table, figure_of(top, "variance", rows[i]));
        if (classes) lw_table_figure(&table, figure_of(top, "p_value", rows[i]), NAN, 3);
        if (distrust) add_number(&table, figure_of(top, "distrust", rows[i]));
        lw_table_cell(&table, "%s",
                      json_is_true(item(top, "far", rows[i])) ? "far from the data" : "");
    }
    return table;
}

static void print_warnings(const json_t *layers, lw_text *out) {
    int printed = 0;
    bool several = json_array_size(layers) > 1;
    LW_JSON_EACH(i, layer, layers)
        LW_JSON_EACH(j, warning, json_object_get(layer, "warnings")) {
            if (printed++ == 0) lw_text_format(out, "\n");
            lw_report_line(out, "warning: %s%s%s", several ? lw_json_get_string(layer, "name") : "",
                           several ? ": " : "", json_string_value(warning));
        }
}

static void text(const lw_result *result, lw_text *out) {
    const json_t *top = result->json;
    lw_report_line(out, "%s: %.0f training rows, %.0f test rows, %s", method_title(top),
                   lw_json_get(top, "training_rows"), lw_json_get(top, "test_rows"),
                   lw_json_get_string(top, "labels_read_as"));
    lw_text_format(out, "\nJudged on %.0f %s:\n", lw_json_number_at(top, "evaluation/rows"),
                   evaluated_rows(top));
    lw_table_print(layers_table(top), out);
    lw_text_format(out,
                   "\nThe test rows to trust least, counted from 1 (--out writes them all):\n");
    lw_table_print(doubted_table(top, PRINTED_ROWS), out);
    print_warnings(json_object_get(top, "layers"), out);
}

static void draw_curves(const json_t *top, lw_page *page) {
    const json_t *layers = json_object_get(top, "layers");
    lw_figure figure = {.title = "Error against the share of rows kept",
                        .name = "error-kept",
                        .caption = "Rows are kept from the most trusted to the least. The lower a "
                                   "curve starts, the better the error bars know the errors.",
                        .x = {"share of rows kept", .low = 0, .high = 1},
                        .y = {error_title(top), .low = 0, .high = NAN},
                        .width = 640,
                        .ordered = json_array_size(layers) > 1};
    LW_JSON_EACH(i, layer, layers) {
        const json_t *kept = lw_json_at(layer, "evaluation/kept");
        const char *name = lw_json_get_string(layer, "name");
        double *x = lw_figure_numbers(&figure, kept, NULL);
        double *y = lw_figure_numbers(&figure, lw_json_at(layer, "evaluation/error_kept"), NULL);
        lw_figure_add(&figure, (lw_series){name, LW_LINE, (int64_t)json_array_size(kept), x, y,
                                           .strong = is(top, "best", name)});
    }
    double error = lw_json_get(json_object_get(top, "evaluation"), "error");
    lw_figure_add(&figure, (lw_series){"kept at random", LW_LINE, 2, (double[]){0, 1},
                                       (double[]){error, error}, .guide = true});
    lw_page_figure(page, &figure);
}

static void page(const lw_result *result, lw_page *page) {
    const json_t *top = result->json, *found = json_object_get(top, "evaluation");
    lw_page_title(page, "Local reliability");
    lw_page_verdict(page, "Keeping the surer half of the rows takes the %s from %.3g to %.3g.",
                    error_title(top), lw_json_get(found, "error"),
                    lw_json_number_at(top, error_of_half));
    lw_page_paragraph(page, "Method: %s, from %.0f training rows with %s. Judged on %.0f %s.",
                      method_title(top), lw_json_get(top, "training_rows"),
                      lw_json_get_string(top, "labels_read_as"), lw_json_get(found, "rows"),
                      evaluated_rows(top));
    LW_JSON_EACH(i, layer, json_object_get(top, "layers"))
        LW_JSON_EACH(j, warning, json_object_get(layer, "warnings"))
            lw_page_warning(page, "%s: %s", lw_json_get_string(layer, "name"),
                            json_string_value(warning));
    draw_curves(top, page);
    lw_page_table(page, layers_table(top), "layers");
    lw_page_heading(page, "The test rows to trust least");
    lw_page_paragraph(page, "By layer '%s'. Rows are counted from 1.",
                      lw_json_get_string(top, "best"));
    lw_page_table(page, doubted_table(top, PAGE_ROWS), "least-trusted");
}

const lw_report_kind lw_report_reliability = {.text = text, .page = page};
