/* The curve e(d): the share of the labels that the d leading components leave unexplained.
 * A curve has the rank + 1 values e(0) ... e(rank). docs/method.md has the formulas. */
#ifndef LW_KERNEL_SPECTRA_CURVE_H
#define LW_KERNEL_SPECTRA_CURVE_H

#include "linalg/spectrum.h"

/* How many eigenvalues the arithmetic can tell from zero. */
int64_t lw_known_components(const lw_spectrum *spectrum, int64_t n);

/* From `columns` of the projections, starting at `first`, which belong to labels of norm 1. Equal
 * eigenvalues share their part equally, since their basis is arbitrary. */
void lw_curve(const lw_spectrum *spectrum, int64_t first, int64_t columns, int64_t n, int64_t rank,
              double *curve);

/* The largest d that the estimates consider. */
static inline int64_t lw_search_limit(int64_t n, int64_t rank) {
    return LW_MIN(rank, n / 2);
}

/* The negative log-likelihood l(d) of the two-component model (Braun et al. 2008) when e(d) is
 * `left`. It is infinite unless the first d components are the stronger ones. */
double lw_curve_loss(double left, int64_t d, int64_t n);

typedef struct {
    int64_t dimension; /* 0 if no d has a finite loss */
    double loss, noise, estimated_error;
} lw_fit;

lw_fit lw_curve_fit(const double *curve, int64_t n, int64_t rank);

/* The least d that explains 90% of what can be explained. */
int64_t lw_curve_components(const double *curve, int64_t n, int64_t rank, double noise);

double lw_curve_auc(const double *curve, int64_t rank);

#endif
