/* The result of lw_model_predict: a line for each row, where they were not written to a file. */
#include "io/write/csv_field.h"
#include "report/text.h"

static void header(const json_t *classes, lw_text *out) {
    LW_LOCAL_TEXT(line);
    LW_JSON_EACH(j, name, classes) {
        if (j > 0) lw_text_format(&line, ",");
        lw_csv_text(&line, json_string_value(name));
    }
    lw_report_line(out, "%s", line.data ? line.data : "");
    out->failed |= line.failed;
}

static void text(const lw_result *result, lw_text *out) {
    const json_t *predictions = json_object_get(result->json, "predictions");
    if (predictions && lw_json_at(result->settings, "inputs/probabilities"))
        header(json_object_get(result->json, "classes"), out);
    LW_JSON_EACH(i, prediction, predictions) {
        const json_t *row = json_array_get(json_object_get(result->json, "kept_rows"), i);
        const json_t *id = json_array_get(json_object_get(result->json, "ids"), i);
        if (id) {
            lw_report_value(id, ",", out);
            lw_text_format(out, ": ");
        } else if (row) {
            lw_text_format(out, "row %lld: ", json_integer_value(row));
        }
        lw_report_value(prediction, ",", out);
        const json_t *bars = json_array_get(json_object_get(result->json, "error_bars"), i);
        if (bars) {
            lw_text_format(out, ",");
            lw_report_value(bars, ",", out);
        }
        lw_text_format(out, "\n");
    }
    if (!predictions)
        lw_text_format(out, "predicted %.0f rows\n", lw_json_get(result->json, "rows"));
    lw_report_written(result, out);
}

const lw_report_kind lw_report_prediction = {.text = text, .text_is_data = true};
