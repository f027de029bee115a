#include "report/draw/palette.h"

#include <math.h>

#include "base/memory.h"

/* Okabe and Ito's set without its yellow, which is faint on white, and three of Paul Tol's. */
static const unsigned distinct[] = {0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7,
                                    0x56b4e9, 0x222222, 0x999933, 0x882255, 0x332288};

/* Stops of viridis (van der Walt and Smith), and of ColorBrewer's RdBu. */
static const unsigned viridis[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
static const unsigned blue_red[] = {0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7,
                                    0xfddbc7, 0xef8a62, 0xb2182b};

static unsigned blend(const unsigned *stops, int64_t count, double share) {
    double at = fmin(fmax(share, 0), 1) * (count - 1);
    int64_t left = LW_MIN((int64_t)at, count - 2);
    unsigned colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = stops[left] >> shift & 255, to = stops[left + 1] >> shift & 255;
        colour |= (unsigned)lround(from + (to - from) * (at - left)) << shift;
    }
    return colour;
}

unsigned lw_palette_scale(double share, bool diverging) {
    return diverging ? blend(blue_red, LW_COUNT(blue_red), share)
                     : blend(viridis, LW_COUNT(viridis), share);
}

unsigned lw_palette_series(int64_t index, int64_t count, bool ordered) {
    /* Up to seven, distinct hues are easier to follow than steps along a scale. */
    if (!ordered || count <= 7) return distinct[index % LW_COUNT(distinct)];
    return lw_palette_scale(0.9 * (1 - (double)index / (count - 1)), false);
}

bool lw_palette_is_dark(unsigned colour) {
    return 0.299 * (colour >> 16) + 0.587 * (colour >> 8 & 255) + 0.114 * (colour & 255) < 140;
}
