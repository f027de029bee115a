/* Affine maps of one row, for the training loop. */
#ifndef LW_SIMD_REAL_AFFINE_H
#define LW_SIMD_REAL_AFFINE_H

#include <stdbool.h>

#include "simd/isa.h"

typedef struct {
    /* row = (row - shift) * factor, worked out in double precision. */
    void (*rescale)(void *row, int64_t count, const double *shift, const double *factor);

    /* The same from floats, perhaps unaligned, or else bytes; `next` is fetched meanwhile. */
    void (*read)(const char *from, const char *next, bool bytes, int64_t count, const double *shift,
                 const double *factor, void *row);

    /* 1 above a half, else 0. */
    void (*threshold)(void *row, int64_t count);

    /* to += share * (from - to). */
    void (*approach)(void *to, const void *from, int64_t count, double share);

    void (*swap)(void *a, void *b, int64_t count);
    bool (*finite)(const void *row, int64_t count);
} lw_affine_loops;

LW_SIMD_DECLARE_REAL(lw_affine_loops, affine)

#endif
