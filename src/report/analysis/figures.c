#include <math.h>

#include "report/analysis/parts.h"

enum { MOST_MAPPED_LABELS = 200, MOST_SCATTERED = 24, MOST_IN_LEGEND = 50 };

/* A log axis stops here, since a layer that fits exactly would stretch it to rounding errors. */
static const double LEAST_ERROR = 1e-4;

static const json_t *layers_of(const json_t *analysis) {
    return json_object_get(analysis, "layers");
}

static int count_of(const json_t *list) {
    return (int)json_array_size(list);
}

lw_figure lw_figure_of_layers(const json_t *analysis, const char *title, lw_axis x, lw_axis y) {
    int count = count_of(layers_of(analysis));
    return (lw_figure){.title = title,
                       .x = x,
                       .y = y,
                       .width = count > LW_MANY_LAYERS ? LW_WIDE_FIGURE : 0,
                       .height = count > LW_MANY_LAYERS ? 420 : 0,
                       .colours = count,
                       .ordered = true,
                       .no_legend = count > MOST_IN_LEGEND,
                       .family = "layers"};
}

lw_series lw_series_of_layer(const json_t *analysis, int index, lw_mark mark) {
    const json_t *layer = json_array_get(layers_of(analysis), index);
    return (lw_series){lw_json_get_string(layer, "name"), mark, .colour = index + 1,
                       .strong = layer == lw_best_layer(analysis)};
}

static void finish(lw_figure *figure, const char *caption, lw_page *page) {
    figure->caption = caption;
    lw_page_figure(page, figure);
}

static void stop_at(lw_axis *axis, double value, double least) {
    if (value < least) axis->low = least, axis->high = NAN;
}

static void add_curves(const json_t *analysis, lw_page *page) {
    const json_t *layers = layers_of(analysis);
    lw_figure figure =
        lw_figure_of_layers(analysis, "Labels left unexplained", (lw_axis){"components d", true},
                            (lw_axis){"e(d)", true});
    int length = (int)lw_json_number_at(analysis, "settings/rank");
    double *d = LW_NEW(&figure.pool, double, length);
    for (int i = 0; d && i < length; i++) d[i] = i + 1;
    for (int i = 0; i < count_of(layers); i++) {
        const json_t *spreads = json_object_get(json_array_get(layers, i), "curve_sd");
        const double *curve =
            lw_figure_numbers(&figure, json_object_get(json_array_get(layers, i), "curve"), NULL);
        const double *spread = lw_figure_numbers(&figure, spreads, NULL);
        if (figure.pool.failed) break;
        if (count_of(lw_json_at(layers, "%d/curve", i)) != length + 1) continue;
        lw_series series = lw_series_of_layer(analysis, i, LW_LINE);
        series.count = length, series.x = d, series.y = curve + 1;
        series.spread = json_is_array(spreads) ? spread + 1 : NULL;
        stop_at(&figure.y, curve[length], LEAST_ERROR);
        lw_figure_add(&figure, series);
    }
    figure.name = "error curves";
    finish(
        &figure,
        lw_json_get(json_object_get(analysis, "settings"), "repeats") > 1
            ? "What the d leading kernel components leave of the labels. A curve that drops "
              "early and far is a simple task. Bands are one standard deviation over the repeats."
            : "What the d leading kernel components leave of the labels. A curve that drops "
              "early and far is a simple task.",
        page);
}

/* The steps of the curve, in bins that widen as a log axis narrows them. */
static void add_spectrum(const json_t *analysis, lw_page *page) {
    const json_t *layers = layers_of(analysis);
    lw_figure figure =
        lw_figure_of_layers(analysis, "Spectrum of the labels", (lw_axis){"component i", true},
                            (lw_axis){"share of the labels, Z²", true});
    for (int i = 0; i < count_of(layers); i++) {
        const json_t *list = json_object_get(json_array_get(layers, i), "curve");
        const double *curve = lw_figure_numbers(&figure, list, NULL);
        double x[128], y[128];
        lw_series series = lw_series_of_layer(analysis, i, LW_LINE);
        for (int d = 0, rank = count_of(list) - 1, end; curve && d < rank; d = end) {
            end = LW_MIN(d + 1 + d / 4, rank);
            x[series.count] = (d + 1 + end) / 2.0;
            y[series.count] = (curve[d] - curve[end]) / (end - d);
            stop_at(&figure.y, y[series.count++], LEAST_ERROR / 100);
        }
        series.x = x, series.y = y;
        if (series.count > 0) lw_figure_add(&figure, series);
    }
    figure.name = "spectrum";
    finish(&figure,
           "How much of the labels each component holds, averaged over neighbouring ones. Signal "
           "stands out on the left; the floor on the right is noise.",
           page);
}

