/* A text that the program wrote itself, such as its manual page. */
#include "report/kind.h"

static void text(const lw_result *result, lw_text *out) {
    lw_text_format(out, "%s", lw_json_get_string(result->json, "text"));
}

const lw_report_kind lw_report_document = {.text = text};
