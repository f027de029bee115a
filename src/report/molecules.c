#include "report/molecules.h"

#include <math.h>
#include <string.h>

int lw_error_decimals(double error) {
    return error > 0 ? (int)fmin(fmax(2 - floor(log10(error)), 2), 10) : 2;
}

void lw_molecule_count_text(const lw_result *result, lw_text *out) {
    double count = lw_json_get(result->json, "molecules");
    lw_text_format(out, "%.0f molecule%s", count, count == 1 ? "" : "s");
}

void lw_molecule_model_text(const lw_result *result, lw_text *out) {
    const char *model = lw_json_get_string(result->settings, "model");
    lw_molecule_count_text(result, out);
    lw_text_format(out, "; model %s", model);
    if (model && strcmp(model, "mean") != 0)
        lw_text_format(out, " on %s", lw_json_get_string(result->settings, "descriptor"));
    if (lw_json_get(result->settings, "baseline") == 1)
        lw_text_format(out, ", over a baseline for each element");
}

lw_table lw_molecule_error_table(const lw_result *result) {
    bool intervals = !isnan(lw_json_get(result->json, "coverage"));
    lw_table table = {.alignment = intervals ? "lrrrr" : "lrrr"};
    lw_table_header(&table, intervals ? "property|MAE|RMSE|standard deviation|% within 90% interval"
                                      : "property|MAE|RMSE|standard deviation");
    LW_JSON_EACH(k, target, json_object_get(result->json, "targets")) {
        int decimals = lw_error_decimals(lw_json_get(target, "mae"));
        lw_table_cell(&table, "%s", lw_json_get_string(target, "name"));
        lw_table_figure(&table, lw_json_get(target, "mae"),
                        k ? NAN : lw_json_get(result->json, "mae_sd"), decimals);
        lw_table_figure(&table, lw_json_get(target, "rmse"),
                        k ? NAN : lw_json_get(result->json, "rmse_sd"), decimals);
        lw_table_figure(&table, lw_json_get(target, "deviation"), NAN, decimals);
        if (intervals) lw_table_figure(&table, 100 * lw_json_get(target, "coverage"), NAN, 1);
    }
    return table;
}

void lw_molecule_closing_text(const lw_result *result, lw_text *out) {
    const json_t *warnings = json_object_get(result->json, "warnings");
    lw_report_written(result, out);
    if (json_array_size(warnings) > 0) lw_text_format(out, "\n");
    lw_report_sentences("warning", warnings, out);
}
