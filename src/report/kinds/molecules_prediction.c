/* The result of lw_molecules_predict. */
#include <math.h>

#include "report/molecules.h"

static double value_at(const json_t *list, size_t molecule, size_t target) {
    const json_t *row = json_array_get(list, molecule);
    return lw_json_number(json_is_array(row) ? json_array_get(row, target) : row);
}

static lw_table prediction_table(const json_t *result) {
    const json_t *properties = json_object_get(result, "properties");
    const json_t *values = json_object_get(result, "predictions");
    lw_table table = {0};
    lw_table_column(&table, 'l', "name");
    LW_JSON_EACH(k, property, properties) lw_table_column(&table, 'r', json_string_value(property));
    LW_JSON_EACH(i, name, json_object_get(result, "names")) {
        lw_table_cell(&table, "%s", json_string_value(name));
        for (size_t k = 0; k < json_array_size(properties); k++)
            lw_table_figure(&table, value_at(values, i, k),
                            value_at(json_object_get(result, "error_bars"), i, k),
                            lw_error_decimals(fmin(fabs(value_at(values, 0, k)) / 100, 0.01)));
    }
    return table;
}

static void text(const lw_result *result, lw_text *out) {
    if (lw_json_get_string(result->json, "written")) {
        lw_molecule_count_text(result, out);
        lw_text_format(out, "\n");
    } else {
        lw_table_print(prediction_table(result->json), out);
    }
    if (json_object_get(result->json, "targets")) {
        lw_text_format(out, "\n");
        lw_table_print(lw_molecule_error_table(result), out);
    }
    lw_report_written(result, out);
}

const lw_report_kind lw_report_molecules_prediction = {.text = text, .text_is_data = true};
