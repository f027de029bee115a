/* A task of several numeric targets, such as voxels or neurons, one by one. */
#include <math.h>

#include "base/sort.h"
#include "report/analysis/depth.h"
#include "report/analysis/parts.h"

enum { MOST_POINTS = 400 };

lw_table lw_targets_table(const json_t *analysis) {
    const json_t *layers = json_object_get(analysis, "layers");
    const json_t *names = json_object_get(analysis, "target_names");
    lw_table table = {.alignment = "llrr"};
    if (lw_target_count(analysis) == 0) return table;
    lw_table_header(&table, names ? "target|best layer|R²|penalty"
                                  : "target (from 0)|best layer|R²|penalty");
    LW_JSON_EACH(j, best, json_object_get(analysis, "target_best")) {
        const char *name = json_string_value(json_array_get(names, j));
        const json_t *layer =
            json_is_integer(best) ? json_array_get(layers, json_integer_value(best)) : NULL;
        if (name)
            lw_table_cell(&table, "%s", name);
        else
            lw_table_cell(&table, "%zu", j);
        lw_table_cell(&table, "%s", layer ? lw_json_get_string(layer, "name") : "-");
        lw_table_figure(&table, lw_json_number_at(layer, "target_scores/%zu", j), NAN, 3);
        lw_table_figure(&table, lw_json_number_at(layer, "target_penalties/%zu", j), NAN, 2);
    }
    return table;
}

static void add_ranking(const json_t *analysis, lw_page *page) {
    lw_figure figure =
        lw_figure_of_layers(analysis, "Scores of the targets",
                            (lw_axis){"targets, from the best predicted", true}, (lw_axis){"R²"});
    LW_JSON_EACH(i, layer, json_object_get(analysis, "layers")) {
        const json_t *list = json_object_get(layer, "target_scores");
        double *scores = lw_figure_numbers(&figure, list, NULL), x[MOST_POINTS], y[MOST_POINTS];
        int64_t count = 0;
        if (!scores) break;
        for (size_t j = 0; j < json_array_size(list); j++)
            if (!isnan(scores[j])) scores[count++] = scores[j];
        lw_sort_descending(scores, count);
        lw_series series = lw_series_of_layer(analysis, (int)i, LW_LINE);
        for (int64_t rank = 1; rank <= count && series.count < MOST_POINTS;
             rank = rank == count ? count + 1 : LW_MIN(rank + 1 + rank / 16, count)) {
            x[series.count] = (double)rank;
            y[series.count++] = scores[rank - 1];
        }
        series.x = x, series.y = y;
        lw_figure_add(&figure, series);
    }
    figure.name = "target scores";
    figure.caption = "Each layer's targets, sorted by their held-out scores.";
    lw_page_figure(page, &figure);
}

static void add_wins(const json_t *analysis, lw_page *page) {
    lw_depth depth;
    lw_figure figure = lw_depth_figure(analysis, "The best layer of each target", &depth);
    figure.y.label = "targets";
    for (int k = 0; k < depth.count; k++) {
        const lw_depth_line *line = &depth.lines[k];
        double *wins = LW_NEW(&figure.pool, double, line->count + 1);
        if (!wins) break;
        for (int j = 0; j <= line->count; j++)
            wins[j] = (double)lw_targets_won(analysis, line->layers[LW_MIN(j, line->count - 1)]);
        const double ends[] = {depth.first, depth.last};
        lw_figure_add(&figure,
                      (lw_series){depth.count > 1 ? line->name : NULL,
                                  line->level ? LW_LINE : LW_BARS, line->count + line->level,
                                  line->level ? ends : line->places, wins, .colour = k + 1});
    }
    figure.name = "best layers";
    figure.caption = "A target counts for the layer that predicts it best, if its R² is above 0.";
    lw_page_figure(page, &figure);
}

void lw_add_target_figures(const json_t *analysis, lw_page *page) {
    add_ranking(analysis, page);
    if (json_array_size(json_object_get(analysis, "layers")) > 1) add_wins(analysis, page);
}
