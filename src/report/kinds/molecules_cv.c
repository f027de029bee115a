/* The result of lw_molecules_cv. */
#include <math.h>
#include <string.h>

#include "data/cells.h"
#include "report/molecules.h"

/* The result's arrays: names, folds, and then each target's true and predicted values. Any error
 * bars come last. */
enum { NAMES, FIRST_TARGET = 2 };

static lw_table fold_table(const json_t *cv) {
    int decimals = lw_error_decimals(lw_json_get(cv, "mae"));
    const lw_table_field fields[] = {
        {"fold", "name", .is_text = true},
        {"training", "training"},
        {"held out", "molecules"},
        {"MAE", "mae", .decimals = decimals},
        {"RMSE", "rmse", .decimals = decimals},
        {"size scaling", "fits/0/size_scaling", .is_text = true,
         .hidden = !json_is_string(lw_json_at(cv, "folds/0/fits/0/size_scaling"))},
        {"width", "width", "%g", .hidden = isnan(lw_json_number_at(cv, "folds/0/width"))},
        {"lambda", "lambda", "%g", .hidden = isnan(lw_json_number_at(cv, "folds/0/lambda"))},
        {0},
    };
    return lw_table_of(json_object_get(cv, "folds"), fields);
}

static void heading(const lw_result *result, lw_text *out) {
    double all = lw_json_get(result->json, "fold_count");
    size_t held = json_array_size(json_object_get(result->json, "folds"));
    lw_molecule_model_text(result, out);
    if ((double)held < all)
        lw_text_format(out, "; %zu of %.0f folds", held, all);
    else
        lw_text_format(out, "; %.0f folds", all);
    const char *unit = lw_json_get_string(result->json, "held_out");
    if (unit && strcmp(unit, "folds") == 0)
        lw_text_format(out, ", as given");
    else if (unit && strcmp(unit, "rows") == 0)
        lw_text_format(out, " of single molecules");
    else if (unit)
        lw_text_format(out, " of %.0f whole %s", lw_json_get(result->json, "held_out_count"), unit);
}

static void text(const lw_result *result, lw_text *out) {
    heading(result, out);
    lw_text_format(out, "\n\n");
    lw_table_print(fold_table(result->json), out);
    lw_text_format(out, "\n");
    lw_table_print(lw_molecule_error_table(result), out);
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
    int decimals = lw_error_decimals(lw_json_get(target, "mae"));
    const lw_table_field fields[] = {
        {"molecule", "name", .is_text = true},    {"formula", "formula", .is_text = true},
        {"true", "true", .decimals = decimals},   {"predicted", "predicted", .decimals = decimals},
        {"error", "error", .decimals = decimals}, {0},
    };
    return lw_table_of(json_object_get(target, "worst"), fields);
}

static void show_opening(const lw_result *result, const json_t *first, lw_page *page) {
    double mae = lw_json_get(first, "mae");
    int decimals = lw_error_decimals(mae);
    LW_LOCAL_TEXT(line);
    heading(result, &line);
    lw_page_title(page, "Cross-validation on molecules");
    lw_page_verdict(page,
                    "Held out, %s is off by %.*f on average; the values themselves have a standard "
                    "deviation of %.4g.",
                    lw_json_get_string(first, "name"), decimals, mae,
                    lw_json_get(first, "deviation"));
    lw_page_paragraph(page, "%s.", line.failed ? "" : line.data);
    page->body.failed |= line.failed;
    LW_JSON_EACH(i, warning, json_object_get(result->json, "warnings"))
        lw_page_warning(page, "%s", json_string_value(warning));
}

static void page(const lw_result *result, lw_page *page) {
    const json_t *cv = result->json, *targets = json_object_get(cv, "targets");
    show_opening(result, json_array_get(targets, 0), page);
    lw_page_table(page, lw_molecule_error_table(result), "errors");
    LW_JSON_EACH(k, target, targets) show_parity(result, (int64_t)k, target, page);
    show_curve(json_object_get(cv, "learning_curve"), "training",
               (lw_figure){"Learning curve",
                           "The first fold and property, at that fold's width and lambda. While "
                           "the line falls, more molecules will help.",
                           .x = {"training molecules"}},
               page);
    show_curve(lw_json_at(cv, "folds/0/history"), "step",
               (lw_figure){"Training", "The network of the first fold.", .x = {"updates"}}, page);
    LW_JSON_EACH(k, target, targets) {
        lw_page_heading(page, "The worst molecules for %s", lw_json_get_string(target, "name"));
        lw_page_table(page, worst_table(target), "worst-molecules");
    }
    lw_page_heading(page, "Folds");
    lw_page_table(page, fold_table(cv), "folds");
}

const lw_report_kind lw_report_molecules_cv = {.text = text, .page = page};
