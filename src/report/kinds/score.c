/* The result of lw_model_score. */
#include "report/text.h"

static void text(const lw_result *result, lw_text *out) {
    lw_text_format(out, "%s on %.0f rows\n", lw_json_get_string(result->json, "kind"),
                   lw_json_get(result->json, "rows"));
    lw_report_figures(result, out);
}

const lw_report_kind lw_report_score = {.text = text};
