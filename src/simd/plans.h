/* Plans for a product whose left operand is mostly 0 and 1, as the states of binary units are.
 *
 * Each row of the result is a sum of rows of the right operand. States resemble each other, and so
 * do neighbouring pixels, so a sum may start from the one before it and add just the differences.
 */
#ifndef LW_SIMD_PLANS_H
#define LW_SIMD_PLANS_H

#include "data/matrix.h"
#include "simd/isa.h"

/* `value` times the row `index` of the right operand. */
typedef struct {
    int32_t index;
    float value;
} lw_term;

typedef struct {
    int32_t row;   /* of the result */
    int32_t terms; /* how many, after those of the sum before */
    int32_t keeps; /* all bits set if it starts from the sum before, and none if from zero */
} lw_sum;

/* Rows of the result that would be zero have no sum. */
typedef struct {
    int64_t count;
    lw_sum *sums;
    lw_term *terms;
} lw_plan;

/* A sum has at most so many terms, so that the rows that it reads stay in the first cache. */
enum { LW_PLAN_TERMS = 128 };

/* `plan` must have room for a sum for each row of the result, and a term for each value. */
typedef struct {
    /* For scale block b. With `orders`, each row is followed by the one most like it. */
    void (*rows)(lw_matrix block, float scale, bool orders, lw_plan *plan);

    /* For block' b, where neither side of the block exceeds LW_PLAN_TERMS. */
    void (*columns)(lw_matrix block, lw_plan *plan);
} lw_plan_loops;

LW_SIMD_DECLARE(lw_plan_loops, plans)

#endif
