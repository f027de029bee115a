/* The distances among the rows of a sample, computed once for all kernel widths. */
#ifndef LW_KERNEL_DISTANCES_H
#define LW_KERNEL_DISTANCES_H

#include "base/job.h"
#include "kernel/scaling.h"

typedef struct {
    /* The lower triangle: squared Euclidean distances of the scaled rows. For the Laplacian kernel
     * they are L1 distances; for a precomputed one, those of its feature space. */
    lw_matrix pairs;
    lw_scaling scaling;
    double *norms;      /* for a kernel without a width: its diagonal, in the same units */
    int64_t zero_pairs; /* pairs of rows that are equal, to rounding */
    int64_t repeated;   /* rows that equal an earlier one */
    int64_t farthest;   /* the position in the sample of the row farthest from the mean */
    double farthest_square, mean_square; /* its squared distance from the mean, and the average */
    lw_pool pool;
} lw_distances;

static inline double lw_distance(const lw_distances *distances, int64_t i, int64_t j) {
    return lw_matrix_get(distances->pairs, LW_MAX(i, j), LW_MIN(i, j));
}

/* Features are read a block at a time. Advances `job` by one unit for each. Free the
 * distances also on failure. */
lw_status lw_distances_compute(const lw_sample *sample, lw_type type, lw_job *job,
                               lw_distances *distances, lw_error *err);
void lw_distances_free(lw_distances *distances);

/* Refuses a layer that has not the shape of a precomputed kernel. */
lw_status lw_precomputed_check(const lw_array *array, const char *name, lw_error *err);

#endif
