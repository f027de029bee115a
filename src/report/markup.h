/* Putting text and bytes into HTML and SVG. */
#ifndef LW_REPORT_MARKUP_H
#define LW_REPORT_MARKUP_H

#include "base/json.h"
#include "base/text.h"

/* Appends any text so that it stays text, in an element or in a quoted attribute. */
void lw_markup_text(lw_text *out, const char *text);

/* The same, with "…" for the middle of a text of more than `most` characters. Numbers in that
 * middle stay: "model.…12…tion.output". */
void lw_markup_short(lw_text *out, const char *text, int most);

/* Appends ` name="value"`, unless the value is NULL. */
void lw_markup_attribute(lw_text *out, const char *name, const char *value);

/* Attributes for the page's script: numbers apart by blanks, and strings as a JSON list. Neither is
 * written if its list is NULL. */
void lw_markup_numbers(lw_text *out, const char *name, const double *values, int64_t count);
void lw_markup_strings(lw_text *out, const char *name, const char *const *strings, int64_t count);

void lw_markup_base64(lw_text *out, const void *bytes, int64_t length);

/* In characters. */
int lw_markup_length(const char *text);

#endif
