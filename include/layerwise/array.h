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

/* Describes the caller's memory without copying it; `data` must outlive every use of `*array`.
 * `shape` and `strides` have `axes` entries each, and are copied. Strides are in bytes; NULL
 * means C order.
 * Fails with LW_ERR_ARGUMENT for an unknown `type` or a NULL `data` or `shape`, and with
 * LW_ERR_DATA for more than LW_MAX_AXES axes or a shape that is negative or too large to
 * address. */
LW_API lw_status lw_array_wrap(const void *data, lw_type type, int axes, const int64_t *shape,
                               const int64_t *strides, lw_array **array, lw_error *err);

/* What a column of a table is, where it is no measurement. docs/tables.md explains the guess. */
typedef enum {
    LW_COLUMN_GUESS = 0,
    LW_COLUMN_ID = 1,       /* names the rows */
    LW_COLUMN_CATEGORY = 2, /* becomes a feature for each of its values */
    LW_COLUMN_TEXT = 3,     /* is not used */
} lw_column_role;

typedef struct {
    const char *name;       /* may be NULL, as for the index of a data frame */
    const lw_array *values; /* one column of text or numbers */
    lw_column_role role;
} lw_named_column;

/* Gives an array the names of a table, so that jobs pair its rows by their ids, find its columns by
 * name and encode its categories, as they do with a file.
 * `values` comes from lw_array_wrap, and may have no columns. `names` has a heading for each of its
 * columns, or is NULL. `others` are `count` further columns with as many rows. Those and the names
 * are copied; `*table` keeps its own reference to `values`.
 * Fails with LW_ERR_ARGUMENT if the shapes do not fit. */
LW_API lw_status lw_array_table(const lw_array *values, const char *const *names,
                                const lw_named_column *others, int64_t count, lw_array **table,
                                lw_error *err);

/* Gives up the caller's reference; layers and options that were given the array keep their own.
 * Wrapped memory is never freed. */
LW_API void lw_array_free(lw_array *array);

/* The type of the elements, as they are stored. */
LW_API lw_type lw_array_type(const lw_array *array);

/* Writes the length of each axis to `shape`, and returns their number. */
LW_API int lw_array_shape(const lw_array *array, int64_t shape[LW_MAX_AXES]);

/* Converts all elements to `type` and writes them in C order to `out`, which has room for the
 * product of the shape.
 * Fails with LW_ERR_ARGUMENT unless `type` is LW_FLOAT32, LW_FLOAT64 or the array's own 64-bit
 * integer type, with LW_ERR_DATA for an array of text, and with LW_ERR_FORMAT if a compressed entry
 * proves to be damaged. */
LW_API lw_status lw_array_copy(const lw_array *array, lw_type type, void *out, lw_error *err);

/* Arrays with names, in order: the layers of a network, or the areas of a brain. */
typedef struct lw_layers lw_layers;

/* An empty list, or NULL when memory runs out. */
LW_API lw_layers *lw_layers_create(void);

/* Frees the list with its names, and gives up its reference to each array. */
LW_API void lw_layers_free(lw_layers *layers);

/* Appends `array` under a copy of `name`. The list keeps its own reference, so the caller may
 * free the array at once.
 * Fails with LW_ERR_DATA if the name is taken, and with LW_ERR_ARGUMENT if an argument is NULL. */
LW_API lw_status lw_layers_add(lw_layers *layers, const char *name, const lw_array *array,
                               lw_error *err);

/* How many arrays the list holds. */
LW_API int64_t lw_layers_count(const lw_layers *layers);

/* The name and the array at `index`, counted from 0, or NULL if that is out of range. `layers`
 * owns both. */
LW_API const char *lw_layers_name(const lw_layers *layers, int64_t index);
LW_API const lw_array *lw_layers_array(const lw_layers *layers, int64_t index);

#endif
