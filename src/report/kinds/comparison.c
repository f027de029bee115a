/* The result of lw_compare. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "report/analysis/parts.h"
#include "report/markup.h"
#include "report/text.h"

enum { MOST_PRINTED = 12, MOST_CURVES = 8, WIDEST_LINE = 120 };

enum { RSA = 2 }; /* the last of the measures */

static const struct {
    const char *key, *title, *caption;
} measures[] = {
    {"overlap", "Overlap",
     "The share of their leading kernel components that two layers have in common."},
    {"cka", "Linear CKA",
     "Debiased. It weighs directions by their variance, so a few large ones decide it."},
    {"rsa", "RSA", "Spearman's correlation of the dissimilarities between samples."},
};

typedef struct {
    const json_t *json, *rows, *columns;
    bool between;
    bool by_rsa;   /* there are dissimilarity matrices, or the user has asked for RSA's options */
    bool subjects; /* there is a noise ceiling, and the columns are likely to be subjects */
} comparison_view;

static size_t count_true(const json_t *flags) {
    size_t count = 0;
    LW_JSON_EACH(i, flag, flags) count += json_is_true(flag);
    return count;
}

static comparison_view view_of(const lw_result *result) {
    const json_t *json = result->json;
    comparison_view v = {json, json_object_get(json, "rows"), json_object_get(json, "columns"),
                         lw_json_get(json, "between")};
    size_t rdms = count_true(json_object_get(json, "column_is_rdm"));
    const char *distance = lw_json_get_string(result->settings, "distance");
    v.subjects =
        !isnan(lw_json_number_at(json, "noise_ceiling/lower")) &&
        (rdms == json_array_size(v.columns) || lw_json_get_string(result->settings, "subjects"));
    v.by_rsa = v.subjects || rdms || count_true(json_object_get(json, "row_is_rdm")) ||
               (distance && strcmp(distance, "correlation") == 0);
    return v;
}

static const char *name_at(const json_t *names, size_t index) {
    return json_string_value(json_array_get(names, index));
}

static const json_t *cell(comparison_view v, const char *key, const char *suffix, size_t i,
                          size_t j) {
    return lw_json_at(v.json, "%s%s/%zu/%zu", key, suffix, i, j);
}

static void add_cell(lw_table *table, comparison_view v, const char *key, size_t i, size_t j,
                     bool spread) {
    lw_table_figure(table, lw_json_number(cell(v, key, "", i, j)),
                    spread ? lw_json_number(cell(v, key, "_sd", i, j)) : NAN, spread ? 3 : 2);
}

static double likeness(comparison_view v, size_t i, size_t j) {
    return lw_json_number(cell(v, v.by_rsa ? "rsa" : "overlap", "", i, j));
}

/* The column that is most like a row, other than the row itself; -1 if there is none. */
static int64_t nearest(comparison_view v, size_t i) {
    int64_t best = -1;
    for (size_t j = 0; j < json_array_size(v.columns); j++)
        if ((v.between || j != i) && likeness(v, i, j) > (best < 0 ? -2 : likeness(v, i, best)))
            best = (int64_t)j;
    return best;
}

static lw_table nearest_table(comparison_view v) {
    static const char *const ends[] = {"", "_low", "_high"};
    lw_table table = {.alignment = v.by_rsa ? "llrrrrr" : "llrrr"};
    lw_table_header(&table, v.by_rsa ? "layer|most like|RSA|95% from|to|overlap|CKA"
                                     : "layer|most like|overlap|CKA|RSA");
    for (size_t i = 0; i < json_array_size(v.rows); i++) {
        int64_t j = nearest(v, i);
        lw_table_cell(&table, "%s", name_at(v.rows, i));
        lw_table_cell(&table, "%s", j < 0 ? "-" : name_at(v.columns, j));
        for (int k = 0; v.by_rsa && k < LW_COUNT(ends); k++)
            lw_table_figure(&table, lw_json_number(cell(v, "rsa", ends[k], i, j)), NAN, 3);
        for (int k = 0; k < LW_COUNT(measures) - v.by_rsa; k++)
            add_cell(&table, v, measures[k].key, i, j, true);
    }
    return table;
}

static double ceiling(comparison_view v, const char *key) {
    return lw_json_number_at(v.json, "noise_ceiling/%s", key);
}

static double mean_rsa(comparison_view v, const char *suffix, size_t i) {
    return lw_json_number_at(v.json, "rsa_mean%s/%zu", suffix, i);
}

static size_t best_mean(comparison_view v) {
    size_t best = 0;
    for (size_t i = 1; i < json_array_size(v.rows); i++)
        if (mean_rsa(v, "", i) > mean_rsa(v, "", best) || isnan(mean_rsa(v, "", best))) best = i;
    return best;
}

