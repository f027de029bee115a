/* The result of lw_molecules_cv. */
#include <math.h>
#include <stdlib.h>

#include "data/cells.h"
#include "report/molecules.h"

/* The result's arrays: names, folds, and then each target's true and predicted values. */
enum { NAMES, FIRST_TARGET = 2 };

static void cell_if_any(lw_table *table, const json_t *fold, const char *key) {
    if (!isnan(lw_json_get(fold, key))) lw_table_cell(table, "%g", lw_json_get(fold, key));
}

static lw_table fold_table(const json_t *cv) {
    const json_t *folds = json_object_get(cv, "folds");
    int decimals = lw_error_decimals(lw_json_get(cv, "mae"));
    lw_table table = {0};
    lw_table_column(&table, 'l', "fold");
    for (const char *const *title = (const char *[]){"training", "held out", "MAE", "RMSE", NULL};
         *title; title++)
        lw_table_column(&table, 'r', *title);
    for (const char *const *key = (const char *[]){"width", "lambda", NULL}; *key; key++)
        if (!isnan(lw_json_get(json_array_get(folds, 0), *key))) lw_table_column(&table, 'r', *key);
    for (size_t i = 0; i < json_array_size(folds); i++) {
        const json_t *fold = json_array_get(folds, i);
        lw_table_cell(&table, "%s", lw_json_get_string(fold, "name"));
        lw_table_figure(&table, lw_json_get(fold, "training"), NAN, 0);
        lw_table_figure(&table, lw_json_get(fold, "molecules"), NAN, 0);
        lw_table_figure(&table, lw_json_get(fold, "mae"), NAN, decimals);
        lw_table_figure(&table, lw_json_get(fold, "rmse"), NAN, decimals);
        cell_if_any(&table, fold, "width");
        cell_if_any(&table, fold, "lambda");
    }
    return table;
}

static void heading(const lw_result *result, lw_text *out) {
    double all = lw_json_get(result->json, "fold_count");
    size_t held = json_array_size(json_object_get(result->json, "folds"));
    lw_molecule_model_text(result, out);
    if ((double)held < all)
        lw_text_format(out, "; %zu of %.0f folds", held, all);
    else
        lw_text_format(out, "; %.0f folds", all);
}

static void text(const lw_result *result, lw_text *out) {
    heading(result, out);
    lw_text_format(out, "\n\n");
    lw_molecule_table_text(fold_table(result->json), out);
    lw_text_format(out, "\n");
    lw_molecule_table_text(lw_molecule_error_table(result), out);
    if (lw_json_get_string(result->json, "written")) lw_text_format(out, "\n");
    lw_molecule_closing_text(result, out);
}

static double *numbers_of(lw_figure *figure, const lw_array *array) {
    double *values = LW_NEW(&figure->pool, double, array->rows);
    if (values && lw_array_copy(array, LW_FLOAT64, values, NULL) != LW_OK)
        figure->pool.failed = true;
    return values;
}

static void add_points(lw_figure *figure, const lw_array *names, const lw_array *truth,
                       const lw_array *predicted, bool errors) {
    lw_cells cells;
    const char **labels = LW_NEW(&figure->pool, const char *, truth->rows);
    double *x = numbers_of(figure, truth), *y = numbers_of(figure, predicted);
    if (figure->pool.failed || lw_cells_open(&cells, names, NULL) != LW_OK) return;
    double ends[] = {INFINITY, -INFINITY};
    for (int64_t i = 0; i < truth->rows; i++) {
        labels[i] = lw_pool_format(&figure->pool, "%s", lw_cells_text(&cells, i, 0));
        if (errors) y[i] -= x[i];
        ends[0] = fmin(ends[0], x[i]);
        ends[1] = fmax(ends[1], x[i]);
    }
    lw_cells_close(&cells);
    lw_figure_add(figure, (lw_series){NULL, LW_POINTS, truth->rows, x, y, .labels = labels});
    lw_figure_add(
        figure, (lw_series){NULL, LW_LINE, 2, ends, errors ? (double[2]){0} : ends, .guide = true});
}

