#include "base/random.h"

#include <math.h>
#include <string.h>

#include "base/philox.h"

enum { ROUNDS = 10 };

lw_random lw_random_stream(uint64_t seed, const char *purpose, uint64_t index) {
    uint64_t name = 0;
    for (; *purpose; purpose++) name = name * 131 + (unsigned char)*purpose;
    lw_philox_block mixed = lw_philox(ROUNDS, 0, name, index);
    return (lw_random){.seed = seed, .stream = (uint64_t)mixed.v[0] << 32 | mixed.v[1]};
}

uint32_t lw_random_bits(lw_random *random) {
    if (random->left == 0) {
        lw_philox_block block = lw_philox(ROUNDS, random->seed, random->stream, random->position++);
        memcpy(random->words, block.v, sizeof random->words);
        random->left = 4;
    }
    return random->words[--random->left];
}

static uint64_t long_bits(lw_random *random) {
    uint64_t high = lw_random_bits(random);
    return high << 32 | lw_random_bits(random);
}

double lw_random_uniform(lw_random *random) {
    return ((double)(long_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* The Box-Muller transform; its second number is dropped, so that the state stays a counter. */
double lw_random_normal(lw_random *random) {
    double radius = sqrt(-2 * log(lw_random_uniform(random)));
    return radius * cos(2 * M_PI * lw_random_uniform(random));
}

int64_t lw_random_below(lw_random *random, int64_t bound) {
    return (int64_t)((__uint128_t)long_bits(random) * (uint64_t)bound >> 64);
}

/* The first `chosen` steps of a Fisher-Yates shuffle. */
void lw_random_choose(lw_random *random, int64_t *items, int64_t count, int64_t chosen) {
    for (int64_t i = 0; i < chosen; i++) {
        int64_t other = i + lw_random_below(random, count - i), item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}

void lw_random_permutation(lw_random *random, int64_t *items, int64_t count) {
    for (int64_t i = 0; i < count; i++) items[i] = i;
    lw_random_choose(random, items, count, count);
}