static lw_table means_table(comparison_view v) {
    lw_table table = {.alignment = "lrrrl"};
    size_t best = best_mean(v);
    lw_table_header(&table, "layer|mean RSA|95% from|to|");
    for (size_t i = 0; i < json_array_size(v.rows); i++) {
        lw_table_cell(&table, "%s", name_at(v.rows, i));
        lw_table_figure(&table, mean_rsa(v, "", i), NAN, 3);
        lw_table_figure(&table, mean_rsa(v, "_low", i), NAN, 3);
        lw_table_figure(&table, mean_rsa(v, "_high", i), NAN, 3);
        lw_table_bar(&table, mean_rsa(v, "", i) / ceiling(v, "upper"));
        if (i == best) lw_table_mark(&table);
    }
    return table;
}

static lw_phrase ceiling_line(comparison_view v) {
    const char *given = lw_json_string_at(v.json, "settings/subjects");
    lw_phrase line;
    snprintf(line.text, sizeof line.text,
             given ? "Among %.0f subjects, the noise ceiling is %.3f to %.3f."
                   : "If the %.0f columns are subjects, the noise ceiling is %.3f to %.3f "
                     "(--subjects groups sessions).",
             ceiling(v, "subjects"), ceiling(v, "lower"), ceiling(v, "upper"));
    return line;
}

static lw_table matrix_table(comparison_view v, const char *key, const char *corner, bool spreads) {
    lw_table table = {0};
    lw_table_column(&table, 'l', corner);
    LW_JSON_EACH(j, name, v.columns) lw_table_column(&table, 'r', json_string_value(name));
    LW_JSON_EACH(i, name, v.rows) {
        lw_table_cell(&table, "%s", json_string_value(name));
        for (size_t j = 0; j < json_array_size(v.columns); j++)
            add_cell(&table, v, key, i, j, spreads);
    }
    return table;
}

static lw_phrase sample_line(const lw_result *result) {
    double samples = lw_json_get(result->json, "samples");
    double all = lw_json_get(result->json, "available");
    double repeats = lw_json_get(result->settings, "repeats");
    double rank = lw_json_get(result->settings, "rank");
    lw_phrase line;
    if (samples == all)
        snprintf(line.text, sizeof line.text, "%.0f samples, rank %.0f", samples, rank);
    else
        snprintf(line.text, sizeof line.text, "%.0f of %.0f samples, %.0f repeat%s, rank %.0f",
                 samples, all, repeats, repeats == 1 ? "" : "s", rank);
    return line;
}

static double chance_of(comparison_view v, const char *key) {
    return lw_json_get(json_object_get(v.json, "chance"), key);
}

static bool fits_terminal(comparison_view v) {
    int row = 0, line = 0;
    LW_JSON_EACH(i, name, v.rows) row = LW_MAX(row, lw_markup_length(json_string_value(name)));
    LW_JSON_EACH(j, name, v.columns) line += 2 + lw_markup_length(json_string_value(name));
    return json_array_size(v.columns) <= MOST_PRINTED && row + line <= WIDEST_LINE;
}

static void text(const lw_result *result, lw_text *out) {
    comparison_view v = view_of(result);
    bool matrices = fits_terminal(v);
    lw_text_format(out, "%s; by chance, overlap is %.2f, and CKA and RSA are 0\n\n",
                   sample_line(result).text, chance_of(v, "overlap"));
    lw_table_print(v.subjects && v.between ? means_table(v) : nearest_table(v), out);
    if (v.subjects) lw_text_format(out, "\n%s\n", ceiling_line(v).text);
    for (int k = v.by_rsa ? RSA : 0; matrices && k < LW_COUNT(measures); k++) {
        lw_text_format(out, "\n");
        lw_table_print(matrix_table(v, measures[k].key, measures[k].title, false), out);
    }
    if (!matrices) lw_text_format(out, "\nEvery pair is in --json and --report.\n");
    LW_JSON_EACH(i, finding, json_object_get(v.json, "findings")) {
        lw_text_format(out, "\n");
        lw_report_line(out, "%s", lw_json_get_string(finding, "text"));
    }
}

static void add_verdict(comparison_view v, lw_page *page) {
    int64_t row = -1, column = -1;
    for (size_t i = 0; i < json_array_size(v.rows); i++) {
        int64_t j = nearest(v, i);
        if (j >= 0 && (row < 0 || likeness(v, i, j) > likeness(v, row, column)))
            row = (int64_t)i, column = j;
    }
    if (row < 0)
        lw_page_verdict(page, "There is no pair of layers to compare.");
    else if (v.subjects && v.between)
        lw_page_verdict(page, "The best match is %s, with a mean RSA of %.3f.",
                        name_at(v.rows, best_mean(v)), mean_rsa(v, "", best_mean(v)));
    else if (v.by_rsa)
        lw_page_verdict(page, "Most alike are %s and %s, with an RSA of %.3f.",
                        name_at(v.rows, row), name_at(v.columns, column), likeness(v, row, column));
    else
        lw_page_verdict(page,
                        "Most alike are %s and %s, with an overlap of %.2f where chance is %.2f.",
                        name_at(v.rows, row), name_at(v.columns, column), likeness(v, row, column),
                        chance_of(v, "overlap"));
    if (v.subjects) lw_page_item(page, "%s", ceiling_line(v).text);
    LW_JSON_EACH(i, finding, json_object_get(v.json, "findings"))
        lw_page_item(page, "%s", lw_json_get_string(finding, "text"));
}

