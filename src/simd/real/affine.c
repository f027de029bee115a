#include "simd/real/affine.h"

#include "simd/vector.h"

static void rescale(void *row, int64_t count, const double *shift, const double *factor) {
    real *values = row;
#pragma omp simd
    for (int64_t j = 0; j < count; j++) values[j] = (real)((values[j] - shift[j]) * factor[j]);
}

LW_INLINE void read_run(const char *restrict from, bool bytes, int64_t count, const double *shift,
                        const double *factor, real *restrict values) {
    typedef float loose_float __attribute__((aligned(1), may_alias));
#pragma omp simd
    for (int64_t j = 0; j < count; j++) {
        float value = bytes ? (float)(uint8_t)from[j] : ((const loose_float *)from)[j];
        values[j] = (real)((value - shift[j]) * factor[j]);
    }
}

static void read_row(const char *from, const char *next, bool bytes, int64_t count,
                     const double *shift, const double *factor, void *row) {
    enum { LINE = 64 };
    real *values = row;
    int64_t size = bytes ? 1 : sizeof(float), j = 0;
    for (; j + LINE <= count; j += LINE) {
        for (int64_t line = 0; line < size; line++)
            __builtin_prefetch(next + j * size + line * LINE);
        if (bytes)
            read_run(from + j, true, LINE, shift + j, factor + j, values + j);
        else
            read_run(from + j * size, false, LINE, shift + j, factor + j, values + j);
    }
    read_run(from + j * size, bytes, count - j, shift + j, factor + j, values + j);
}

static void threshold(void *row, int64_t count) {
    real *values = row;
#pragma omp simd
    for (int64_t j = 0; j < count; j++) values[j] = values[j] > (real)0.5 ? 1 : 0;
}

static void approach(void *to, const void *from, int64_t count, double share) {
    real *values = to;
    const real *goals = from;
#pragma omp simd
    for (int64_t j = 0; j < count; j++) values[j] += (real)share * (goals[j] - values[j]);
}

static void swap(void *a, void *b, int64_t count) {
    real *first = a, *second = b;
#pragma omp simd
    for (int64_t j = 0; j < count; j++) {
        real kept = first[j];
        first[j] = second[j];
        second[j] = kept;
    }
}

static bool all_finite(const void *row, int64_t count) {
    const real *values = row;
    real probe = 0;
#pragma omp simd reduction(+ : probe)
    for (int64_t j = 0; j < count; j++) probe += values[j] * 0;
    return probe == 0;
}

const lw_affine_loops LW_SIMD_TABLE(affine) = {rescale,  read_row, threshold,
                                               approach, swap,     all_finite};
