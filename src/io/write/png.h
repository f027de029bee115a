/* Grids of small pictures, as PNG files. */
#ifndef LW_IO_WRITE_PNG_H
#define LW_IO_WRITE_PNG_H

#include "data/matrix.h"
#include "data/picture.h"

typedef enum {
    LW_GRID_SAMPLES, /* one scale for all: 0 to 1, or 0 to 255, or else their own range */
    LW_GRID_FILTERS, /* each scaled by itself, with 0 as middle grey */
} lw_grid_kind;

/* Each row is a picture. Three channels are colour; any other number stand side by side. */
lw_status lw_png_write_grid(const char *path, lw_matrix rows, lw_picture picture, lw_grid_kind kind,
                            lw_error *err);

#endif
