/* Arrays, and named sequences of them. The first axis is samples; the others are flattened. */
#ifndef LAYERWISE_ARRAY_H
#define LAYERWISE_ARRAY_H

#include <layerwise/status.h>

#define LW_MAX_AXES 16

typedef enum {
    LW_FLOAT32 = 0,
    LW_FLOAT64 = 1,
    LW_FLOAT16 = 2,
    LW_BFLOAT16 = 3,
    LW_INT8 = 4,
    LW_INT16 = 5,
    LW_INT32 = 6,
    LW_INT64 = 7,
    LW_UINT8 = 8,
    LW_UINT16 = 9,
    LW_UINT32 = 10,
    LW_UINT64 = 11,
    LW_BOOL = 12, /* one byte, 0 or 1 */
    LW_TEXT = 13, /* `const char *` in UTF-8; NULL is a missing value */
} lw_type;

/* An array in memory or in a file. It never changes, so threads may share it. */
typedef struct lw_array lw_array;

/* Describes the caller's memory without copying it; `data` must outlive every use of the array.
 * `strides` are in bytes, one for each axis; NULL means C order. */
LW_API lw_status lw_array_wrap(const void *data, lw_type type, int axes, const int64_t *shape,
                               const int64_t *strides, lw_array **array, lw_error *err);

/* Gives up the caller's hold; layers and options that were given the array keep their own. */
LW_API void lw_array_free(lw_array *array);

LW_API lw_type lw_array_type(const lw_array *array);

/* Writes the length of each axis to `shape`, and returns their number. */
LW_API int lw_array_shape(const lw_array *array, int64_t shape[LW_MAX_AXES]);

/* Copies all elements to `out` in C order, as LW_FLOAT32 or LW_FLOAT64. */
LW_API lw_status lw_array_copy(const lw_array *array, lw_type type, void *out, lw_error *err);

/* Arrays with names, in order: the layers of a network, or the areas of a brain. */
typedef struct lw_layers lw_layers;

/* Returns NULL when memory runs out. */
LW_API lw_layers *lw_layers_create(void);
LW_API void lw_layers_free(lw_layers *layers);

/* Appends `array` under a copy of `name`, which must be new. */
LW_API lw_status lw_layers_add(lw_layers *layers, const char *name, const lw_array *array,
                               lw_error *err);

LW_API int64_t lw_layers_count(const lw_layers *layers);

/* Both return what `layers` owns, or NULL for an index that is out of range. */
LW_API const char *lw_layers_name(const lw_layers *layers, int64_t index);
LW_API const lw_array *lw_layers_array(const lw_layers *layers, int64_t index);

#endif
