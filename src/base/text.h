/* Strings: building them, reading numbers from them, ordering and matching names. */
#ifndef LW_BASE_TEXT_H
#define LW_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include <layerwise/status.h>

/* A growing string. Start from {0}, append, test `failed` once, and free(data). */
typedef struct {
    char *data;
    int64_t length, capacity;
    bool failed;
} lw_text;

void lw_text_append(lw_text *text, const char *bytes, int64_t length);

/* As printf in the "C" locale, whatever the host program has chosen. */
void lw_text_format(lw_text *text, const char *format, ...) LW_PRINTF(2, 3);
void lw_text_vformat(lw_text *text, const char *format, va_list arguments) LW_PRINTF(2, 0);

/* Appends a user's text with control characters and broken UTF-8 spelled out as \xNN. */
void lw_text_printable(lw_text *text, const char *given);

/* The length of the well-formed UTF-8 character at `text`, or 0. */
int lw_utf8_length(const char *text);

/* As strtod in the "C" locale. */
double lw_parse_real(const char *text, char **end);

/* As strcmp, but "layer2" comes before "layer10". */
int lw_natural_compare(const char *a, const char *b);

/* The edit distance without regard to case, over the first 64 bytes; for "did you mean". */
int lw_edit_distance(const char *a, const char *b);

#endif
