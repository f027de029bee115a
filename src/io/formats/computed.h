/* Arrays that a file stores in another form: sparse, packed, in a narrow type or in pieces. Like a
 * compressed one, such an array is computed for each reader, so that one is held at a time. */
#ifndef LW_IO_FORMATS_COMPUTED_H
#define LW_IO_FORMATS_COMPUTED_H

#include "io/bytes.h"

typedef struct lw_computation {
    /* Fills `out`, which is zeroed and laid out as `array` says. */
    lw_status (*fill)(const struct lw_computation *how, void *out, lw_error *err);
    lw_array *const *sources;
    int64_t source_count;
    const void *details; /* for `fill` */
    size_t details_size;
    const lw_array *array; /* set by lw_array_computed */
} lw_computation;

/* A new array in C order. It holds the sources and copies the details. */
lw_status lw_array_computed(lw_computation how, lw_type type, int axes, const int64_t *shape,
                            lw_array **array, lw_error *err);

/* The narrower of float32 and float64 that holds every value of `type`. */
lw_type lw_exact_float_type(lw_type type);

#endif
