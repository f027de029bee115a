#include "analysis/rows/boundary.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/sort.h"
#include "data/missing.h"

static void measure_distances(const lw_cells *cells, const lw_labels *labels, lw_matrix row,
                              double *centre, double *distances) {
    const double *values = row.data;
    double largest = 0;
    for (int64_t i = 0; i < labels->rows; i++) {
        double weight = 1 / (double)(labels->counts[labels->classes[i]] * labels->columns);
        lw_cells_read(cells, i, 0, row);
        for (int64_t j = 0; j < row.columns; j++) {
            centre[j] += weight * values[j];
            largest = LW_MAX(largest, fabs(values[j]));
        }
    }
    for (int64_t i = 0; i < labels->rows && largest > 0; i++) {
        lw_cells_read(cells, i, 0, row);
        for (int64_t j = 0; j < row.columns; j++)
            distances[i] += pow((values[j] - centre[j]) / largest, 2);
    }
}

static lw_status restrict_rows(const lw_dataset *data, const lw_cells *cells, int64_t kept,
                               lw_pool *pool, bool *excluded, lw_error *err) {
    const lw_layer *first = &data->layers->items[0];
    LW_TRY(lw_missing_refuse_layer(cells, NULL, data->rows, first->name, err));
    lw_matrix row = lw_matrix_new(pool, LW_FLOAT64, 1, first->array->columns);
    double *centre = LW_NEW(pool, double, row.columns);
    double *distances = LW_NEW(pool, double, data->rows),
           *sorted = LW_NEW(pool, double, data->rows);
    if (pool->failed) return lw_fail_memory(err);
    measure_distances(cells, &data->labels, row, centre, distances);

    int64_t count = 0;
    for (int64_t i = 0; i < data->rows; i++)
        if (!excluded[i]) sorted[count++] = distances[i];
    kept = LW_MIN(kept, count);
    double radius = lw_select(sorted, count, kept - 1);
    int64_t on_the_rim = kept;
    for (int64_t i = 0; i < count; i++) on_the_rim -= sorted[i] < radius;
    for (int64_t i = 0; i < data->rows; i++)
        excluded[i] =
            excluded[i] || distances[i] > radius || (distances[i] == radius && on_the_rim-- <= 0);
    lw_note(&data->layers->notes,
            "kept the %" PRId64 " of %" PRId64 " rows nearest to where the classes meet in '%s'",
            kept, count, first->name);
    return LW_OK;
}

lw_status lw_boundary_restrict(const lw_dataset *data, int64_t kept, bool *excluded,
                               lw_error *err) {
    if (!data->labels.classes)
        return lw_fail(err, LW_ERR_DATA, "--boundary needs labels that are classes");
    lw_cells cells;
    LW_LOCAL_POOL(pool);
    LW_TRY(lw_cells_open(&cells, data->layers->items[0].array, err));
    lw_status status = restrict_rows(data, &cells, kept, &pool, excluded, err);
    lw_cells_close(&cells);
    return status;
}
