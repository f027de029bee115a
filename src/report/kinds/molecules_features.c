/* The result of lw_molecules_featurize and lw_molecules_encode. */
#include "report/molecules.h"

static void text(const lw_result *result, lw_text *out) {
    const char *name;
    json_t *shape;
    lw_molecule_count_text(result, out);
    lw_text_format(out, "\n");
    json_object_foreach(json_object_get(result->json, "shapes"), name, shape) {
        lw_text_printable(out, name);
        for (size_t axis = 0; axis < json_array_size(shape); axis++)
            lw_text_format(out, "%s%.0f", axis ? " × " : ": ",
                           lw_json_number(json_array_get(shape, axis)));
        lw_text_format(out, "\n");
    }
    lw_molecule_closing_text(result, out);
}

const lw_report_kind lw_report_molecules_features = {.text = text};
