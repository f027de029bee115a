/* The result of lw_analyze: of one task, of several, or of none. */
#include "report/analysis/parts.h"
#include "report/kind.h"

static void text(const lw_result *result, lw_text *out) {
    if (json_object_get(result->json, "tasks"))
        lw_tasks_text(result->json, out);
    else if (json_object_get(result->json, "task"))
        lw_task_text(result->json, out);
    else
        lw_unlabelled_text(result->json, out);
}

static void page(const lw_result *result, lw_page *page) {
    size_t count = json_array_size(json_object_get(result->json, "layers"));
    if (json_object_get(result->json, "tasks")) {
        lw_tasks_page(result->json, page);
    } else if (json_object_get(result->json, "task")) {
        lw_page_title(page, "Analysis of %zu layer%s · %s", count, count == 1 ? "" : "s",
                      lw_sample_line(result->json, &page->pool));
        lw_task_page(result->json, page);
    } else {
        lw_unlabelled_page(result->json, page);
    }
}

const lw_report_kind lw_report_analysis = {.text = text, .page = page};
