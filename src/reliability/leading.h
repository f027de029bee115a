/* The first few eigenpairs of a neighbourhood's matrix. Its spectrum falls so fast that Lanczos's
 * method needs about ten products; the block solver of linalg would spend 16 on its first step.
 * Starting from a nearby query's vectors would save about one, and tie each row to the others. */
#ifndef LW_RELIABILITY_LEADING_H
#define LW_RELIABILITY_LEADING_H

#include "reliability/neighbourhood.h"
#include "reliability/settings.h"

enum { LW_LANCZOS_STEPS = 96 };

typedef struct {
    int64_t count; /* fewer than wanted where the others are zero, for all that float can tell */
    double values[LW_MOST_COMPONENTS];
    lw_matrix vectors; /* float64; a row for each, over the core */

    float *basis, *noise;
    lw_matrix rotation;
} lw_leading;

/* For cores of up to `limit` rows. The pool tells of failure. */
lw_leading lw_leading_new(int64_t limit, int64_t wanted, lw_pool *pool);

void lw_leading_solve(lw_leading *leading, const lw_neighbourhood *around);

#endif
