/* An analysis without labels. */
#include <math.h>

#include "report/analysis/depth.h"
#include "report/analysis/parts.h"
#include "report/text.h"

static const struct {
    const char *key, *title, *label, *caption;
    int decimals;
} FIGURES[] = {
    {"intrinsic_dimension", "Intrinsic dimension", "intrinsic dimension",
     "How many directions the samples take near each one, from its two nearest neighbours.", 1},
    {"effective_rank", "Effective rank", "effective rank",
     "How many linear directions the samples spread over.", 1},
    {"similarity_to_previous", "Similarity to the layer before", "CKA with previous",
     "Linear CKA. A dip marks a layer that changes the representation.", 3}};

static lw_table table_of(const json_t *analysis) {
    lw_table table = {0};
    lw_table_column(&table, 'l', "layer");
    lw_table_column(&table, 'r', "features");
    for (int k = 0; k < LW_COUNT(FIGURES); k++) lw_table_column(&table, 'r', FIGURES[k].label);
    LW_JSON_EACH(i, layer, json_object_get(analysis, "layers")) {
        lw_table_cell(&table, "%s", lw_json_get_string(layer, "name"));
        lw_table_figure(&table, lw_json_get(layer, "features"), NAN, 0);
        for (int k = 0; k < LW_COUNT(FIGURES); k++)
            lw_table_figure(&table, lw_json_get(layer, FIGURES[k].key), NAN, FIGURES[k].decimals);
    }
    return table;
}

void lw_unlabelled_text(const json_t *analysis, lw_text *out) {
    LW_LOCAL_POOL(pool);
    lw_report_line(out, "%s", lw_sample_line(analysis, &pool));
    lw_text_format(out, "\n");
    lw_table_print(table_of(analysis), out);
    lw_text_format(out, "\nTo score the layers on a task, give --labels.\n");
    out->failed |= pool.failed;
}

void lw_unlabelled_page(const json_t *analysis, lw_page *page) {
    size_t count = json_array_size(json_object_get(analysis, "layers"));
    lw_page_title(page, "Description of %zu layer%s · %s", count, count == 1 ? "" : "s",
                  lw_sample_line(analysis, &page->pool));
    for (int k = 0; k < LW_COUNT(FIGURES) - (count < 2); k++) {
        lw_depth depth;
        lw_figure figure = lw_depth_figure(analysis, FIGURES[k].title, &depth);
        figure.y = (lw_axis){FIGURES[k].label, .high = NAN};
        figure.caption = FIGURES[k].caption;
        lw_depth_draw_all(&depth, (lw_depth_value){FIGURES[k].key, 1}, &figure);
        lw_page_figure(page, &figure);
    }
    lw_page_table(page, table_of(analysis), "layers");
    lw_add_similarity_figures(analysis, page);
}