/* The mean and the spread of one figure for every layer; NaN where a layer has no signal. */
static lw_series across_layers(lw_figure *figure, const json_t *layers, const char *key) {
    double *values = lw_figure_numbers(figure, layers, key);
    const char *spread = lw_pool_format(&figure->pool, "%s_sd", key);
    for (int i = 0; values && i < count_of(layers); i++)
        if (!lw_json_get(json_array_get(layers, i), "signal")) values[i] = NAN;
    return (lw_series){.mark = LW_LINE,
                       count_of(layers),
                       .y = values,
                       .spread = lw_figure_numbers(figure, layers, spread)};
}

/* A point in each layer's colour, joined in their order. */
static void add_path(const json_t *analysis, lw_series path, lw_figure *figure) {
    const double *spread = path.spread;
    path.guide = true, path.spread = NULL;
    lw_figure_add(figure, path);
    for (int i = 0; !figure->pool.failed && i < path.count; i++) {
        lw_series point = lw_series_of_layer(analysis, i, LW_POINTS);
        point.count = 1, point.x = &path.x[i], point.y = &path.y[i], point.spread = &spread[i];
        point.labels = &point.name, point.labelled = true;
        lw_figure_add(figure, point);
    }
    figure->no_legend = true;
}

static void add_plane(const json_t *analysis, lw_page *page) {
    lw_figure figure =
        lw_figure_of_layers(analysis, "Path through noise and dimension",
                            (lw_axis){"components", true}, (lw_axis){"noise", .high = NAN});
    lw_series path = across_layers(&figure, layers_of(analysis), "noise");
    path.x = across_layers(&figure, layers_of(analysis), "components").y;
    add_path(analysis, path, &figure);
    figure.name = "noise and dimension";
    finish(
        &figure,
        "A step down removes noise; a step to the left packs the task into fewer components. The "
        "bottom left is best.",
        page);
}

void lw_add_course_figures(const json_t *analysis, lw_page *page) {
    int curves = 0;
    LW_JSON_EACH(i, layer, layers_of(analysis))
        curves += json_is_array(json_object_get(layer, "curve"));
    if (curves == 0) return;
    lw_page_heading(page, "From layer to layer");
    if (count_of(layers_of(analysis)) > MOST_IN_LEGEND)
        lw_page_paragraph(page,
                          "The colours run from yellow in the first layer to violet in the last.");
    else
        lw_page_paragraph(page,
                          "Point at a figure for its values. Click a name in a legend to hide that "
                          "layer, or double-click to see it alone.");
    add_curves(analysis, page);
    add_spectrum(analysis, page);
    if (!lw_best_layer(analysis) || curves < 2) return;
    add_plane(analysis, page);
}

