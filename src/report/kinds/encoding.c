/* The result of lw_model_encode. */
#include "report/text.h"

static void text(const lw_result *result, lw_text *out) {
    lw_table table = {.alignment = "lrr"};
    lw_table_header(&table, "layer|rows|features");
    const char *name;
    json_t *shape;
    json_object_foreach(json_object_get(result->json, "shapes"), name, shape) {
        lw_table_cell(&table, "%s", name);
        for (size_t axis = 0; axis < 2; axis++)
            lw_table_cell(&table, "%.0f", lw_json_number(json_array_get(shape, axis)));
    }
    lw_table_print(table, out);
    lw_report_figures(result, out);
}

const lw_report_kind lw_report_encoding = {.text = text};
