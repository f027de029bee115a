/* Counter-based random numbers: a draw depends on seed, stream and position, never on a thread.
 * The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011). */
#ifndef LW_BASE_RANDOM_H
#define LW_BASE_RANDOM_H

#include <stdint.h>

/* Plain data, so that it can be copied or stored to resume from. */
typedef struct {
    uint64_t seed, stream, position;
    uint32_t words[4], left;
} lw_random;

/* The stream for one `purpose` ("subsample") and one `index` (a repeat, a step, a row). */
lw_random lw_random_stream(uint64_t seed, const char *purpose, uint64_t index);

uint32_t lw_random_bits(lw_random *random);

/* In the open interval (0, 1). */
double lw_random_uniform(lw_random *random);
double lw_random_normal(lw_random *random);

/* One of 0 ... bound - 1. */
int64_t lw_random_below(lw_random *random, int64_t bound);

/* Moves a uniform choice of `chosen` of the `count` items, in random order, to the front. */
void lw_random_choose(lw_random *random, int64_t *items, int64_t count, int64_t chosen);

/* Writes 0 ... count - 1 in random order. */
void lw_random_permutation(lw_random *random, int64_t *items, int64_t count);

#endif
