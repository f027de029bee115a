#include "base/sort.h"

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
