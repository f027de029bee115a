/* A hash table from names to their positions in a list. */
#ifndef LW_DATA_NAMES_INDEX_H
#define LW_DATA_NAMES_INDEX_H

#include "data/text/span.h"

typedef struct {
    lw_span name;
    int64_t first, count; /* its first position and how often it was added; -1 and 0 if never */
} lw_name_entry;

/* Start from {0}, add, test `failed` once, and free(slots). The names are borrowed. */
typedef struct {
    lw_name_entry *slots;
    int64_t count, capacity;
    bool any_case; /* of ASCII letters; set it before the first name is added */
    bool failed;
} lw_name_index;

/* Both take constant time on average. A name whose text is NULL is never added, and never found. */
void lw_name_index_add(lw_name_index *index, lw_span name, int64_t position);
lw_name_entry lw_name_index_find(const lw_name_index *index, lw_span name);

#endif
