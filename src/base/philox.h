/* Philox4x32, the counter-based generator of Salmon, Moraes, Dror and Shaw (2011). */
#ifndef LW_BASE_PHILOX_H
#define LW_BASE_PHILOX_H

#include <stdint.h>

#define LW_PHILOX_FACTOR_0 0xD2511F53U
#define LW_PHILOX_FACTOR_1 0xCD9E8D57U
#define LW_PHILOX_KEY_STEP_0 0x9E3779B9U
#define LW_PHILOX_KEY_STEP_1 0xBB67AE85U

typedef struct {
    uint32_t v[4];
} lw_philox_block;

/* The four words for the 128-bit counter with the halves `high` and `low`. */
static inline lw_philox_block lw_philox(int rounds, uint64_t key, uint64_t high, uint64_t low) {
    uint32_t a = low, b = low >> 32, c = high, d = high >> 32, key0 = key, key1 = key >> 32;
    for (int round = 0; round < rounds; round++) {
        uint64_t first = (uint64_t)a * LW_PHILOX_FACTOR_0,
                 second = (uint64_t)c * LW_PHILOX_FACTOR_1;
        a = second >> 32 ^ b ^ key0;
        c = first >> 32 ^ d ^ key1;
        b = second;
        d = first;
        key0 += LW_PHILOX_KEY_STEP_0;
        key1 += LW_PHILOX_KEY_STEP_1;
    }
    return (lw_philox_block){{a, b, c, d}};
}

#endif
