/* The result of lw_molecules_train. */
#include <math.h>

#include "report/molecules.h"

static void text(const lw_result *result, lw_text *out) {
    double width = lw_json_get(result->json, "width"), lambda = lw_json_get(result->json, "lambda");
    lw_molecule_model_text(result, out);
    lw_text_format(out, "\nlearned ");
    lw_report_value(json_object_get(result->json, "properties"), ", ", out);
    lw_text_format(out, " from up to %.0f atoms of ", lw_json_get(result->json, "atoms"));
    lw_report_value(json_object_get(result->json, "elements"), ", ", out);
    if (!isnan(width)) lw_text_format(out, "; width %g", width);
    if (!isnan(lambda)) lw_text_format(out, "; lambda %g", lambda);
    lw_text_format(out, "\n");
    lw_molecule_closing_text(result, out);
}

const lw_report_kind lw_report_molecules_training = {.text = text};
