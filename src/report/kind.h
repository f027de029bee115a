/* How each kind of result is shown. The file src/report/kinds/NAME.c defines lw_report_NAME,
 * and the build lists them. A renderer reads the result and computes nothing. */
#ifndef LW_REPORT_KIND_H
#define LW_REPORT_KIND_H

#include "data/result.h"
#include "report/page.h"

typedef struct {
    /* What the command prints after the notes. Every kind has it. */
    void (*text)(const lw_result *result, lw_text *out);

    /* The HTML report, to which the notes and the settings are then added. Without it, the report
     * shows the text. */
    void (*page)(const lw_result *result, lw_page *page);

    /* The text is for other programs to read, so a command keeps the notes out of it. */
    bool text_is_data;
} lw_report_kind;

/* NULL for a kind that has no renderer. */
const lw_report_kind *lw_report_kind_of(const lw_result *result);

/* A line for each note, as they head the text. */
void lw_report_notes(const lw_result *result, lw_text *out);

/* Finds out before a long job whether lw_result_save could write to `path`. */
lw_status lw_report_check(const char *path, lw_error *err);

#endif
