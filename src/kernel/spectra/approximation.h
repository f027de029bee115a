/* The part of kernel/spectra/widths.h that goes by Nyström's approximation. */
#ifndef LW_KERNEL_SPECTRA_APPROXIMATION_H
#define LW_KERNEL_SPECTRA_APPROXIMATION_H

#include "kernel/spectra/state.h"

/* As lw_widths_solve, for widths that have landmarks, with y made a block of rows at a time. */
lw_status lw_widths_approximate(lw_widths *widths, const lw_columns *y, lw_width_visitor visit,
                                void *context, lw_error *err);

/* After that: an estimate of the largest error in e(d), over the widths. It extrapolates from the
 * curve of half the landmarks, taking the error to fall with their square root. */
lw_status lw_approximation_error(const lw_widths *widths, double *error, lw_error *err);

#endif