static void add_means(comparison_view v, lw_page *page) {
    int count = (int)json_array_size(v.rows);
    lw_figure figure = {.title = "RSA against the noise ceiling",
                        .caption = "The mean over the subjects, with its 95% interval over the "
                                   "conditions. The true model would lie in the grey band.",
                        .name = "noise ceiling",
                        .y = {"Spearman's correlation"},
                        .width = count > 24 ? 1000 : 560};
    figure.x = (lw_axis){.names = lw_figure_strings(&figure, v.rows, NULL), count};
    double *means = lw_figure_numbers(&figure, json_object_get(v.json, "rsa_mean"), NULL);
    double *above = LW_NEW(&figure.pool, double, count),
           *below = LW_NEW(&figure.pool, double, count);
    for (int i = 0; !figure.pool.failed && i < count; i++) {
        above[i] = mean_rsa(v, "_high", i) - means[i];
        below[i] = means[i] - mean_rsa(v, "_low", i);
    }
    double lower = ceiling(v, "lower"), gap = ceiling(v, "upper") - lower;
    lw_figure_add(&figure, (lw_series){"noise ceiling", LW_LINE, 2, (double[]){-0.5, count - 0.5},
                                       (double[]){lower, lower}, (double[]){gap, gap},
                                       .below = (double[]){0, 0}, .guide = true});
    lw_figure_add(&figure, (lw_series){"mean RSA", count > 24 ? LW_LINE : LW_BARS, count,
                                       .y = means, .spread = above, .below = below});
    lw_page_figure(page, &figure);
}

/* s(d) between one row and every column, and its two bounds. */
static void add_curves(comparison_view v, size_t i, lw_page *page) {
    int count = (int)json_array_size(v.columns);
    int64_t length = (int64_t)json_array_size(cell(v, "curves", "", 0, 0));
    lw_figure figure = {.x = {"components d"},
                        .y = {"s(d)"},
                        .colours = count,
                        .ordered = true,
                        .family = "columns"};
    figure.title = lw_pool_format(&figure.pool, "Similarity to %s", name_at(v.rows, i));
    for (int j = 0; j < count; j++) {
        const json_t *spreads = cell(v, "curves", "_sd", i, j);
        if (!v.between && (size_t)j == i) continue;
        lw_figure_add(
            &figure,
            (lw_series){name_at(v.columns, j), LW_LINE, length,
                        .y = lw_figure_numbers(&figure, cell(v, "curves", "", i, j), NULL),
                        .spread = spreads ? lw_figure_numbers(&figure, spreads, NULL) : NULL,
                        .colour = j + 1});
    }
    double *bound = LW_NEW(&figure.pool, double, length), n = lw_json_get(v.json, "samples");
    for (int power = 1; bound && power <= 2; power++) {
        for (int64_t d = 0; d < length; d++) bound[d] = pow((double)d / n, power);
        lw_figure_add(&figure, (lw_series){power == 1 ? "identical" : "chance", LW_LINE, length,
                                           .y = bound, .guide = true});
    }
    lw_page_figure(page, &figure);
}

static void page(const lw_result *result, lw_page *page) {
    comparison_view v = view_of(result);
    lw_page_title(page, "Comparison of layers · %s", sample_line(result).text);
    add_verdict(v, page);
    if (v.subjects && v.between) {
        lw_page_table(page, means_table(v), "mean rsa");
        add_means(v, page);
    } else {
        lw_page_table(page, nearest_table(v), "nearest");
    }

    lw_page_heading(page, "Every pair");
    for (int place = 0; place < LW_COUNT(measures); place++) {
        int k = (place + (v.by_rsa ? RSA : 0)) % (int)LW_COUNT(measures);
        lw_figure map = lw_similarity_map(json_object_get(v.json, measures[k].key), v.rows,
                                          v.columns, measures[k].title, 0);
        map.caption = lw_pool_format(&map.pool, "%s Chance is %.2g.", measures[k].caption,
                                     chance_of(v, measures[k].key));
        lw_page_figure(page, &map);
    }

    /* Among many layers, evenly spaced ones stand for the rest. */
    size_t rows = json_array_size(v.rows), shown = LW_MIN(rows, MOST_CURVES);
    lw_page_heading(page, "Similarity curves");
    lw_page_paragraph(page, "s(d) measures how far the d leading components of two layers span the "
                            "same space. The sooner it rises, the more alike they are.");
    for (size_t k = 0; k < shown; k++) add_curves(v, k * (rows - 1) / LW_MAX(shown - 1, 1), page);

    lw_page_fold(page, "The matrices as tables");
    for (int k = 0; k < LW_COUNT(measures); k++)
        lw_page_table(page, matrix_table(v, measures[k].key, measures[k].title, true),
                      measures[k].key);
    if (!json_object_get(v.json, "rsa_low")) return;
    lw_page_table(page, matrix_table(v, "rsa_low", "RSA, 95% from", true), "rsa low");
    lw_page_table(page, matrix_table(v, "rsa_high", "RSA, 95% to", true), "rsa high");
}

const lw_report_kind lw_report_comparison = {.text = text, .page = page};
