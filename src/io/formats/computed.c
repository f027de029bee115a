#include "io/formats/computed.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { CHECKED_SIZE = 16 << 20 };

static lw_status load(void *context, void **data, lw_error *err) {
    const lw_computation *how = context;
    int64_t size = how->array->rows * how->array->columns * lw_type_size(how->array->type);
    if (size >= CHECKED_SIZE)
        LW_TRY(lw_memory_check((double)size, "expanding a sparse or packed array",
                               "save fewer rows or columns", err));
    void *block = calloc(size + 1, 1);
    if (!block) return lw_fail_memory(err);
    lw_status status = how->fill(how, block, err);
    *data = status == LW_OK ? block : NULL;
    if (status != LW_OK) free(block);
    return status;
}

static void release(void *context) {
    const lw_computation *how = context;
    for (int64_t i = 0; i < how->source_count; i++) lw_array_free(how->sources[i]);
}

lw_status lw_array_computed(lw_computation how, lw_type type, int axes, const int64_t *shape,
                            lw_array **array, lw_error *err) {
    LW_LOCAL_ARRAY(made);
    LW_TRY(lw_array_describe(type, axes, shape, &made, err));
    lw_computation *kept = LW_NEW(&made->pool, lw_computation, 1);
    lw_array **sources = LW_NEW(&made->pool, lw_array *, how.source_count);
    void *details = lw_pool_raw(&made->pool, 1, how.details_size + 1);
    if (made->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < how.source_count; i++) sources[i] = lw_array_hold(how.sources[i]);
    if (how.details_size) memcpy(details, how.details, how.details_size);
    *kept = (lw_computation){how.fill, sources, how.source_count, details, how.details_size, made};
    made->context = kept;
    made->load = load;
    made->release = release;
    *array = lw_array_hold(made);
    return LW_OK;
}

lw_type lw_exact_float_type(lw_type type) {
    return type == LW_FLOAT32 || lw_type_size(type) <= 2 ? LW_FLOAT32 : LW_FLOAT64;
}
