/* What one layer brings to a comparison, so that it is read and decomposed once for all pairs. */
#ifndef LW_COMPARE_PROFILE_H
#define LW_COMPARE_PROFILE_H

#include "kernel/spectra/widths.h"

typedef struct {
    /* The leading components, as rows. The first d span a definite space only where d is one of the
     * `knots`: 0, the end of each run of equal eigenvalues, and last the number of samples. */
    lw_matrix vectors;
    int64_t *knots, knot_count;
    bool constant;
    lw_pool pool;
} lw_profile;

/* `centred` gets the U-centred distances of the pairs i > j (Székely and Rizzo 2014), whose
 * products are those of the unbiased HSIC; `ranks`, unless NULL, their centred ranks. Both have a
 * norm of 1, or are 0. Free the profile also on failure. */
lw_status lw_profile_compute(lw_widths *widths, lw_profile *profile, float *centred, float *ranks,
                             lw_error *err);

/* Writes s(0) ... s(rank) of equation 2.4 in Montavon's thesis (2013). Within a run of equal
 * eigenvalues, it is the mean over all their bases. */
lw_status lw_profile_similarity(const lw_profile *a, const lw_profile *b, int64_t rank,
                                double *curve, lw_error *err);

#endif
