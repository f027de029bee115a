/* The result of lw_model_encode. */
#include "report/model.h"

static void text(const lw_result *result, lw_text *out) {
    lw_table table = {.alignment = "lrr"};
    lw_table_header(&table, "layer|rows|features");
    for (int64_t i = 0; i < result->arrays->count; i++) {
        const lw_layer *layer = &result->arrays->items[i];
        lw_table_cell(&table, "%s", layer->name);
        lw_table_cell(&table, "%lld", (long long)layer->array->rows);
        lw_table_cell(&table, "%lld", (long long)layer->array->columns);
    }
    lw_table_text(&table, out);
    lw_table_free(&table);
    lw_report_figures(result, out);
    lw_report_written(result, out);
}

const lw_report_kind lw_report_encoding = {.text = text};
