/* The value of an option that is a list with commas between: "conv*, fc". */
#ifndef LW_BASE_TERMS_H
#define LW_BASE_TERMS_H

#include "base/memory.h"

typedef struct {
    char **items;
    bool *used; /* for the caller to mark */
    int64_t count;
} lw_terms;

/* Trims the terms and leaves out empty ones; a comma in brackets parts nothing. `list` may be NULL.
 * If memory runs out there are no terms, and the pool says so. */
lw_terms lw_terms_split(const char *list, lw_pool *pool);

/* Whether `name`, which may be NULL, is the term or fits it as a pattern of the shell. */
bool lw_term_matches(const char *term, const char *name);

#endif
