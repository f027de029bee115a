/* The kernel of the many-body model: a sum of Gaussian kernels over all pairs of atoms of one
 * element, one from each molecule. A prediction is then a sum over atoms, as an energy is. */
#ifndef LW_CHEM_MODELS_LOCAL_KERNEL_H
#define LW_CHEM_MODELS_LOCAL_KERNEL_H

#include "chem/descriptors/many_body.h"
#include "kernel/ridge/ridge.h"

/* A molecule's many-body vectors, over its own elements, with its atoms ordered by element. */
typedef struct {
    lw_palette palette;
    int *starts; /* the first atom of each element of the palette, and the end */
    double *vectors;
    double *norms; /* squared */
} lw_surroundings;

typedef struct {
    lw_surroundings *molecules;
    int64_t count;
} lw_surrounded;

double lw_surroundings_memory(const lw_molecules *set);
lw_status lw_surroundings_compute(const lw_molecules *set, lw_items items, lw_job *job,
                                  lw_pool *pool, lw_surrounded *out, lw_error *err);

/* Item i is molecule i of `known`; after those come the molecules of `more`. Once a width is
 * settled, the values among the known are kept in `pool`, for all folds to share. */
typedef struct {
    lw_ridge_kernel kernel;
    lw_surrounded known, more;
    lw_job *job;
    lw_triangle kept;
    double kept_width;
    lw_pool pool;
} lw_local_kernel;

lw_local_kernel lw_local_kernel_over(lw_surrounded known, lw_job *job);

/* As lw_ridge_kernel's `fill`, always by computing. */
lw_status lw_local_sums(const lw_local_kernel *self, double width, lw_items rows, lw_items columns,
                        lw_matrix out, lw_error *err);

static inline const lw_surroundings *lw_local_item(const lw_local_kernel *self, int64_t item) {
    return item < self->known.count ? &self->known.molecules[item]
                                    : &self->more.molecules[item - self->known.count];
}

#endif
