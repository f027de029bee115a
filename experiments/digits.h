/* Digits that the program draws itself, for a demonstration that needs no download. */
#ifndef LW_EXPERIMENTS_DIGITS_H
#define LW_EXPERIMENTS_DIGITS_H

#include "base/array.h"

enum { LW_DRAWN_SIDE = 20 };

/* 8-bit images and their classes. Each `purpose` gives other images. The caller frees both, also
 * on failure. */
lw_status lw_digits_draw(int64_t seed, const char *purpose, int64_t count, lw_array **images,
                         lw_array **labels, lw_error *err);

#endif
