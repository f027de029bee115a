/* The result of `layerwise reproduce`: the list of experiments, or their outcomes. */
#include "report/kind.h"

static void print_list(const json_t *experiments, lw_text *out) {
    lw_table table = {.alignment = "lll"};
    lw_table_header(&table, "name|needs|what it shows");
    for (size_t i = 0; i < json_array_size(experiments); i++) {
        const json_t *experiment = json_array_get(experiments, i);
        const char *needs = lw_json_get_string(experiment, "needs");
        lw_table_cell(&table, "%s", lw_json_get_string(experiment, "name"));
        lw_table_cell(&table, "%s", needs ? needs : "-");
        lw_table_cell(&table, "%s", lw_json_get_string(experiment, "title"));
    }
    lw_table_text(&table, out);
    lw_table_free(&table);
}

static void print_outcome(const json_t *experiment, lw_text *out) {
    const json_t *claims = json_object_get(experiment, "claims");
    lw_text_format(out, "%s: %s\n", lw_json_get_string(experiment, "name"),
                   lw_json_get_string(experiment, "title"));
    if (json_object_get(experiment, "skipped")) {
        const char *needs = lw_json_get_string(experiment, "needs");
        lw_text_format(out, "  skipped: --data lacks %s\n", needs ? needs : "a file");
        return;
    }
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
        lw_text_format(out, "  %-9s %s\n            %s\n",
                       lw_json_get(claim, "held") ? "held" : "not held",
                       lw_json_get_string(claim, "claim"), lw_json_get_string(claim, "evidence"));
    }
    lw_text_format(out, "  wrote ");
    lw_text_printable(out, lw_json_get_string(experiment, "folder"));
    lw_text_format(out, "/index.html in %.1f s\n", lw_json_get(experiment, "seconds"));
}

static void text(const lw_result *result, lw_text *out) {
    const json_t *experiments = json_object_get(result->json, "experiments");
    if (!json_object_get(json_array_get(experiments, 0), "claims")) {
        print_list(experiments, out);
        return;
    }
    for (size_t i = 0; i < json_array_size(experiments); i++) {
        if (i > 0) lw_text_format(out, "\n");
        print_outcome(json_array_get(experiments, i), out);
    }
}

const lw_report_kind lw_report_reproduction = {.text = text};
