/* A piece of a longer text, used where it lies. */
#ifndef LW_DATA_TEXT_SPAN_H
#define LW_DATA_TEXT_SPAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *text; /* borrowed, and not closed by a zero; NULL for no text at all */
    int64_t length;
} lw_span;

/* All of `text`, which may be NULL. */
static inline lw_span lw_span_of(const char *text) {
    return (lw_span){text, text ? (int64_t)strlen(text) : 0};
}

#endif
