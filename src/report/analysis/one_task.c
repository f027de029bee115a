/* The text and the page of an analysis of one task. */
#include <math.h>
#include <string.h>

#include "report/analysis/depth.h"
#include "report/analysis/parts.h"

enum { PRINTED_SUSPECTS = 10, PAGED_SUSPECTS = 1000, PRINTED_LAYERS = 8, PRINTED_LABELS = 40 };
enum { PRINTED_TARGETS = 16, PAGED_TARGETS = 1000, NAMED_RUNS = 6 };

static const char no_signal[] = "No layer predicts these labels better than guessing.";

/* Sentences are made once, and go to a terminal or to a page. */
typedef struct {
    const json_t *analysis, *layers;
    lw_text *out;
    lw_page *page;
    lw_pool pool;
} writer;

static const char *made(const char *sentence) {
    return sentence ? sentence : ""; /* the pool tells of the failure */
}

const char *lw_sample_line(const json_t *analysis, lw_pool *pool) {
    double samples = lw_json_get(analysis, "samples"), rows = lw_json_get(analysis, "rows");
    double repeats = lw_json_number_at(analysis, "settings/repeats"),
           count = lw_json_get(analysis, "held_out_count");
    const char *held_out = lw_json_get_string(analysis, "held_out");
    lw_score_format format = lw_score_format_of(analysis);
    LW_LOCAL_TEXT(line);
    if (samples < rows) lw_text_format(&line, "%.0f of ", samples);
    lw_text_format(&line, "%.0f samples, ", rows);
    if (repeats > 1) lw_text_format(&line, "%.0f repeats, ", repeats);
    const char *labels = lw_json_get_string(analysis, "labels_read_as");
    lw_text_format(&line, "%s", labels ? labels : "no labels");
    if (held_out && strcmp(held_out, "rows") == 0)
        lw_text_format(&line, "; single rows held out");
    else if (held_out)
        lw_text_format(&line, "; %.0f %s held out whole", count, held_out);
    if (format.title)
        lw_text_format(&line, "; guessing gets %.*f%s", format.factor > 1,
                       format.factor * lw_json_get(analysis, "chance"), format.sign);
    if (json_object_get(analysis, "test_samples"))
        lw_text_format(&line, "; on the %.0f test samples it gets %.*f%s",
                       lw_json_get(analysis, "test_samples"), format.factor > 1,
                       format.factor * lw_json_get(analysis, "test_chance"), format.sign);
    pool->failed |= line.failed;
    return made(line.failed ? NULL : lw_pool_format(pool, "%s", line.data));
}

static void say(writer *w, const char *sentence) {
    if (w->page) {
        lw_page_item(w->page, "%s", made(sentence));
    } else {
        lw_text_printable(w->out, made(sentence));
        lw_text_format(w->out, "\n");
    }
}

static bool has_signal(const writer *w, const lw_depth_line *line, int k) {
    return k >= 0 && k < line->count &&
           lw_json_get(json_array_get(w->layers, line->layers[k]), "signal");
}

/* Where along the axis of --layer-axis one array has signal. */
static void say_course(writer *w, const lw_depth_line *line) {
    LW_LOCAL_TEXT(runs);
    int count = 0, peak = 0;
    double most = -INFINITY;
    for (int k = 0; k < line->count; k++) {
        if (!has_signal(w, line, k)) continue;
        double score = lw_json_number_at(w->layers, "%d/score", line->layers[k]);
        bool starts = !has_signal(w, line, k - 1), ends = !has_signal(w, line, k + 1);
        if (score > most) most = score, peak = k;
        count += starts;
        if (count <= NAMED_RUNS && (starts || ends))
            lw_text_format(&runs, "%s%.0f",
                           !starts     ? " to "
                           : count > 1 ? ", "
                                       : "",
                           line->places[k]);
    }
    w->pool.failed |= runs.failed;
    if (count > 0)
        say(w, lw_pool_format(&w->pool, "%s beats guessing at index %s%s, and peaks at %.0f.",
                              line->name, made(runs.data), count > NAMED_RUNS ? " and later" : "",
                              line->places[peak]));
}

