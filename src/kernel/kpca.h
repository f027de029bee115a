/* Kernel PCA (Schölkopf, Smola and Müller 1998): the leading components of a sample, and the
 * coordinates of any rows on them. A row of the sample has the coordinates u_i sqrt(lambda_i). */
#ifndef LW_KERNEL_KPCA_H
#define LW_KERNEL_KPCA_H

#include "kernel/distances.h"
#include "kernel/scaling.h"

typedef struct {
    int64_t rank;     /* at most the sample's rows */
    double quantile;  /* of the distances, as the kernel's width */
    lw_type type;     /* of the arithmetic; kernels without a width always take float64 */
    bool sample_only; /* keep nothing for lw_kpca_transform */
    lw_job *job;      /* is only asked whether to stop; may be NULL */
} lw_kpca_request;

typedef struct {
    /* What lw_kpca_transform reads, and so all that a stored model needs. */
    lw_kernel_kind kernel;
    double width; /* for distances between rows as in `rows` */
    lw_scaling scaling;
    lw_matrix rows;    /* the sample, so scaled; in the precision of `weights` */
    int64_t *columns;  /* instead of those two, the sample's in a precomputed kernel */
    lw_matrix weights; /* rank by sample: coordinates = weights k(sample, x) - offsets */
    double *offsets;

    /* The decomposition. Components from `count` on are null: their vectors and weights are 0. */
    int64_t count;
    double *values;    /* `rank` eigenvalues of the kernel matrix, descending */
    lw_matrix vectors; /* rank by sample, each with its largest entry positive */
    lw_pool pool;
} lw_kpca;

/* The sample names the kernel, and whether to centre it. Free the fit also on failure. */
lw_status lw_kpca_fit(const lw_sample *sample, const lw_kpca_request *request, lw_kpca *kpca,
                      lw_error *err);

/* Writes the coordinates of the rows of `x`, which are finite and float64, to `coordinates` (as
 * many rows, `rank` columns, either precision). Give it a few hundred rows at a time. */
lw_status lw_kpca_transform(const lw_kpca *kpca, lw_matrix x, lw_matrix coordinates, lw_error *err);
void lw_kpca_free(lw_kpca *kpca);

#endif
