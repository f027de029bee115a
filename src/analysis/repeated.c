#include "analysis/repeated.h"

#include <stdlib.h>

#include "base/error.h"
#include "data/rows/hash.h"

typedef struct {
    uint64_t hash;
    int64_t row;
} fingerprint;

static int compare_fingerprints(const void *first, const void *second) {
    const fingerprint *a = first, *b = second;
    if (a->hash != b->hash) return a->hash < b->hash ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static lw_status hash_layer(const lw_array *array, fingerprint *prints, lw_error *err) {
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, array, err));
#pragma omp parallel for
    for (int64_t row = 0; row < array->rows; row++)
        prints[row] = (fingerprint){lw_hash_row(&cells, row, prints[row].hash), row};
    lw_cells_close(&cells);
    return LW_OK;
}

lw_status lw_repeated_rows(const lw_layers *layers, int64_t rows, bool *repeated, int64_t *count,
                           lw_error *err) {
    fingerprint *prints = calloc(rows, sizeof *prints);
    if (!prints) return lw_fail_memory(err);
    lw_status status = LW_OK;
    for (int64_t i = 0; status == LW_OK && i < layers->count; i++)
        status = hash_layer(layers->items[i].array, prints, err);
    qsort(prints, rows, sizeof *prints, compare_fingerprints);
    *count = 0;
    for (int64_t i = 1; i < rows; i++)
        *count += repeated[prints[i].row] = prints[i].hash == prints[i - 1].hash;
    free(prints);
    return status;
}
