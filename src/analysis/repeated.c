#include "analysis/repeated.h"

#include <stdlib.h>
#include <string.h>

#include "core/cells.h"
#include "core/error.h"

enum { CHUNK = 512 };

typedef struct {
    uint64_t hash;
    int64_t row;
} fingerprint;

static uint64_t hash_row(const lw_cells *cells, int64_t row, uint64_t hash) {
    for (int64_t left = 0; left < cells->array->columns; left += CHUNK) {
        double values[CHUNK];
        int64_t count = LW_MIN(CHUNK, cells->array->columns - left);
        lw_cells_read(cells, row, left, lw_matrix_over(values, LW_FLOAT64, 1, count));
        for (int64_t j = 0; j < count; j++) {
            uint64_t bits = 0;
            if (values[j] != 0) memcpy(&bits, &values[j], sizeof bits); /* -0 equals 0 */
            __uint128_t mixed =
                (__uint128_t)((hash + 0x2545f4914f6cdd1dU) ^ bits) * 0x9e3779b97f4a7c15U;
            hash = (uint64_t)mixed ^ (uint64_t)(mixed >> 64);
        }
    }
    return hash;
}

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
        prints[row] = (fingerprint){hash_row(&cells, row, prints[row].hash), row};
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
