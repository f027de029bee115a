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

typedef struct {
    bool is_rdm;      /* the layer is a dissimilarity matrix, which needs `ranks` */
    bool correlation; /* features are ranked by their correlation distance */

    /* Lists of the pairs i > j, each with a norm of 1, or 0. The products of U-centred distances
     * (Székely and Rizzo 2014) are those of the unbiased HSIC. `ranks` and their `norm` are as in
     * lw_rsa_rank, and may be NULL. */
    float *centred, *ranks;
    double *norm;
} lw_profile_request;

/* Free the profile also on failure. */
lw_status lw_profile_compute(lw_widths *widths, lw_profile_request request, lw_profile *profile,
                             lw_error *err);

/* Writes s(0) ... s(rank) of equation 2.4 in Montavon's thesis (2013). Within a run of equal
 * eigenvalues, it is the mean over all their bases. */
lw_status lw_profile_similarity(const lw_profile *a, const lw_profile *b, int64_t rank,
                                double *curve, lw_error *err);

#endif