static void say_findings(writer *w) {
    lw_depth depth = lw_best_layer(w->analysis) && json_object_get(w->analysis, "layer_axis")
                         ? lw_depth_of(w->analysis, &w->pool)
                         : (lw_depth){0};
    if (depth.axis.names) depth.count = 0;
    const json_t *refined = json_object_get(w->analysis, "refined");
    const json_t *findings = json_object_get(w->analysis, "findings");
    if (w->out && (depth.count > 0 || json_is_object(refined) || json_array_size(findings) > 0))
        lw_text_format(w->out, "\n");
    for (int k = 0; k < depth.count; k++)
        if (!depth.lines[k].level) say_course(w, &depth.lines[k]);
    if (json_is_object(refined)) {
        const json_t *first = json_array_get(json_object_get(refined, "layers"), 0);
        const json_t *second = json_array_get(json_object_get(refined, "layers"), 1);
        say(w, lw_pool_format(&w->pool,
                              "A cross-validated %s probe on %.0f samples chose %s: its error is "
                              "%.4f in %s and %.4f in %s.",
                              lw_json_get_string(refined, "probe"), lw_json_get(refined, "samples"),
                              lw_json_get_string(w->analysis, "best"), lw_json_get(first, "error"),
                              lw_json_get_string(first, "name"), lw_json_get(second, "error"),
                              lw_json_get_string(second, "name")));
    }
    for (size_t i = 0; i < json_array_size(findings); i++)
        say(w, lw_json_get_string(json_array_get(findings, i), "text"));
}

static bool all_layers_have(const json_t *layers, const json_t *warning) {
    for (size_t i = 0; i < json_array_size(layers); i++)
        if (!lw_json_lists(json_object_get(json_array_get(layers, i), "warnings"), warning))
            return false;
    return true;
}

/* A warning that every layer has is given once, without a name. */
static void say_warnings(writer *w) {
    const char *gap = "\n";
    for (size_t i = 0; i < json_array_size(w->layers); i++) {
        const json_t *layer = json_array_get(w->layers, i);
        const json_t *warnings = json_object_get(layer, "warnings");
        for (size_t j = 0; j < json_array_size(warnings); j++, gap = "") {
            bool shared = all_layers_have(w->layers, json_array_get(warnings, j));
            if (shared && i > 0) continue;
            const char *sentence =
                lw_pool_format(&w->pool, "%s%s%s", shared ? "" : lw_json_get_string(layer, "name"),
                               shared ? "" : ": ", json_string_value(json_array_get(warnings, j)));
            if (w->page) {
                lw_page_warning(w->page, "%s", made(sentence));
            } else {
                lw_text_format(w->out, "%swarning: ", gap);
                say(w, sentence);
            }
        }
    }
}

/* Prints and frees the table, unless it is empty. */
static void print_table(writer *w, const char *title, lw_table table) {
    if (table.count > 0) {
        lw_text_format(w->out, "\n");
        if (title) say(w, title);
        lw_table_text(&table, w->out);
    }
    w->out->failed |= table.failed;
    lw_table_free(&table);
}

static const char *suspects_line(writer *w, const json_t *layer, int most) {
    double count = lw_json_get(layer, "suspect_count");
    return made(lw_pool_format(&w->pool, "Judged from %s, %.0f label%s wrong%s",
                               lw_json_get_string(layer, "name"), count,
                               count == 1 ? " looks" : "s look",
                               count > most ? ". The most doubtful:"
                               : count > 0  ? ":"
                                            : "."));
}

void lw_task_text(const json_t *analysis, lw_text *out) {
    writer w = {analysis, json_object_get(analysis, "layers"), out};
    const char *baseline = lw_json_get_string(analysis, "baseline");
    say(&w, lw_sample_line(analysis, &w.pool));
    print_table(&w, NULL, lw_layers_table(analysis, false));
    if (baseline) say(&w, lw_pool_format(&w.pool, "The gain is over %s.", baseline));
    if (lw_target_count(analysis))
        say(&w, "A layer is best for a target if its R² there is the highest, and above 0.");
    out->failed |= w.pool.failed;
    lw_pool_free(&w.pool);
    lw_task_details(analysis, out);
}

void lw_task_details(const json_t *analysis, lw_text *out) {
    writer w = {analysis, json_object_get(analysis, "layers"), out};
    const json_t *best = lw_best_layer(w.analysis);
    print_table(&w, NULL, lw_models_table(analysis));
    if (lw_target_count(analysis) <= PRINTED_TARGETS)
        print_table(&w, NULL, lw_targets_table(analysis));
    else
        lw_text_format(out, "\n--out FILE.npz keeps each target's scores and best layer.\n");
    print_table(&w, NULL, lw_measures_table(w.analysis));
    if (json_array_size(w.layers) <= PRINTED_LAYERS &&
        json_array_size(json_object_get(w.analysis, "label_names")) <= PRINTED_LABELS)
        print_table(&w, "The error of each label:", lw_class_errors_table(w.analysis));
    else if (json_object_get(json_array_get(w.layers, 0), "class_errors"))
        lw_text_format(out, "\nThe errors of each label are in --json and --report.\n");
    if (json_object_get(w.analysis, "logistic_dimensions"))
        lw_text_format(out, "\nThe logistic curves are in --json and --report.\n");
    if (json_object_get(best, "suspects"))
        print_table(&w, suspects_line(&w, best, PRINTED_SUSPECTS),
                    lw_suspects_table(best, PRINTED_SUSPECTS));
    if (!best) lw_text_format(out, "\n%s\n", no_signal);
    say_findings(&w);
    say_warnings(&w);
    out->failed |= w.pool.failed;
    lw_pool_free(&w.pool);
}

