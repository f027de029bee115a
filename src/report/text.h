/* Pieces of text that several kinds of result show alike. */
#ifndef LW_REPORT_TEXT_H
#define LW_REPORT_TEXT_H

#include "report/kind.h"

/* Appends a line, in which users' text is spelled as lw_text_printable spells it. */
void lw_report_line(lw_text *out, const char *format, ...) LW_PRINTF(2, 3);

/* A line "PREFIX: SENTENCE" for each string of a list. */
void lw_report_sentences(const char *prefix, const json_t *sentences, lw_text *out);

/* A value of any JSON type but an object, on one line, with `separator` between a list's items. */
void lw_report_value(const json_t *value, const char *separator, lw_text *out);

/* "wrote FILE", if one was. */
void lw_report_written(const lw_result *result, lw_text *out);

/* Puts on the page what `print` would show in a terminal. */
void lw_report_as_code(void (*print)(const lw_result *, lw_text *), const lw_result *result,
                       lw_page *page);

/* Of a model: "mlp: 784 → 100 → 10, 79510 parameters". */
void lw_report_architecture(const lw_result *result, lw_text *out);

/* Of a model: a line for each top-level number, string and short list that its kind has added, and
 * then the file that was written. */
void lw_report_figures(const lw_result *result, lw_text *out);

#endif
