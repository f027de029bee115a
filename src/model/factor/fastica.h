/* Independent components of whitened data, by symmetric FastICA with the log cosh contrast
 * (Hyvärinen 1999). */
#ifndef LW_MODEL_FACTOR_FASTICA_H
#define LW_MODEL_FACTOR_FASTICA_H

#include "model/input/principal.h"

typedef struct {
    int64_t iterations; /* at most; afterwards, how many were made */
    double tolerance;   /* on 1 - |cos| of the angle by which any component still turns */
    uint64_t seed;
    double turn; /* afterwards: that figure in the last iteration */
} lw_fastica_settings;

/* Fills `rotation`, square and float64, so that the sources are rotation z, where z holds the
 * principal components over their deviations. Those must not be 0. Keeps all rows in memory, as
 * float32. Running out of iterations is no failure; `turn` tells. */
lw_status lw_fastica(const lw_row_source *source, const lw_principal *principal,
                     lw_fastica_settings *plan, lw_job *job, lw_matrix rotation, lw_error *err);

#endif
