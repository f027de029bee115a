/* The spectra of one sample at each kernel width, in float32 where that resolves them. */
#ifndef LW_ANALYSIS_WIDTHS_H
#define LW_ANALYSIS_WIDTHS_H

#include "analysis/solver.h"
#include "kernel/nystrom.h"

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

/* Projects y at every width. The first call advances the job by lw_widths_work. */
lw_status lw_widths_solve(lw_widths *widths, lw_matrix y, lw_width_visitor visit, void *context,
                          lw_error *err);

/* Makes widths->distances Euclidean in the layer's own space, for the measures that take those. No
 * width may be solved after it. */
lw_status lw_widths_euclidean(lw_widths *widths, lw_error *err);
void lw_widths_free(lw_widths *widths);

/* In units of the work that one feature adds to the distances. */
int64_t lw_widths_work(int64_t n, int64_t features, int widths);

/* The bytes needed while `at_once` of `widths` widths are being solved. */
double lw_widths_memory(int64_t n, int64_t rank, int64_t columns, int widths, int at_once,
                        lw_type type);

/* Whether problems of n rows run best with one on each core. */
bool lw_is_small_problem(int64_t n);

#endif
