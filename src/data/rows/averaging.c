#include "data/rows/averaging.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "data/missing.h"

enum { CHUNK = 1024 };

typedef struct {
    lw_array *source;
    const lw_array *means;
    const char *name;
    lw_partition groups;
    bool is_kernel;
} averaging;

static void average_features(const lw_cells *cells, const int64_t *rows, int64_t count,
                             lw_matrix mean) {
    for (int64_t left = 0; left < mean.columns; left += CHUNK) {
        double values[CHUNK], sums[CHUNK] = {0};
        int64_t width = LW_MIN(CHUNK, mean.columns - left);
        for (int64_t i = 0; i < count; i++) {
            lw_cells_read(cells, rows[i], left, lw_matrix_over(values, LW_FLOAT64, 1, width));
            for (int64_t j = 0; j < width; j++) sums[j] += values[j] / (double)count;
        }
        lw_matrix_copy(lw_matrix_columns(mean, left, width),
                       lw_matrix_over(sums, LW_FLOAT64, 1, width));
    }
}

/* The kernel between means in its feature space is the mean of a block. */
static void average_kernel(const lw_cells *cells, const lw_partition *groups, int64_t group,
                           double *mean) {
    const int64_t *rows = lw_group_members(groups, group);
    int64_t count = lw_group_size(groups, group);
    memset(mean, 0, groups->count * sizeof *mean);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < cells->array->rows; j++)
            mean[groups->of[j]] +=
                lw_cells_number(cells, rows[i], lw_array_stored_row(cells->array, j)) /
                (double)(count * lw_group_size(groups, groups->of[j]));
}

static lw_status average(const averaging *plan, const lw_cells *cells, void **data, lw_error *err) {
    const lw_partition *groups = &plan->groups;
    int64_t size = lw_type_size(plan->means->type), columns = plan->means->columns;
    LW_TRY(lw_missing_refuse_layer(cells, NULL, plan->source->rows, plan->name, err));
    LW_TRY(lw_memory_check((double)groups->count * (double)columns * (double)size,
                           "averaging the groups", "give fewer rows", err));
    *data = lw_allocate(lw_product(groups->count, columns), size);
    if (!*data) return lw_fail_memory(err);
    lw_matrix means = lw_matrix_over(*data, plan->means->type, groups->count, columns);
#pragma omp parallel for schedule(dynamic, 8)
    for (int64_t group = 0; group < groups->count; group++) {
        if (plan->is_kernel)
            average_kernel(cells, groups, group, lw_matrix_row(means, group));
        else
            average_features(cells, lw_group_members(groups, group), lw_group_size(groups, group),
                             lw_matrix_rows(means, group, 1));
    }
    return LW_OK;
}

static lw_status load_means(void *context, void **data, lw_error *err) {
    const averaging *plan = context;
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, plan->source, err));
    lw_status status = average(plan, &cells, data, err);
    lw_cells_close(&cells);
    return status;
}

static lw_status replace_by_means(lw_layer *layer, const lw_partition *groups, bool is_kernel,
                                  lw_pool *pool, lw_error *err) {
    lw_array *source = layer->array, *means;
    bool is_double = is_kernel || source->type == LW_FLOAT64 || source->type == LW_INT64;
    averaging *plan = LW_NEW(pool, averaging, 1);
    if (!plan) return lw_fail_memory(err);
    LW_TRY(lw_array_describe(
        is_double ? LW_FLOAT64 : LW_FLOAT32, 2,
        (int64_t[]){groups->count, is_kernel ? groups->count : source->columns}, &means, err));
    *plan = (averaging){source, means, layer->name, *groups, is_kernel};
    means->load = load_means;
    means->context = plan;
    means->parent = source; /* takes over the layer's hold */
    means->file = source->file;
    means->key = source->key;
    if (!source->column_map && !is_kernel) means->column_names = source->column_names;
    layer->array = means;
    return LW_OK;
}

static void keep_first_labels(const lw_labels *labels, const lw_partition *groups,
                              lw_labels *kept) {
    *kept = (lw_labels){labels->task, groups->count, labels->columns, labels->names,
                        .description = labels->description};
    if (labels->classes) {
        kept->classes = LW_NEW(&kept->pool, int64_t, kept->rows);
        kept->counts = LW_NEW(&kept->pool, int64_t, kept->columns);
    }
    if (labels->values.data)
        kept->values = lw_matrix_new(&kept->pool, LW_FLOAT64, kept->rows, kept->columns);
    for (int64_t group = 0; !kept->pool.failed && group < groups->count; group++) {
        lw_items first = {lw_group_members(groups, group), 1};
        if (labels->classes) kept->counts[kept->classes[group] = labels->classes[*first.at]]++;
        if (labels->values.data)
            lw_items_gather(labels->values, first, lw_matrix_rows(kept->values, group, 1));
    }
}

lw_status lw_dataset_average(const lw_dataset *data, const lw_partition *groups, bool kernels,
                             lw_pool *pool, lw_dataset *means, lw_error *err) {
    *means = (lw_dataset){.layers = lw_layers_create(), .rows = groups->count};
    keep_first_labels(&data->labels, groups, &means->labels);
    if (!means->layers || means->labels.pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < data->layers->count; i++) {
        const lw_layer *layer = &data->layers->items[i];
        LW_TRY(lw_layers_add(means->layers, layer->name, layer->array, err));
        LW_TRY(replace_by_means(&means->layers->items[i], groups, kernels, pool, err));
    }
    return LW_OK;
}
