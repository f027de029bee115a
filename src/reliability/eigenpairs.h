/* The first few eigenpairs of a neighbourhood's matrix. Its spectrum falls so fast that Lanczos's
 * method needs about ten products; the block solver of linalg would spend 16 on its first step.
 * Starting from a nearby query's vectors would save about one, and tie each row to the others. */
#ifndef LW_RELIABILITY_EIGENPAIRS_H
#define LW_RELIABILITY_EIGENPAIRS_H

#include "reliability/neighbourhood.h"
#include "reliability/settings.h"

enum { LW_LANCZOS_STEPS = 96 };

typedef struct {
    int64_t count; /* fewer than wanted where the others are zero, for all that float can tell */
    double values[LW_MOST_COMPONENTS];
    lw_matrix vectors; /* float64; a row for each, over the core */

    float *basis, *noise;
    lw_matrix rotation;
} lw_eigenpairs;

/* For cores of up to `limit` rows. The pool tells of failure. */
lw_eigenpairs lw_eigenpairs_new(int64_t limit, int64_t wanted, lw_pool *pool);

/* Sets `count`, `values` and `vectors` for a neighbourhood whose core is not empty. */
void lw_eigenpairs_solve(lw_eigenpairs *eigen, const lw_neighbourhood *around);

#endif
