/* The result of lw_compare. */
#include <math.h>
#include <stdio.h>

#include "report/analysis/parts.h"
#include "report/kind.h"

enum { MOST_PRINTED = 12, MOST_CURVES = 8 };

static const struct {
    const char *key, *title, *caption;
} measures[] = {
    {"overlap", "Overlap",
     "The share of their leading kernel components that two layers have in common."},
    {"cka", "Linear CKA",
     "Debiased. It weighs directions by their variance, so a few large ones decide it."},
    {"rsa", "RSA", "Spearman's correlation of the Euclidean distances between samples."},
};

typedef struct {
    const json_t *json, *rows, *columns;
    bool between;
} view;

static view view_of(const lw_result *result) {
    const json_t *json = result->json;
    return (view){json, json_object_get(json, "rows"), json_object_get(json, "columns"),
                  lw_json_get(json, "between")};
}

static const char *name_at(const json_t *names, size_t index) {
    return json_string_value(json_array_get(names, index));
}

static const json_t *cell(view v, const char *key, const char *suffix, size_t i, size_t j) {
    char name[32];
    snprintf(name, sizeof name, "%s%s", key, suffix);
    return json_array_get(json_array_get(json_object_get(v.json, name), i), j);
}

static void add_cell(lw_table *table, view v, const char *key, size_t i, size_t j, int decimals) {
    lw_table_figure(table, lw_json_number(cell(v, key, "", i, j)),
                    lw_json_number(cell(v, key, "_sd", i, j)), decimals);
}

static double overlap(view v, size_t i, size_t j) {
    return lw_json_number(cell(v, "overlap", "", i, j));
}

/* The column that overlaps most with a row, other than the row itself; -1 if there is none. */
static int64_t nearest(view v, size_t i) {
    int64_t best = -1;
    for (size_t j = 0; j < json_array_size(v.columns); j++)
        if ((v.between || j != i) && overlap(v, i, j) > (best < 0 ? -1 : overlap(v, i, best)))
            best = (int64_t)j;
    return best;
}

static lw_table nearest_table(view v) {
    lw_table table = {.alignment = "llrrr"};
    lw_table_header(&table, "layer|most like|overlap|CKA|RSA");
    for (size_t i = 0; i < json_array_size(v.rows); i++) {
        int64_t j = nearest(v, i);
        lw_table_cell(&table, "%s", name_at(v.rows, i));
        lw_table_cell(&table, "%s", j < 0 ? "-" : name_at(v.columns, j));
        for (int k = 0; k < LW_COUNT(measures); k++) add_cell(&table, v, measures[k].key, i, j, 3);
    }
    return table;
}

static lw_table matrix_table(view v, const char *key, const char *corner, bool spreads) {
    lw_table table = {0};
    lw_table_column(&table, 'l', corner);
    for (size_t j = 0; j < json_array_size(v.columns); j++)
        lw_table_column(&table, 'r', name_at(v.columns, j));
    for (size_t i = 0; i < json_array_size(v.rows); i++) {
        lw_table_cell(&table, "%s", name_at(v.rows, i));
        for (size_t j = 0; j < json_array_size(v.columns); j++) {
            if (spreads)
                add_cell(&table, v, key, i, j, 3);
            else
                lw_table_figure(&table, lw_json_number(cell(v, key, "", i, j)), NAN, 2);
        }
    }
    return table;
}

static json_t *sample_line(const lw_result *result) {
    double samples = lw_json_get(result->json, "samples"),
           all = lw_json_get(result->json, "available");
    double repeats = lw_json_get(result->settings, "repeats"),
           rank = lw_json_get(result->settings, "rank");
    if (samples == all) return lw_json_format("%.0f samples, rank %.0f", samples, rank);
    return lw_json_format("%.0f of %.0f samples, %.0f repeat%s, rank %.0f", samples, all, repeats,
                          repeats == 1 ? "" : "s", rank);
}

static double chance_of(view v, const char *key) {
    return lw_json_get(json_object_get(v.json, "chance"), key);
}

static void print_table(lw_table table, lw_text *out) {
    lw_text_format(out, "\n");
    lw_table_text(&table, out);
    lw_table_free(&table);
}

static void text(const lw_result *result, lw_text *out) {
    view v = view_of(result);
    json_t *line = sample_line(result), *findings = json_object_get(v.json, "findings");
    lw_text_format(out, "%s; by chance, overlap is %.2f, and CKA and RSA are 0\n",
                   line ? json_string_value(line) : "", chance_of(v, "overlap"));
    out->failed |= !line;
    json_decref(line);
    print_table(nearest_table(v), out);
    for (int k = 0; k < LW_COUNT(measures) && json_array_size(v.columns) <= MOST_PRINTED; k++)
        print_table(matrix_table(v, measures[k].key, measures[k].title, false), out);
    if (json_array_size(v.columns) > MOST_PRINTED)
        lw_text_format(out, "\nEvery pair is in --json and --report.\n");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        lw_text_format(out, "\n");
        lw_text_printable(out, lw_json_get_string(json_array_get(findings, i), "text"));
        lw_text_format(out, "\n");
    }
}

static void add_verdict(view v, lw_page *page) {
    int64_t row = -1, column = -1;
    for (size_t i = 0; i < json_array_size(v.rows); i++) {
        int64_t j = nearest(v, i);
        if (j >= 0 && (row < 0 || overlap(v, i, j) > overlap(v, row, column)))
            row = (int64_t)i, column = j;
    }
    if (row < 0)
        lw_page_verdict(page, "There is no pair of layers to compare.");
    else
        lw_page_verdict(page,
                        "Most alike are %s and %s, with an overlap of %.2f where chance is %.2f.",
                        name_at(v.rows, row), name_at(v.columns, column), overlap(v, row, column),
                        chance_of(v, "overlap"));
    const json_t *findings = json_object_get(v.json, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        lw_page_item(page, "%s", lw_json_get_string(json_array_get(findings, i), "text"));
}

/* s(d) between one row and every column, and its two bounds. */
static void add_curves(view v, size_t i, lw_page *page) {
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
    view v = view_of(result);
    json_t *line = sample_line(result);
    lw_page_title(page, "Comparison of layers · %s", line ? json_string_value(line) : "");
    page->body.failed |= !line;
    json_decref(line);
    add_verdict(v, page);
    lw_page_table(page, nearest_table(v), "nearest");

    lw_page_heading(page, "Every pair");
    for (int k = 0; k < LW_COUNT(measures); k++) {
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
}

const lw_report_kind lw_report_comparison = {.text = text, .page = page};
