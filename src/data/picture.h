/* How a row of numbers is read as a picture. */
#ifndef LW_DATA_PICTURE_H
#define LW_DATA_PICTURE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t height, width, channels;
    bool planar; /* channel by channel, as in PyTorch; otherwise pixel by pixel */
} lw_picture;

static inline int64_t lw_picture_size(lw_picture picture) {
    return picture.height * picture.width * picture.channels;
}

static inline int64_t lw_picture_at(lw_picture picture, int64_t y, int64_t x, int64_t channel) {
    int64_t pixel = y * picture.width + x;
    return picture.planar ? channel * picture.height * picture.width + pixel
                          : pixel * picture.channels + channel;
}

/* From the axes of one sample. Of three, the channels are the shorter of the first and the last.
 * A flat row is a square if its length allows, and otherwise one line. */
lw_picture lw_picture_of(int axes, const int64_t *shape);

#endif
