#include "base/sort.h"

#include <stdbool.h>
#include <stdlib.h>

static int ascending(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static int descending(const void *a, const void *b) {
    return ascending(b, a);
}

static int ascending_integers(const void *first, const void *second) {
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

void lw_sort_ascending(double *values, int64_t count) {
    qsort(values, count, sizeof *values, ascending);
}

void lw_sort_descending(double *values, int64_t count) {
    qsort(values, count, sizeof *values, descending);
}

void lw_sort_integers(int64_t *values, int64_t count) {
    qsort(values, count, sizeof *values, ascending_integers);
}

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

/* Quickselect (Hoare's FIND), with Lomuto's partition. */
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
