/* The kernel of the many-body model: k(A, B) is the sum of exp(-|x_a - x_b|^2 / width) over all
 * pairs of atoms of one element, a from A and b from B. A prediction is then a sum over atoms, as
 * an energy is. */
#ifndef LW_CHEM_MODELS_LOCAL_KERNEL_H
#define LW_CHEM_MODELS_LOCAL_KERNEL_H

#include "chem/descriptors/environments.h"
#include "kernel/ridge/kernel.h"

enum { LW_USUAL_LOCAL_WIDTH = 16, LW_LOCAL_WIDTHS = 4 /* that one pass computes at most */ };

/* The values at one width among some of the known molecules. Unused while `values` has size 0. */
typedef struct {
    double width;
    lw_triangle values;
    int64_t *places; /* of each known molecule there, or -1; NULL if all are there in order */
    lw_pool pool;
} lw_kept_kernel;

/* Item i is molecule i of `known`; after `known_count` come those of `more`, which the caller may
 * set. The values cost far more than their factorisation, so they are kept for all folds and
 * targets to share, until lw_local_kernel_forget. `precompute` keeps those among all the known. */
typedef struct {
    lw_ridge_kernel kernel;
    lw_environments *known, *more; /* borrowed */
    int64_t known_count;
    lw_job *job; /* may be NULL */
    lw_kept_kernel whole[LW_LOCAL_WIDTHS], sample[LW_LOCAL_WIDTHS];
    lw_matrix across; /* `more` by `known`, at `across_width` */
    double across_width;
    lw_pool across_pool;
} lw_local_kernel;

lw_local_kernel lw_local_kernel_over(lw_environments *known, int64_t count, lw_job *job);

/* Keeps the values among the listed known molecules at each of the widths, in place of the last
 * such sample. Both fail for lack of memory, or when the job is cancelled. */
lw_status lw_local_kernel_keep(lw_local_kernel *self, lw_items items, const double *widths,
                               int count, lw_error *err);

/* Keeps those between `more`, which lists all such items in order, and the known; unless they would
 * take much of the memory. */
lw_status lw_local_kernel_keep_across(lw_local_kernel *self, lw_items more, double width,
                                      lw_error *err);

void lw_local_kernel_forget(lw_local_kernel *self);

#endif
