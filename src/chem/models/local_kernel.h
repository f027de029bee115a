/* The kernel of the many-body model: k(A, B) is the sum of exp(-|x_a - x_b|^2 / width) over all
 * pairs of atoms of one element, a from A and b from B. A prediction is then a sum over atoms, as
 * an energy is. */
#ifndef LW_CHEM_MODELS_LOCAL_KERNEL_H
#define LW_CHEM_MODELS_LOCAL_KERNEL_H

#include "chem/descriptors/environments.h"
#include "kernel/ridge/kernel.h"

/* Item i is molecule i of `known`; after `known_count` come those of `more`, which the caller may
 * set. Once a width is chosen, the values among the known are kept in `pool` for all folds to
 * share, and whoever fits frees that. */
typedef struct {
    lw_ridge_kernel kernel;
    lw_environments *known, *more; /* borrowed */
    int64_t known_count;
    lw_job *job; /* may be NULL */
    lw_triangle kept;
    double kept_width;
    lw_pool pool;
} lw_local_kernel;

lw_local_kernel lw_local_kernel_over(lw_environments *known, int64_t count, lw_job *job);

#endif
