#include "data/rows/duplicates.h"

#include <stdlib.h>

#include "base/error.h"
#include "data/rows/hash.h"

typedef struct {
    uint64_t hash;
    int64_t position;
} fingerprint;

static int compare_fingerprints(const void *first, const void *second) {
    const fingerprint *a = first, *b = second;
    if (a->hash != b->hash) return a->hash < b->hash ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

/* Takes one more layer into the fingerprints, and keeps those that still have a twin, sorted. */
static lw_status narrow(const lw_array *array, lw_items rows, fingerprint *prints, int64_t *count,
                        lw_error *err) {
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, array, err));
#pragma omp parallel for
    for (int64_t i = 0; i < *count; i++)
        prints[i].hash = lw_hash_row(&cells, rows.at[prints[i].position], prints[i].hash);
    lw_cells_close(&cells);
    qsort(prints, *count, sizeof *prints, compare_fingerprints);
    int64_t kept = 0;
    for (int64_t i = 0; i < *count; i++)
        if ((kept > 0 && prints[kept - 1].hash == prints[i].hash) ||
            (i + 1 < *count && prints[i + 1].hash == prints[i].hash))
            prints[kept++] = prints[i];
    *count = kept;
    return LW_OK;
}

lw_status lw_duplicates_find(const lw_layers *layers, lw_items rows, lw_pool *pool,
                             lw_partition *duplicates, lw_error *err) {
    int64_t count = rows.count, *first = LW_NEW(pool, int64_t, count);
    fingerprint *prints = first ? lw_allocate(count, sizeof *prints) : NULL;
    if (!prints) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) prints[i] = (fingerprint){0, first[i] = i};
    lw_status status = LW_OK;
    for (int64_t i = 0; status == LW_OK && count > 0 && i < layers->count; i++)
        status = narrow(layers->items[i].array, rows, prints, &count, err);
    for (int64_t i = 1; i < count; i++)
        if (prints[i].hash == prints[i - 1].hash)
            first[prints[i].position] = first[prints[i - 1].position];
    free(prints);
    *duplicates = lw_partition_by_id(first, NULL, rows.count, pool);
    return status == LW_OK && pool->failed ? lw_fail_memory(err) : status;
}
