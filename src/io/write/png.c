#include "io/write/png.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include <png.h>

#include "base/error.h"
#include "io/write/output.h"

enum { GAP = 2, GAP_SHADE = 64, WANTED_WIDTH = 640, MOST_ZOOM = 12, MOST_PIXELS = 1 << 28 };

typedef struct {
    lw_picture picture;
    int64_t colours, zoom, tile_width, tile_height, across, width, height;
    uint8_t *pixels;
} tile_grid;

static void find_range(lw_matrix rows, lw_grid_kind kind, double *low, double *high) {
    *low = INFINITY;
    *high = -INFINITY;
    for (int64_t i = 0; i < rows.rows; i++) {
        for (int64_t j = 0; j < rows.columns; j++) {
            *low = fmin(*low, lw_matrix_get(rows, i, j));
            *high = fmax(*high, lw_matrix_get(rows, i, j));
        }
    }
    if (kind == LW_GRID_FILTERS) {
        *high = fmax(fmax(*high, -*low), 1e-30);
        *low = -*high;
    } else if (*low >= 0 && (*high <= 1 || (*high > 127 && *high <= 255))) {
        *low = 0;
        *high = *high <= 1 ? 1 : 255;
    }
}

static void draw_tile(const tile_grid *at, lw_matrix rows, int64_t index, double low, double high) {
    int64_t left = GAP + index % at->across * (at->tile_width + GAP);
    int64_t top = GAP + index / at->across * (at->tile_height + GAP);
    for (int64_t y = 0; y < at->tile_height; y++) {
        uint8_t *pixel = at->pixels + ((top + y) * at->width + left) * at->colours;
        for (int64_t x = 0; x < at->tile_width; x++) {
            int64_t column = x / at->zoom, width = at->picture.width;
            for (int64_t colour = 0; colour < at->colours; colour++) {
                int64_t place = lw_picture_at(at->picture, y / at->zoom, column % width,
                                              colour + column / width);
                double share = (lw_matrix_get(rows, index, place) - low) / (high - low);
                *pixel++ = (uint8_t)lround(255 * fmin(1, fmax(0, share)));
            }
        }
    }
}

static tile_grid lay_out(int64_t count, lw_picture picture) {
    tile_grid at = {.picture = picture, .colours = picture.channels == 3 ? 3 : 1};
    int64_t width = picture.width * (picture.channels / at.colours);
    double square = sqrt((double)count * (double)(picture.height + 1) / (double)(width + 1));
    at.across = LW_MAX(1, LW_MIN(count, (int64_t)ceil(square - 1e-9)));
    at.zoom = LW_MAX(1, LW_MIN(MOST_ZOOM, WANTED_WIDTH / (at.across * width)));
    at.tile_width = width * at.zoom;
    at.tile_height = picture.height * at.zoom;
    at.width = GAP + at.across * (at.tile_width + GAP);
    at.height = GAP + (count + at.across - 1) / at.across * (at.tile_height + GAP);
    return at;
}

static lw_status write_pixels(const char *path, const tile_grid *at, lw_error *err) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)at->width,
                       .height = (png_uint_32)at->height,
                       .format = at->colours == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
    lw_output output;
    LW_TRY(lw_output_open(&output, path, err));
    lw_status status = LW_OK;
    errno = 0;
    if (!png_image_write_to_stdio(&image, output.stream, 0, at->pixels, 0, NULL))
        status =
            errno ? lw_fail_system(err, path, "write the file")
                  : lw_fail_in(err, LW_ERR_IO, path, "cannot write the picture: %s", image.message);
    return lw_output_close(&output, status, err);
}

lw_status lw_png_write_grid(const char *path, lw_matrix rows, lw_picture picture, lw_grid_kind kind,
                            lw_error *err) {
    tile_grid at = lay_out(rows.rows, picture);
    if ((double)at.width * (double)at.height > MOST_PIXELS)
        return lw_fail_in(err, LW_ERR_DATA, path,
                          "so many pictures do not fit on one sheet; write a .npy file instead");
    LW_LOCAL_POOL(pool);
    at.pixels = lw_pool_raw(&pool, at.width * at.height, at.colours);
    if (!at.pixels) return lw_fail_memory(err);
    memset(at.pixels, GAP_SHADE, at.width * at.height * at.colours);
    double low = 0, high = 1;
    if (kind == LW_GRID_SAMPLES) find_range(rows, kind, &low, &high);
    for (int64_t i = 0; i < rows.rows; i++) {
        if (kind == LW_GRID_FILTERS) find_range(lw_matrix_rows(rows, i, 1), kind, &low, &high);
        draw_tile(&at, rows, i, low, high);
    }
    return write_pixels(path, &at, err);
}
