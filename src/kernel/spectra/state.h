/* One sample on its way to a spectrum at each kernel width, by the exact solvers or by Nyström's.
 */
#ifndef LW_KERNEL_SPECTRA_STATE_H
#define LW_KERNEL_SPECTRA_STATE_H

#include "kernel/nystrom.h"
#include "kernel/spectra/solver.h"

typedef struct {
    /* Set by the caller, with the rest zero. */
    lw_sample sample;
    const lw_list *quantiles;
    int64_t rank;
    bool always_double;
    lw_job *job;
    lw_solver solver;    /* {0} is exact, in the memory that there is */
    const lw_team *team; /* shares the rows of an approximation; may be NULL */
    bool vectors;        /* form the leading eigenvectors too */
    bool keep_distances; /* even where overwriting them would save a large matrix */
    const int *only;     /* the one width to solve; NULL for all */

    /* Found along the way. */
    lw_distances distances;        /* in the precision that was last needed */
    bool consumed;                 /* a Gram matrix has overwritten them */
    bool is_double[LW_LIST_LIMIT]; /* for each width */
    bool skipped_zeros[LW_LIST_LIMIT];
    int passes;
    lw_nystrom *nystrom; /* where it approximates; `distances` are then the landmarks' */
    double straying;     /* the share of the vectors that half the landmarks would not find */
} lw_widths;

/* Is handed the spectrum of each width once; calls may run at the same time. */
typedef lw_status (*lw_width_visitor)(void *context, int width, const lw_spectrum *spectrum,
                                      lw_error *err);

/* For progress, in units of the work that one feature adds to the distances. */
static inline int64_t lw_widths_work(int64_t n, int64_t features, int widths) {
    return features + 2 * n * widths;
}

#endif
