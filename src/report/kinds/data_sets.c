/* The result of `layerwise data`: the list of data sets, or the files that were fetched. */
#include "report/text.h"

static void list(const json_t *json, lw_text *out) {
    lw_table table = {.alignment = "llll"};
    lw_table_header(&table, "name|here|checksum|what it is");
    LW_JSON_EACH(i, set, json_object_get(json, "sets")) {
        lw_table_cell(&table, "%s", lw_json_get_string(set, "name"));
        lw_table_cell(&table, "%s", lw_json_get(set, "present") ? "yes" : "no");
        lw_table_cell(&table, "%s", lw_json_get(set, "has_checksum") ? "known" : "none");
        lw_table_cell(&table, "%s", lw_json_get_string(set, "title"));
    }
    lw_table_print(table, out);
    lw_report_line(out, "the folder is %s", lw_json_get_string(json, "folder"));
}

static void text(const lw_result *result, lw_text *out) {
    if (json_object_get(result->json, "sets")) list(result->json, out);
    LW_JSON_EACH(i, file, json_object_get(result->json, "files"))
        lw_report_line(out, "%s %s (%s)",
                       lw_json_get_string(file, "url") ? "fetched" : "already have",
                       lw_json_get_string(file, "path"),
                       lw_json_get(file, "verified") ? "verified" : "not verified");
}

const lw_report_kind lw_report_data_sets = {.text = text};
