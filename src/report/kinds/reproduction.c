/* The result of `layerwise reproduce`: the list of experiments, or their outcomes. */
#include "report/text.h"

static const lw_table_field list_fields[] = {
    {"name", "name", .is_text = true},
    {"needs", "needs", .is_text = true},
    {"what it shows", "title", .is_text = true},
    {0},
};

static void print_outcome(const json_t *experiment, lw_text *out) {
    lw_text_format(out, "%s: %s\n", lw_json_get_string(experiment, "name"),
                   lw_json_get_string(experiment, "title"));
    if (json_object_get(experiment, "skipped")) {
        const char *needs = lw_json_get_string(experiment, "needs");
        lw_text_format(out, "  skipped: needs 'layerwise data fetch %s'\n", needs ? needs : "all");
        return;
    }
    LW_JSON_EACH(i, claim, json_object_get(experiment, "claims"))
        lw_text_format(out, "  %-14s %s\n                 %s\n",
                       lw_json_get_string(claim, "verdict"), lw_json_get_string(claim, "claim"),
                       lw_json_get_string(claim, "evidence"));
    lw_report_line(out, "  wrote %s/index.html in %.1f s", lw_json_get_string(experiment, "folder"),
                   lw_json_get(experiment, "seconds"));
}

static void text(const lw_result *result, lw_text *out) {
    const json_t *experiments = json_object_get(result->json, "experiments");
    const json_t *first = json_array_get(experiments, 0);
    const json_t *verdicts = json_object_get(result->json, "verdicts");
    if (first && !json_object_get(first, "claims") && !json_object_get(first, "skipped")) {
        lw_table_print(lw_table_of(experiments, list_fields), out);
        return;
    }
    LW_JSON_EACH(i, experiment, experiments) {
        if (i > 0) lw_text_format(out, "\n");
        print_outcome(experiment, out);
    }
    if (!verdicts) return;
    if (first) lw_text_format(out, "\n");
    lw_report_line(out, "wrote %s: %.0f claims hold, %.0f do not, %.0f are undecided, %.0f not run",
                   lw_json_get_string(result->json, "page"), lw_json_get(verdicts, "holds"),
                   lw_json_get(verdicts, "does not hold"), lw_json_get(verdicts, "undecided"),
                   lw_json_get(verdicts, "not run"));
}

const lw_report_kind lw_report_reproduction = {.text = text};
