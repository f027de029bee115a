/* The result of lw_model_sample. */
#include "report/text.h"

static void text(const lw_result *result, lw_text *out) {
    lw_text_format(out, "%.0f samples from the %s\n", lw_json_get(result->json, "count"),
                   lw_json_get_string(result->json, "kind"));
    lw_report_figures(result, out);
}

const lw_report_kind lw_report_samples = {.text = text};
