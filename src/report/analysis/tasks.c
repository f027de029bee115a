/* An analysis of several tasks: an overview, and then each task as if it were alone. */
#include <math.h>

#include "report/analysis/depth.h"
#include "report/analysis/parts.h"
#include "report/markup.h"
#include "report/text.h"

enum { WIDEST_LINE = 120, CELL_WIDTH = 15 };

static const char marks[] = "* is the best layer for a task; = is tied with it.";

/* The tables of layers by tasks. */
static const struct {
    const char *key, *needs, *title;
} TABLES[] = {{"score", "metric", "Held-out scores"},
              {"gain", "baseline", "Gains over the baseline"},
              {"test_score", "test_samples", "Scores on the test set"}};

static const char *name_of(const json_t *record) {
    return lw_json_get_string(record, "name");
}

static const json_t *layers_of(const json_t *task) {
    return json_object_get(task, "layers");
}

static lw_table summary_table(const json_t *tasks) {
    lw_table table = {.alignment = "llrrl"};
    lw_table_header(&table, "task|metric|guessing|score|best layer");
    LW_JSON_EACH(i, task, tasks) {
        lw_score_format format = lw_score_format_of(task);
        const json_t *best = lw_best_layer(task);
        lw_table_cell(&table, "%s", name_of(task));
        lw_table_cell(&table, "%s", format.title);
        lw_table_figure(&table, format.factor * lw_json_get(task, "chance"), NAN, format.decimals);
        lw_score_cell(&table, best, "score", format);
        lw_table_cell(&table, "%s", best ? name_of(best) : "no signal");
    }
    return table;
}

/* With a column for each task from `first` up to `end`. */
static lw_table scores_table(const json_t *tasks, const char *key, size_t first, size_t end) {
    lw_table table = {0};
    lw_table_column(&table, 'l', "layer");
    for (size_t j = first; j < end; j++)
        lw_table_column(&table, 'r', name_of(json_array_get(tasks, j)));
    LW_JSON_EACH(i, named, layers_of(json_array_get(tasks, 0))) {
        const json_t *name = json_object_get(named, "name");
        lw_table_cell(&table, "%s", json_string_value(name));
        for (size_t j = first; j < end; j++) {
            const json_t *task = json_array_get(tasks, j);
            lw_score_cell(&table, json_array_get(layers_of(task), i), key,
                          lw_score_format_of(task));
            if (key != TABLES[0].key) continue;
            if (json_equal(name, json_object_get(task, "best"))) lw_table_flag(&table, '*');
            if (lw_json_lists(json_object_get(task, "tied"), name)) lw_table_flag(&table, '=');
        }
    }
    return table;
}

/* Tasks that do not fit on a line go into a further table. */
static void print_scores(const json_t *tasks, const char *key, lw_text *out) {
    int names = 0;
    LW_JSON_EACH(i, layer, layers_of(json_array_get(tasks, 0)))
        names = LW_MAX(names, lw_markup_length(name_of(layer)));
    for (size_t first = 0, end = 0; first < json_array_size(tasks); first = end) {
        for (int width = names; end < json_array_size(tasks); end++) {
            width += 2 + LW_MAX(CELL_WIDTH, lw_markup_length(name_of(json_array_get(tasks, end))));
            if (width > WIDEST_LINE && end > first) break;
        }
        if (first > 0) lw_text_format(out, "\n");
        lw_table_print(scores_table(tasks, key, first, end), out);
    }
}

/* A task's notes, but for those that head the whole result. Those of every task are given once. */
static void print_notes(const json_t *analysis, lw_text *out) {
    const json_t *tasks = json_object_get(analysis, "tasks");
    LW_JSON_EACH(i, task, tasks) {
        LW_JSON_EACH(j, note, json_object_get(task, "notes")) {
            bool shared = true;
            LW_JSON_EACH(k, other, tasks)
                shared &= lw_json_lists(json_object_get(other, "notes"), note);
            if ((shared && i > 0) || lw_json_lists(json_object_get(analysis, "notes"), note))
                continue;
            lw_report_line(out, "note: %s%s%s", shared ? "" : name_of(task), shared ? "" : ": ",
                           json_string_value(note));
        }
    }
}

void lw_tasks_text(const json_t *analysis, lw_text *out) {
    LW_LOCAL_POOL(pool);
    const json_t *tasks = json_object_get(analysis, "tasks");
    print_notes(analysis, out);
    LW_JSON_EACH(i, task, tasks)
        lw_report_line(out, "%s: %s", name_of(task), lw_sample_line(task, &pool));
    for (int k = 0; k < LW_COUNT(TABLES); k++) {
        if (!lw_json_at(tasks, "0/%s", TABLES[k].needs)) continue;
        lw_text_format(out, k ? "\n%s:\n" : "\n", TABLES[k].title);
        print_scores(tasks, TABLES[k].key, out);
        if (k == 0) lw_text_format(out, "%s\n", marks);
    }
    lw_text_format(out, "\n");
    lw_table_print(summary_table(tasks), out);
    LW_JSON_EACH(i, task, tasks) {
        LW_LOCAL_TEXT(details);
        lw_task_details(task, &details);
        out->failed |= details.failed;
        if (details.length == 0 || details.failed) continue;
        lw_text_format(out, "\n");
        lw_report_line(out, "%s:", name_of(task));
        lw_text_format(out, "%s", details.data + (*details.data == '\n'));
    }
    out->failed |= pool.failed;
}

