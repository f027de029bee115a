#include "model/energy/windows.h"

#include <inttypes.h>

#include "base/error.h"

static int64_t places(int64_t length, int64_t side, int64_t stride) {
    return (length - side + stride - 1) / stride + 1;
}

static void list_window(lw_picture picture, lw_picture window, int64_t top, int64_t left,
                        int64_t *features) {
    for (int64_t y = 0; y < window.height; y++)
        for (int64_t x = 0; x < window.width; x++)
            for (int64_t c = 0; c < window.channels; c++)
                features[lw_picture_at(window, y, x, c)] =
                    lw_picture_at(picture, top + y, left + x, c);
}

lw_status lw_tiling_create(lw_picture picture, int64_t side, int64_t stride, lw_pool *pool,
                           lw_tiling *windows, lw_error *err) {
    if (side > picture.height || side > picture.width)
        return lw_fail(err, LW_ERR_DATA,
                       "--window %" PRId64 " does not fit pictures of %" PRId64 " by %" PRId64
                       "; choose a smaller one, or give the pictures' size with --shape",
                       side, picture.height, picture.width);
    if (side > 0 && stride > side)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "a --stride above --window would leave pixels out of the model");
    lw_picture window = picture;
    if (side > 0) window.height = window.width = side;
    int64_t down = places(picture.height, window.height, stride);
    int64_t across = places(picture.width, window.width, stride);
    *windows = (lw_tiling){down * across, lw_picture_size(window), window, NULL};

    LW_TRY(lw_memory_check(8.0 * (double)windows->count * (double)windows->size, "the windows",
                           "raise --stride", err));
    windows->features = LW_NEW(pool, int64_t, lw_product(windows->count, windows->size));
    if (!windows->features) return lw_fail_memory(err);
    for (int64_t i = 0; i < windows->count; i++)
        list_window(picture, window, LW_MIN(i / across * stride, picture.height - window.height),
                    LW_MIN(i % across * stride, picture.width - window.width),
                    windows->features + i * windows->size);
    return LW_OK;
}
