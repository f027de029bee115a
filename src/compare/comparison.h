/* Layers against layers, over one subsample after another. */
#ifndef LW_COMPARE_COMPARISON_H
#define LW_COMPARE_COMPARISON_H

#include "data/moments.h"
#include "data/partition.h"
#include "data/result.h"
#include "kernel/scaling.h"
#include "kernel/spectra/solver.h"

typedef struct {
    /* Set by the caller, with the rest zero. */
    const lw_layers *layers;
    int64_t split;    /* the layers before it are compared with those from it on; 0 for all pairs */
    lw_sample sample; /* the number of rows and the kernel */
    int64_t rank;
    double quantile;
    bool always_double;
    bool in_full;                 /* also RSA, and the whole curves; the next three need it */
    const bool *is_rdm;           /* for each layer; may be NULL */
    bool correlation;             /* RSA takes the correlation distance of features */
    const lw_partition *subjects; /* of the columns, for the noise ceiling; may be NULL */
    int64_t available;            /* the rows that subsamples are drawn from */
    lw_solver_settings settings;
    lw_job *job;

    lw_solver solver;
    double straying; /* the most that an approximation's vectors may be off; NaN if exact */
    int64_t rows, columns;
    lw_moments *curves, *cka, *rsa; /* for each row and column; a curve has rank + 1 points */
    bool *constant;                 /* for each layer */
    lw_matrix centred, ranks;       /* a row for each layer, a column for each pair of samples */
    double *norms;                  /* of each layer's ranks */
    double *variances; /* of RSA in one subsample: each row's cells, and then their mean */
    double ceiling[2];
    lw_pool pool;
} lw_comparison;

static inline int64_t lw_comparison_rank(int64_t n) {
    return LW_MAX(LW_MIN(n / 10, 100), 1);
}

/* Chooses the solver, and allocates for `repeats` calls of lw_comparison_add. Each of those takes
 * one subsample, `sample.count` positions in `rows`, into the means. Free it also on failure. */
lw_status lw_comparison_begin(lw_comparison *comparison, int64_t repeats, lw_error *err);
lw_status lw_comparison_add(lw_comparison *comparison, const int64_t *rows, lw_error *err);
void lw_comparison_free(lw_comparison *comparison);

/* Sets the matrices, their spreads and their chance levels. */
void lw_comparison_write(const lw_comparison *comparison, json_t *object, bool *failed);

/* Adds to the result's "findings" an oscillation among the layers of one model. */
void lw_comparison_findings(const lw_comparison *comparison, lw_result *result);

#endif
