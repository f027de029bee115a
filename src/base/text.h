/* Strings: building them, reading numbers from them, ordering and matching names. */
#ifndef LW_BASE_TEXT_H
#define LW_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "base/memory.h"

/* A growing string. Start from {0}, append, test `failed` once, and free it. */
typedef struct {
    char *data;
    int64_t length, capacity;
    bool failed;
} lw_text;

void lw_text_release(lw_text *text);

/* Declares an empty text that is freed when its block is left, by whatever path. */
#define LW_LOCAL_TEXT(name) __attribute__((cleanup(lw_text_release))) lw_text name = {0}

void lw_text_append(lw_text *text, const char *bytes, int64_t length);

/* As printf in the "C" locale, whatever the host program has chosen. */
void lw_text_format(lw_text *text, const char *format, ...) LW_PRINTF(2, 3);
void lw_text_vformat(lw_text *text, const char *format, va_list arguments) LW_PRINTF(2, 0);

/* In a function that takes `format, ...`: appends what those arguments spell. */
#define LW_TEXT_FROM_ARGUMENTS(text, format)                                                       \
    do {                                                                                           \
        va_list arguments_;                                                                        \
        va_start(arguments_, format);                                                              \
        lw_text_vformat(text, format, arguments_);                                                 \
        va_end(arguments_);                                                                        \
    } while (0)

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

/* The items of an option that is a list with commas between: "conv*, fc". */
typedef struct {
    char **items;
    bool *used; /* for the caller to mark */
    int64_t count;
} lw_string_list;

/* Trims the items and leaves out empty ones; a comma in brackets parts nothing. `list` may be NULL.
 * If memory runs out there are no items, and the pool says so. */
lw_string_list lw_split_list(const char *list, lw_pool *pool);

/* Whether `name`, which may be NULL, equals `pattern` or fits it as a pattern of the shell. */
bool lw_glob_matches(const char *pattern, const char *name);

#endif
