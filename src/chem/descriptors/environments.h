/* The many-body vector of every atom, kept molecule by molecule for the local kernel. */
#ifndef LW_CHEM_DESCRIPTORS_ENVIRONMENTS_H
#define LW_CHEM_DESCRIPTORS_ENVIRONMENTS_H

#include "base/job.h"
#include "chem/descriptors/many_body.h"
#include "data/partition.h"

/* One molecule's, over its own species, with its atoms ordered by element. */
typedef struct {
    lw_species species;
    int *starts;     /* the first atom of each element of the species, and the end */
    double *vectors; /* atoms by lw_many_body_length(species.count) */
    double *norms;   /* squared */
} lw_environments;

/* The bytes that those of a whole set take. */
double lw_environments_memory(const lw_molecules *set);

/* Sets `*out` to a list in `pool`, with an entry for each of `items`. `job` may be NULL. Fails for
 * lack of memory, or when it is cancelled. */
lw_status lw_environments_compute(const lw_many_body_shape *shape, const lw_molecules *set,
                                  lw_items items, lw_job *job, lw_pool *pool, lw_environments **out,
                                  lw_error *err);

#endif
