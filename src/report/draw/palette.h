/* Colours, as 0xRRGGBB, that readers with any common colour blindness can tell apart. */
#ifndef LW_REPORT_DRAW_PALETTE_H
#define LW_REPORT_DRAW_PALETTE_H

#include <stdbool.h>
#include <stdint.h>

enum { LW_INK = 0x1c2430, LW_MUTED = 0x5b6675, LW_RULE = 0xe6e9ee, LW_FRAME = 0xb4bcc8 };

/* The colour at `index` among `count`. */
unsigned lw_palette_series(int64_t index, int64_t count, bool ordered);

/* For a share from 0 to 1: dark to light, or blue through white to red. */
unsigned lw_palette_scale(double share, bool diverging);

/* Whether white text reads better on it than black. */
bool lw_palette_is_dark(unsigned colour);

#endif
