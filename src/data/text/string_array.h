/* Arrays of LW_TEXT, made from the strings that files store. */
#ifndef LW_DATA_TEXT_STRING_ARRAY_H
#define LW_DATA_TEXT_STRING_ARRAY_H

#include "data/cells.h"

/* Strings collected in one block. Start from {0}. */
typedef struct {
    lw_text all;
} lw_strings;

/* Appends up to `length` bytes, or up to a zero, less blanks at the end. Empty text is missing. */
void lw_strings_add(lw_strings *strings, const char *text, int64_t length);

/* The same for `length` UTF-16 or UTF-32 units of `size` bytes, `stride` bytes apart. */
void lw_strings_add_wide(lw_strings *strings, const char *units, int64_t length, int size,
                         int64_t stride, bool big_endian);

/* Makes an array of the strings, which are as many as `shape` says, and empties `strings`. */
lw_status lw_strings_finish(lw_strings *strings, int axes, const int64_t *shape, lw_array **array,
                            lw_error *err);

/* Fills `count` little-endian code points from UTF-8, which may be NULL, and pads with zeros. */
void lw_utf32_encode(const char *text, char *out, int64_t count);

#endif
