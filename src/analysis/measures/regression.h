/* Least squares on the d leading components, judged on rows that were held out, for every d at
 * once. Holding out single rows gives the leave-one-out estimate of Braun et al. (2008). */
#ifndef LW_ANALYSIS_MEASURES_REGRESSION_H
#define LW_ANALYSIS_MEASURES_REGRESSION_H

#include "data/partition.h"
#include "linalg/spectrum.h"

/* Leading components, none of them null. */
typedef struct {
    lw_matrix vectors; /* one in each row */
    const double *values;
    int64_t known; /* values, perhaps more than there are vectors */
} lw_basis;

/* At most `limit` components of a spectrum that has its vectors. */
lw_basis lw_basis_of(const lw_spectrum *spectrum, int64_t limit);

typedef struct {
    int64_t dimension; /* 0 if no d beats predicting 0; it never splits equal eigenvalues */
    double error;      /* the sum of the squared residuals there */
} lw_basis_fit;

/* y is float64, with a norm of 1. */
lw_status lw_basis_search(lw_basis basis, lw_matrix y, const lw_partition *groups,
                          lw_basis_fit *best, lw_error *err);

/* Fills `residuals`, shaped as y, for all the components of the basis. */
lw_status lw_basis_residuals(lw_basis basis, lw_matrix y, const lw_partition *groups,
                             lw_matrix residuals, lw_error *err);

#endif
