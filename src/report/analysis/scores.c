/* One task's score against depth, and its gain over a baseline. */
#include <math.h>
#include <string.h>

#include "report/analysis/depth.h"
#include "report/analysis/parts.h"

static const char *axis_label(lw_score_format format, const char *before, lw_figure *figure) {
    return lw_pool_format(&figure->pool, "%s%s%s", before, format.title,
                          !*format.sign ? ""
                          : *before     ? " (points)"
                                        : " (%)");
}

static void mark_best(const json_t *analysis, const lw_depth *depth, double factor,
                      lw_figure *figure) {
    int best = lw_layer_position(depth->layers, json_object_get(analysis, "best"));
    for (int k = 0; k < depth->count; k++) {
        const lw_depth_line *line = &depth->lines[k];
        for (int j = 0; !line->level && j < line->count; j++) {
            if (line->layers[j] != best) continue;
            double score = factor * lw_json_number_at(depth->layers, "%d/score", best);
            lw_figure_add(figure, (lw_series){NULL, LW_POINTS, 1, &line->places[j], &score,
                                              .labels = (const char *[]){"best"}, .colour = k + 1,
                                              .strong = true, .labelled = true});
        }
    }
}

/* A baseline that is a model, or has no place on the axis, has its line already. */
static void draw_held_out(const json_t *analysis, const lw_depth *depth, lw_depth_value score,
                          lw_figure *figure) {
    const char *baseline = lw_json_get_string(analysis, "baseline");
    const char *title = lw_pool_format(&figure->pool, "baseline: %s", baseline ? baseline : "");
    int layer = lw_layer_position(depth->layers, json_object_get(analysis, "baseline"));
    for (int k = 0; k < depth->count; k++) {
        const lw_depth_line *line = &depth->lines[k];
        bool is_baseline = baseline && line->name && strcmp(line->name, baseline) == 0;
        const char *alone = json_object_get(analysis, "test_samples") ? "held out" : NULL;
        if (is_baseline) layer = -1;
        lw_depth_draw(depth, line, score,
                      (lw_series){is_baseline        ? title
                                  : depth->count > 1 ? line->name
                                                     : alone,
                                  .colour = k + 1},
                      figure);
    }
    if (layer >= 0)
        lw_depth_draw(depth, &(lw_depth_line){.count = 1, &layer, .level = true}, score,
                      (lw_series){title, .colour = depth->count + 1}, figure);
}

static void draw_test(const json_t *analysis, const lw_depth *depth, double factor,
                      lw_figure *figure) {
    double chance = lw_json_get(analysis, "test_chance");
    for (int k = 0; k < depth->count; k++) {
        const char *name = depth->count > 1
                               ? lw_pool_format(&figure->pool, "%s, test set", depth->lines[k].name)
                               : "test set";
        /* One model's has a colour of its own, after that of the baseline. */
        lw_depth_draw(depth, &depth->lines[k], (lw_depth_value){"test_score", factor},
                      (lw_series){name, .colour = depth->count > 1 ? k + 1 : 3, .dashed = true},
                      figure);
    }
    if (fabs(chance - lw_json_get(analysis, "chance")) > 0.01)
        lw_depth_guide(depth,
                       lw_pool_format(&figure->pool, "guessing on the test set (%s)",
                                      chance > lw_json_get(analysis, "chance") ? "upper" : "lower"),
                       factor * chance, figure);
}

/* Where the scores fill under a quarter of the way from guessing, their differences hardly show. */
static void add_close_up(const json_t *analysis, lw_score_format format, lw_page *page) {
    double low = INFINITY, high = -INFINITY;
    LW_JSON_EACH(i, layer, json_object_get(analysis, "layers")) {
        low = fmin(low, lw_json_get(layer, "score"));
        high = fmax(high, lw_json_get(layer, "score"));
    }
    if (!(high > low && 4 * (high - low) < high - lw_json_get(analysis, "chance"))) return;
    lw_depth depth;
    lw_figure figure = lw_depth_figure(analysis, "Held-out score, close up", &depth);
    figure.y.label = axis_label(format, "", &figure);
    draw_held_out(analysis, &depth, (lw_depth_value){"score", format.factor}, &figure);
    mark_best(analysis, &depth, format.factor, &figure);
    figure.name = "score close up";
    figure.caption = "The same scores, on an axis that leaves guessing out.";
    lw_page_figure(page, &figure);
}

void lw_add_score_figure(const json_t *analysis, const char *title, lw_page *page) {
    lw_score_format format = lw_score_format_of(analysis);
    if (!format.title) return;
    lw_depth depth;
    lw_figure figure = lw_depth_figure(analysis, title, &depth);
    figure.y.label = axis_label(format, "", &figure);
    lw_depth_guide(&depth, "guessing", format.factor * lw_json_get(analysis, "chance"), &figure);
    draw_held_out(analysis, &depth, (lw_depth_value){"score", format.factor}, &figure);
    if (json_object_get(analysis, "test_samples"))
        draw_test(analysis, &depth, format.factor, &figure);
    mark_best(analysis, &depth, format.factor, &figure);
    figure.name = "score";
    figure.caption = "How well each layer predicts labels that it was not fitted to. A band is one "
                     "standard error.";
    lw_page_figure(page, &figure);
    add_close_up(analysis, format, page);
}

void lw_add_gain_figure(const json_t *analysis, lw_page *page) {
    const char *baseline = lw_json_get_string(analysis, "baseline");
    if (!baseline) return;
    lw_score_format format = lw_score_format_of(analysis);
    lw_depth depth;
    lw_figure figure = lw_depth_figure(analysis, NULL, &depth);
    figure.title = lw_pool_format(&figure.pool, "Gain over %s", baseline);
    figure.y.label = axis_label(format, "gain in ", &figure);
    lw_depth_guide(&depth, "no gain", 0, &figure);
    lw_depth_draw_all(&depth, (lw_depth_value){"gain", format.factor}, &figure);
    figure.name = "gain";
    figure.caption = "A layer and its baseline are scored on the same rows, so the band is one "
                     "standard error of their difference.";
    lw_page_figure(page, &figure);
}
