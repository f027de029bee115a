/* The result of lw_molecules_featurize and lw_molecules_encode. */
#include "report/molecules.h"

static void text(const lw_result *result, lw_text *out) {
    const char *name;
    json_t *shape;
    lw_molecule_count_text(result, out);
    lw_text_format(out, "\n");
    json_object_foreach(json_object_get(result->json, "shapes"), name, shape) {
        lw_text_printable(out, name);
        lw_text_format(out, ": ");
        lw_report_value(shape, " × ", out);
        lw_text_format(out, "\n");
    }
    lw_molecule_closing_text(result, out);
}

const lw_report_kind lw_report_molecules_features = {.text = text};
