/* The result of lw_model_inspect. */
#include "report/text.h"

static void print_settings(json_t *settings, lw_text *out) {
    const char *key;
    json_t *value;
    int64_t line = out->length;
    lw_text_format(out, "trained with");
    json_object_foreach(settings, key, value) {
        if (json_is_null(value) || json_is_false(value)) continue;
        if (out->length - line > 76) {
            line = out->length;
            lw_text_format(out, "\n ");
        }
        lw_text_format(out, " --");
        for (const char *at = key; *at; at++) lw_text_append(out, *at == '_' ? "-" : at, 1);
        if (json_is_true(value)) continue;
        lw_text_format(out, " ");
        lw_report_value(value, ",", out);
    }
    lw_text_format(out, "\n\n");
}

static void text(const lw_result *result, lw_text *out) {
    lw_report_architecture(result, out);
    print_settings(json_object_get(result->json, "training"), out);
    lw_table table = {.alignment = "lr"};
    lw_table_header(&table, "tensor|shape");
    LW_JSON_EACH(i, tensor, json_object_get(result->json, "tensors")) {
        const json_t *shape = json_object_get(tensor, "shape");
        double first = lw_json_number(json_array_get(shape, 0));
        lw_table_cell(&table, "%s", lw_json_get_string(tensor, "name"));
        if (json_array_size(shape) == 1)
            lw_table_cell(&table, "%.0f", first);
        else
            lw_table_cell(&table, "%.0f × %.0f", first, lw_json_number(json_array_get(shape, 1)));
    }
    lw_table_print(table, out);
    lw_report_figures(result, out);
}

const lw_report_kind lw_report_inspection = {.text = text};
