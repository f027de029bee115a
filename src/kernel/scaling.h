/* Bringing any row of a layer to the units in which a sample's distances were measured. */
#ifndef LW_KERNEL_SCALING_H
#define LW_KERNEL_SCALING_H

#include "kernel/features.h"

/* Feature j becomes (x - means[j]) * factors[j]. */
typedef struct {
    double *means, *factors;
} lw_scaling;

/* `unit` is that of the sample's lw_distances. */
lw_status lw_scaling_measure(const lw_sample *sample, double unit, lw_pool *pool,
                             lw_scaling *scaling, lw_error *err);

/* Scales the features from `column` on. `from` is float64. False if a value is not finite. */
bool lw_scaling_apply(const lw_scaling *scaling, int64_t column, lw_matrix from, lw_matrix to);

/* The same straight from the listed rows of a layer, on all threads. */
bool lw_scaling_read(const lw_scaling *scaling, const lw_cells *cells, const int64_t *rows,
                     int64_t column, lw_matrix to);

#endif
