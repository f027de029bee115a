/* A Householder reflection I - tau v v', for the sources in src/simd alone. */
#ifndef LW_SIMD_REFLECTION_H
#define LW_SIMD_REFLECTION_H

#include "simd/vector.h"

/* It maps a vector onto `beta` at the pivot. There v is 1; elsewhere, the vector times `scale`. */
typedef struct {
    real beta, tau, scale;
} reflection;

/* `rest` is the sum of the squares of the entries other than the pivot. */
LW_INLINE reflection reflection_of(real pivot, real rest) {
    if (rest < REAL_MIN / REAL_EPSILON) return (reflection){pivot, 0, 0};
    real beta = (real)-copysign(sqrt((double)pivot * pivot + rest), pivot);
    return (reflection){beta, (beta - pivot) / beta, 1 / (pivot - beta)};
}

#endif
