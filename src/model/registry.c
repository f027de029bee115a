/* The kinds of model. The build writes model_kinds.inc from the names of the files in kinds/. */
#include <stdlib.h>
#include <string.h>

#include "model/kind.h"

#define ENTRY(name) extern const lw_model_kind lw_kind_##name;
#include "model_kinds.inc"
#undef ENTRY

static int compare_ranks(const void *first, const void *second) {
    const lw_model_kind *a = *(const lw_model_kind *const *)first,
                        *b = *(const lw_model_kind *const *)second;
    if (!a->summary != !b->summary) return a->summary ? -1 : 1;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(a->name, b->name);
}

const lw_model_kind *lw_kind_at(int index) {
    const lw_model_kind *kinds[] = {
#define ENTRY(name) &lw_kind_##name,
#include "model_kinds.inc"
#undef ENTRY
        NULL};
    qsort(kinds, LW_COUNT(kinds) - 1, sizeof *kinds, compare_ranks);
    return index < LW_COUNT(kinds) ? kinds[index] : NULL;
}

const lw_model_kind *lw_kind_named(const char *name) {
    const lw_model_kind *kind;
    for (int i = 0; (kind = lw_kind_at(i)); i++)
        if (strcmp(kind->name, name) == 0) break;
    return kind;
}
