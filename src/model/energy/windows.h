/* The square windows of a picture, over which a convolutional model repeats its units. */
#ifndef LW_MODEL_ENERGY_WINDOWS_H
#define LW_MODEL_ENERGY_WINDOWS_H

#include "base/memory.h"
#include "data/picture.h"

typedef struct {
    int64_t count, size; /* the windows, and the values in each */
    lw_picture picture;  /* of one window */
    int64_t *features;   /* count by size: where each value lies in the picture */
} lw_tiling;

/* The last window of a line stands against the edge, so that every pixel is covered. A `side` of 0
 * makes the whole picture one window. */
lw_status lw_tiling_create(lw_picture picture, int64_t side, int64_t stride, lw_pool *pool,
                           lw_tiling *windows, lw_error *err);

#endif