/* Several models would each need a line for each task; the figures of the single tasks have those.
 */
static void add_lines(const json_t *tasks, lw_page *page) {
    lw_depth depth;
    lw_figure figure = lw_depth_figure(json_array_get(tasks, 0), "All tasks by layer", &depth);
    if (depth.count != 1 || json_array_size(tasks) > LW_MOST_LINES) {
        page->body.failed |= figure.pool.failed;
        lw_figure_free(&figure);
        return;
    }
    figure.y.label = "from guessing (0) to perfect (1)";
    figure.family = "tasks";
    lw_depth_guide(&depth, "guessing", 0, &figure);
    LW_JSON_EACH(i, task, tasks) {
        double chance = lw_json_get(task, "chance");
        depth.layers = layers_of(task);
        lw_depth_draw(&depth, depth.lines, (lw_depth_value){"score", 1 / (1 - chance), chance},
                      (lw_series){name_of(task), .colour = (int)i + 1}, &figure);
    }
    figure.name = "tasks";
    figure.caption = "Each held-out score as (score − guessing) / (1 − guessing), which puts all "
                     "metrics on one scale. A band is one standard error.";
    lw_page_figure(page, &figure);
}

static void add_heat_map(const json_t *tasks, lw_page *page) {
    const json_t *layers = layers_of(json_array_get(tasks, 0));
    int64_t count = (int64_t)json_array_size(layers);
    lw_figure figure = {.title = "Where each task peaks",
                        .caption = "A layer's lead over guessing, as a share of the lead of the "
                                   "task's best layer. Grey is no signal.",
                        .name = "tasks map",
                        .width = count > LW_MANY_LAYERS ? LW_WIDE_FIGURE : 0};
    figure.x =
        lw_axis_of_layers(lw_figure_strings(&figure, layers, "name"), (int)count, &figure.pool);
    figure.y.names = lw_figure_strings(&figure, tasks, "name");
    lw_matrix shares =
        lw_matrix_new(&figure.pool, LW_FLOAT64, (int64_t)json_array_size(tasks), count);
    double least = 0.9;
    for (int64_t j = 0; shares.data && j < shares.rows; j++) {
        const json_t *task = json_array_get(tasks, j);
        double chance = lw_json_get(task, "chance");
        double lead = lw_json_get(lw_best_layer(task), "score") - chance;
        LW_JSON_EACH(i, layer, layers_of(task)) {
            double share = lw_json_get(layer, "signal") && lead > 0
                               ? (lw_json_get(layer, "score") - chance) / lead
                               : NAN;
            lw_matrix_set(shares, j, (int64_t)i, share);
            least = fmin(least, share);
        }
    }
    lw_figure_heat_map(&figure, shares, fmax(floor(10 * least) / 10, 0), 1);
    lw_page_figure(page, &figure);
}

void lw_tasks_page(const json_t *analysis, lw_page *page) {
    const json_t *tasks = json_object_get(analysis, "tasks");
    size_t count = json_array_size(layers_of(json_array_get(tasks, 0)));
    lw_page_title(page, "Analysis of %zu layer%s on %zu tasks", count, count == 1 ? "" : "s",
                  json_array_size(tasks));
    add_lines(tasks, page);
    add_heat_map(tasks, page);
    for (int k = 0; k < LW_COUNT(TABLES); k++) {
        if (!lw_json_at(tasks, "0/%s", TABLES[k].needs)) continue;
        lw_page_heading(page, "%s", TABLES[k].title);
        if (k == 0) lw_page_paragraph(page, "%s After ± stands the standard error.", marks);
        lw_page_table(page, scores_table(tasks, TABLES[k].key, 0, json_array_size(tasks)),
                      TABLES[k].key);
    }
    lw_page_heading(page, "Task by task");
    lw_page_table(page, summary_table(tasks), "tasks");
    LW_JSON_EACH(i, task, tasks) {
        lw_page_fold(page, "%s", name_of(task));
        page->section = name_of(task);
        lw_page_paragraph(page, "%s", lw_sample_line(task, &page->pool));
        lw_task_page(task, page);
        LW_JSON_EACH(j, note, json_object_get(task, "notes"))
            if (!lw_json_lists(json_object_get(analysis, "notes"), note))
                lw_page_item(page, "%s", json_string_value(note));
        page->section = NULL;
    }
}