static void add_logistic(const json_t *analysis, const json_t *dimensions, lw_page *page) {
    const json_t *layers = layers_of(analysis);
    lw_figure figure =
        lw_figure_of_layers(analysis, "Logistic error", (lw_axis){"components d", true},
                            (lw_axis){"share misclassified", .high = NAN});
    for (int i = 0; i < count_of(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        const json_t *spreads = json_object_get(layer, "logistic_curve_sd");
        lw_series series = lw_series_of_layer(analysis, i, LW_LINE);
        series.count = count_of(dimensions);
        series.x = lw_figure_numbers(&figure, dimensions, NULL);
        series.y = lw_figure_numbers(&figure, json_object_get(layer, "logistic_curve"), NULL);
        series.spread = json_is_array(spreads) ? lw_figure_numbers(&figure, spreads, NULL) : NULL;
        lw_figure_add(&figure, series);
    }
    finish(&figure,
           "A logistic model on the d leading components, on the rows that it was fitted to.",
           page);
}

static void add_class_errors(const json_t *analysis, const json_t *names, lw_page *page) {
    const json_t *layers = layers_of(analysis);
    lw_figure figure = {.title = "Error of each label",
                        .width = count_of(names) > 2 * LW_MANY_LAYERS ? LW_WIDE_FIGURE : 0};
    figure.x = (lw_axis){.names = lw_figure_strings(&figure, names, NULL)};
    figure.y = (lw_axis){.names = lw_figure_strings(&figure, layers, "name")};
    lw_matrix errors = lw_matrix_new(&figure.pool, LW_FLOAT64, count_of(layers), count_of(names));
    for (int i = 0; errors.data && i < errors.rows; i++) {
        const json_t *row = json_object_get(json_array_get(layers, i), "class_errors");
        for (int j = 0; j < errors.columns; j++)
            lw_matrix_set(errors, i, j, lw_json_number(json_array_get(row, j)));
    }
    lw_figure_heat_map(&figure, errors, 0, NAN);
    finish(&figure, "On rows whose own labels took no part in the prediction.", page);
}

void lw_add_measure_figures(const json_t *analysis, lw_page *page) {
    const json_t *dimensions = json_object_get(analysis, "logistic_dimensions");
    const json_t *names = json_object_get(analysis, "label_names");
    if (dimensions) add_logistic(analysis, dimensions, page);
    if (json_object_get(json_array_get(layers_of(analysis), 0), "class_errors") &&
        count_of(names) <= MOST_MAPPED_LABELS)
        add_class_errors(analysis, names, page);
}

/* `points` may be NULL, for the legend alone. */
static void add_sets(const json_t *scatter, const json_t *points, lw_figure *figure) {
    const json_t *names = json_object_get(scatter, "names"),
                 *sets = json_object_get(scatter, "sets");
    int total = points ? count_of(sets) : 0;
    double *x = LW_NEW(&figure->pool, double, total), *y = LW_NEW(&figure->pool, double, total);
    const char **labels = LW_NEW(&figure->pool, const char *, total);
    for (int set = 0; !figure->pool.failed && set < count_of(names); set++) {
        int count = 0;
        for (int i = 0; i < total; i++) {
            if (json_integer_value(json_array_get(sets, i)) != set) continue;
            x[count] = lw_json_number(json_array_get(json_object_get(points, "x"), i));
            y[count] = lw_json_number(json_array_get(json_object_get(points, "y"), i));
            labels[count++] =
                lw_pool_format(&figure->pool, "row %.0f",
                               lw_json_number(json_array_get(json_object_get(scatter, "rows"), i)));
        }
        lw_figure_add(figure, (lw_series){json_string_value(json_array_get(names, set)), LW_POINTS,
                                          count, x, y, .labels = labels});
    }
}

void lw_add_scatter_figures(const json_t *analysis, lw_page *page) {
    const json_t *scatter = json_object_get(analysis, "scatter"), *layers = layers_of(analysis);
    int width = count_of(layers) % 3 == 0 && count_of(layers) <= 9 ? 330 : 250;
    lw_figure legend = {.name = "scatter legend", .legend_only = true, .family = "labels"};
    add_sets(scatter, NULL, &legend);
    finish(&legend, NULL, page);
    /* Among many layers, evenly spaced ones and the best stand for the rest. */
    int step = (count_of(layers) + MOST_SCATTERED - 1) / MOST_SCATTERED;
    for (int i = 0; i < count_of(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        if (i % step != 0 && layer != lw_best_layer(analysis)) continue;
        lw_figure figure = {.title = lw_json_get_string(layer, "name"),
                            .x = {.bare = true},
                            .y = {.bare = true},
                            .width = width,
                            .height = width * 9 / 10,
                            .no_legend = true,
                            .family = "labels"};
        figure.name = lw_pool_format(&figure.pool, "scatter %s", figure.title);
        add_sets(scatter, json_object_get(layer, "scatter"), &figure);
        finish(&figure, NULL, page);
    }
}

static const char **names_in(lw_figure *figure, const json_t *list) {
    return lw_figure_strings(figure, list, json_is_object(json_array_get(list, 0)) ? "name" : NULL);
}

lw_figure lw_similarity_map(const json_t *matrix, const json_t *rows, const json_t *columns,
                            const char *title, double low) {
    lw_figure figure = {.title = title,
                        .width =
                            LW_MAX(count_of(rows), count_of(columns)) > 24 ? LW_WIDE_FIGURE : 0};
    figure.x.names = names_in(&figure, columns);
    figure.y.names = names_in(&figure, rows);
    lw_figure_heat_map(&figure, lw_figure_matrix(&figure, matrix), low, 1);
    return figure;
}

void lw_add_similarity_figures(const json_t *analysis, lw_page *page) {
    const json_t *similarity = json_object_get(analysis, "similarity"),
                 *layers = layers_of(analysis);
    if (!similarity) return;
    lw_page_heading(page, "Similarity of the layers");
    lw_figure overlap = lw_similarity_map(json_object_get(similarity, "overlap"), layers, layers,
                                          "Overlap of the leading components", 0);
    lw_figure cka =
        lw_similarity_map(json_object_get(similarity, "cka"), layers, layers, "Linear CKA", 0);
    overlap.caption = lw_pool_format(
        &overlap.pool,
        "The share of their %.0f leading components that two layers have in common, on %.0f "
        "samples. Chance is %.2f.",
        lw_json_get(similarity, "rank"), lw_json_get(similarity, "samples"),
        lw_json_get(json_object_get(similarity, "chance"), "overlap"));
    cka.caption = "Debiased, so chance is 0. It weighs directions by their variance.";
    lw_page_figure(page, &overlap);
    lw_page_figure(page, &cka);
}
