/* Intervals that hold their level, from errors on held-out rows.
 *
 * A method gives each prediction a raw variance, which tells where it is less sure but not by how
 * much. The calibrated variance is scale * (raw + floor). The floor is the one under which the
 * held-out errors are most likely. The scale is that of conformal prediction:
 * it puts 90% of those errors within LW_NORMAL_90 deviations, whatever their distribution. Held-out
 * errors include the labels' noise, so the intervals do too. */
#ifndef LW_KERNEL_RIDGE_CALIBRATION_H
#define LW_KERNEL_RIDGE_CALIBRATION_H

#include <math.h>

#include "data/matrix.h"

/* The half-width of a 90% interval, in standard deviations. */
#define LW_NORMAL_90 1.6448536269514722

typedef struct {
    double scale, floor;
} lw_calibration;

/* One calibration for each column, in `pool`, through which alone it fails. `residuals` and their
 * raw `variances` (finite, not negative) come from fits that did not see the row or its group; they
 * have one shape and either precision. The floor is at most ten times the mean raw variance, so an
 * interval always widens with the raw one. With no rows, the scale is NaN. */
lw_calibration *lw_calibrate(lw_matrix residuals, lw_matrix variances, lw_pool *pool);

static inline double lw_calibrated_variance(lw_calibration calibration, double raw) {
    return calibration.scale * (raw + calibration.floor);
}

static inline bool lw_interval_covers(double error, double deviation) {
    return fabs(error) <= LW_NORMAL_90 * deviation;
}

#endif
