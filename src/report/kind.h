/* How each kind of result is shown. The file src/report/kinds/NAME.c defines lw_report_NAME,
 * and the build lists them. A renderer reads the result and computes nothing. */
#ifndef LW_REPORT_KIND_H
#define LW_REPORT_KIND_H

#include "core/result.h"
#include "core/text.h"

typedef struct {
    /* What the command prints after the notes. */
    void (*text)(const lw_result *result, lw_text *out);
} lw_report_kind;

/* NULL for a kind that has no renderer. */
const lw_report_kind *lw_report_kind_of(const lw_result *result);

#endif
