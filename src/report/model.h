/* What the results of models share. */
#ifndef LW_REPORT_MODEL_H
#define LW_REPORT_MODEL_H

#include "report/kind.h"

/* "mlp: 784 → 100 → 10, 79510 parameters". */
void lw_report_architecture(const lw_result *result, lw_text *out);

/* A line for each top-level number, string and short list that a kind has added. */
void lw_report_figures(const lw_result *result, lw_text *out);

/* A value of any JSON type but an object, on one line. */
void lw_report_value(const json_t *value, lw_text *out);

/* "wrote FILE", if one was. */
void lw_report_written(const lw_result *result, lw_text *out);

#endif
