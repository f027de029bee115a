#include "base/select.h"

#include <stdbool.h>

/* Moves the values below `limit`, and perhaps those equal to it, to the front of low ... high - 1,
 * and returns where they end. It has no branch to mispredict, which is most of what selection
 * costs. */
static inline int64_t partition(double *values, int64_t low, int64_t high, double limit,
                                bool equal) {
    for (int64_t i = low; i < high; i++) {
        double value = values[i];
        values[i] = values[low];
        values[low] = value;
        low += equal ? value <= limit : value < limit;
    }
    return low;
}

double lw_select(double *values, int64_t count, int64_t k) {
    uint64_t state = 0;
    for (int64_t low = 0, high = count; high - low > 1;) {
        /* Pivots at scattered places, so that ordered input is no slower than any other. */
        state = state * 6364136223846793005U + 1442695040888963407U;
        double pivot = values[low + (int64_t)((state >> 16) % (uint64_t)(high - low))];
        int64_t end = partition(values, low, high, pivot, true);
        if (end == high) {
            /* The pivot is the largest, so set its copies aside. */
            end = partition(values, low, high, pivot, false);
            if (k >= end) break;
        }
        *(k < end ? &high : &low) = end;
    }
    return values[k];
}