/* Adds and frees the table, unless it is empty. */
static void add_table(lw_page *page, lw_table table, const char *name) {
    page->body.failed |= table.failed;
    if (table.count > 0)
        lw_page_table(page, table, name);
    else
        lw_table_free(&table);
}

static void add_verdict(writer *w) {
    const json_t *best = lw_best_layer(w->analysis), *tied = json_object_get(w->analysis, "tied");
    size_t count = json_array_size(w->layers), ties = json_array_size(tied);
    if (!best) {
        lw_page_verdict(w->page, "%s", no_signal);
        return;
    }
    lw_score_format format = lw_score_format_of(w->analysis);
    double components = lw_json_get(best, "components");
    LW_LOCAL_TEXT(verdict);
    lw_text_format(&verdict, "%s %s", count > 1 ? "The best layer is" : "There is signal in",
                   lw_json_get_string(best, "name"));
    if (format.title)
        lw_text_format(&verdict, ", with a held-out %s of %.*f%s", format.title, format.decimals,
                       format.factor * lw_json_get(best, "score"), format.sign);
    if (!isnan(lw_json_get(best, "test_score")))
        lw_text_format(&verdict, ", and %.*f%s on the test set", format.decimals,
                       format.factor * lw_json_get(best, "test_score"), format.sign);
    if (!isnan(components))
        lw_text_format(&verdict, ". The task takes %.0f component%s there, with a noise of %.3f",
                       components, components < 1.5 ? "" : "s", lw_json_get(best, "noise"));
    w->pool.failed |= verdict.failed;
    lw_page_verdict(w->page, "%s.", made(verdict.data));
    if (ties == 1)
        lw_page_item(w->page, "As far as the data can tell, %s is as good.",
                     json_string_value(json_array_get(tied, 0)));
    if (ties > 1)
        lw_page_item(w->page, "As far as the data can tell, %zu other layers are as good.", ties);
}

static void add_measures(writer *w) {
    const json_t *best = lw_best_layer(w->analysis);
    lw_table measures = lw_measures_table(w->analysis),
             classes = lw_class_errors_table(w->analysis);
    if (measures.count > 0 || classes.count > 0 ||
        json_object_get(w->analysis, "logistic_dimensions"))
        lw_page_heading(w->page, "Further measures");
    add_table(w->page, measures, "measures");
    lw_add_measure_figures(w->analysis, w->page);
    if (classes.count > 0) lw_page_fold(w->page, "The error of each label");
    add_table(w->page, classes, "class errors");
    if (!json_object_get(best, "suspects")) return;
    lw_page_fold(w->page, "Labels that look wrong");
    lw_page_paragraph(w->page, "%s", suspects_line(w, best, PAGED_SUSPECTS));
    add_table(w->page, lw_suspects_table(best, PAGED_SUSPECTS), "suspects");
}

static void add_targets(writer *w) {
    if (lw_target_count(w->analysis) == 0) return;
    lw_page_heading(w->page, "Target by target");
    lw_add_target_figures(w->analysis, w->page);
    if (lw_target_count(w->analysis) > PAGED_TARGETS) return;
    if (lw_target_count(w->analysis) > PRINTED_TARGETS) lw_page_fold(w->page, "Every target");
    add_table(w->page, lw_targets_table(w->analysis), "targets");
}

void lw_task_page(const json_t *analysis, lw_page *page) {
    writer w = {analysis, json_object_get(analysis, "layers"), .page = page};
    add_verdict(&w);
    say_findings(&w);
    say_warnings(&w);
    lw_add_score_figure(analysis, page->section ? page->section : "Held-out score by layer", page);
    lw_add_gain_figure(analysis, page);
    add_table(page, lw_layers_table(analysis, true), "layers");
    add_table(page, lw_models_table(analysis), "models");
    add_targets(&w);
    lw_add_course_figures(analysis, page);
    if (json_object_get(w.analysis, "scatter")) {
        lw_page_heading(page, "The samples in each layer");
        lw_page_paragraph(page, "The two leading kernel principal components, coloured by label. "
                                "Labels that mix here may still part along later components.");
        lw_add_scatter_figures(w.analysis, page);
    } else {
        lw_page_paragraph(page,
                          "For a picture of each layer and a map of their similarity, analyse "
                          "with the option measures set to \"report\".");
    }
    lw_add_similarity_figures(analysis, page);
    add_measures(&w);
    page->body.failed |= w.pool.failed;
    lw_pool_free(&w.pool);
}