static void show_parity(const lw_result *result, int64_t target, const json_t *about,
                        lw_page *page) {
    const char *name = lw_json_get_string(about, "name");
    const lw_array *names = lw_layers_array(result->arrays, NAMES),
                   *truth = lw_layers_array(result->arrays, FIRST_TARGET + 2 * target),
                   *predicted = lw_layers_array(result->arrays, FIRST_TARGET + 2 * target + 1);
    if (!names || !truth || !predicted) return;
    lw_figure figure = {.name = "predicted-against-true", .x = {"true"}, .y = {"predicted"}};
    figure.title = lw_pool_format(&figure.pool, "Predicted against true: %s", name);
    add_points(&figure, names, truth, predicted, false);
    lw_page_figure(page, &figure);

    /* Errors this small, as of total energies, leave every point of that figure on the line. */
    if (!(lw_json_get(about, "rmse") < 0.03 * lw_json_get(about, "deviation"))) return;
    figure = (lw_figure){.name = "errors-against-true", .x = {"true"}, .y = {"predicted − true"}};
    figure.title = lw_pool_format(&figure.pool, "Errors: %s", name);
    add_points(&figure, names, truth, predicted, true);
    lw_page_figure(page, &figure);
}

static void show_curve(const json_t *points, const char *key, lw_figure figure, lw_page *page) {
    if (json_array_size(points) < 2) return;
    figure.x.log = true;
    figure.y = (lw_axis){"held-out MAE", .log = true};
    lw_figure_add(&figure, (lw_series){NULL, LW_PATH, (int64_t)json_array_size(points),
                                       lw_figure_numbers(&figure, points, key),
                                       lw_figure_numbers(&figure, points, "mae")});
    lw_page_figure(page, &figure);
}

static lw_table worst_table(const json_t *target) {
    const json_t *worst = json_object_get(target, "worst");
    int decimals = lw_error_decimals(lw_json_get(target, "mae"));
    lw_table table = {.alignment = "llrrr"};
    lw_table_header(&table, "molecule|formula|true|predicted|error");
    for (size_t i = 0; i < json_array_size(worst); i++) {
        const json_t *miss = json_array_get(worst, i);
        lw_table_cell(&table, "%s", lw_json_get_string(miss, "name"));
        lw_table_cell(&table, "%s", lw_json_get_string(miss, "formula"));
        for (const char *const *key = (const char *[]){"true", "predicted", "error", NULL}; *key;
             key++)
            lw_table_figure(&table, lw_json_get(miss, *key), NAN, decimals);
    }
    return table;
}

static void show_opening(const lw_result *result, const json_t *first, lw_page *page) {
    const json_t *warnings = json_object_get(result->json, "warnings");
    double mae = lw_json_get(first, "mae");
    int decimals = lw_error_decimals(mae);
    lw_text line = {0};
    heading(result, &line);
    lw_page_title(page, "Cross-validation on molecules");
    lw_page_verdict(page,
                    "Held out, %s is off by %.*f on average; the values themselves have a standard "
                    "deviation of %.4g.",
                    lw_json_get_string(first, "name"), decimals, mae,
                    lw_json_get(first, "deviation"));
    lw_page_paragraph(page, "%s.", line.failed ? "" : line.data);
    page->body.failed |= line.failed;
    free(line.data);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        lw_page_warning(page, "%s", json_string_value(json_array_get(warnings, i)));
}

static void page(const lw_result *result, lw_page *page) {
    const json_t *cv = result->json, *targets = json_object_get(cv, "targets");
    show_opening(result, json_array_get(targets, 0), page);
    lw_page_table(page, lw_molecule_error_table(result), "errors");
    for (size_t k = 0; k < json_array_size(targets); k++)
        show_parity(result, (int64_t)k, json_array_get(targets, k), page);
    show_curve(json_object_get(cv, "learning_curve"), "training",
               (lw_figure){"Learning curve",
                           "The first fold and property, at that fold's width and lambda. While "
                           "the line falls, more molecules will help.",
                           .x = {"training molecules"}},
               page);
    show_curve(json_object_get(json_array_get(json_object_get(cv, "folds"), 0), "history"), "step",
               (lw_figure){"Training", "The network of the first fold.", .x = {"updates"}}, page);
    for (size_t k = 0; k < json_array_size(targets); k++) {
        const json_t *target = json_array_get(targets, k);
        lw_page_heading(page, "The worst molecules for %s", lw_json_get_string(target, "name"));
        lw_page_table(page, worst_table(target), "worst-molecules");
    }
    lw_page_heading(page, "Folds");
    lw_page_table(page, fold_table(cv), "folds");
}

const lw_report_kind lw_report_molecules_cv = {.text = text, .page = page};
