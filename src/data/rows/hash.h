/* 64-bit fingerprints of data. They tell changes apart, and are no defence against forgery. */
#ifndef LW_DATA_ROWS_HASH_H
#define LW_DATA_ROWS_HASH_H

#include <string.h>

#include "data/cells.h"

static inline uint64_t lw_hash(uint64_t hash, uint64_t bits) {
    __uint128_t mixed = (__uint128_t)((hash + 0x2545f4914f6cdd1dU) ^ bits) * 0x9e3779b97f4a7c15U;
    return (uint64_t)mixed ^ (uint64_t)(mixed >> 64);
}

static inline uint64_t lw_hash_real(uint64_t hash, double value) {
    uint64_t bits;
    value += 0.0; /* turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return lw_hash(hash, bits);
}

/* Goes on from `hash` over the values of a row, whatever their stored type. */
uint64_t lw_hash_row(const lw_cells *cells, int64_t row, uint64_t hash);

#endif
