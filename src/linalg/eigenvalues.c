#include "linalg/eigenvalues.h"

#include <float.h>
#include <math.h>

double lw_null_level(int64_t n, lw_type type) {
    /* n eps is the usual rule. In float32 it would discard eigenvalues that are well resolved. */
    return type == LW_FLOAT32 ? FLT_EPSILON / 4 : (double)n * DBL_EPSILON;
}

int64_t lw_tie_end(const double *values, int64_t count, int64_t first, lw_type type) {
    /* Measured from the first, not from neighbour to neighbour, lest a dense tail become one tie.
     */
    double slack = type == LW_FLOAT32 ? 1e-5 * fabs(values[first]) + FLT_EPSILON / 64 * values[0]
                                      : 1e-11 * fabs(values[first]) + 16 * DBL_EPSILON * values[0];
    int64_t end = first + 1;
    while (end < count && values[first] - values[end] <= slack) end++;
    return end;
}
