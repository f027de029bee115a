/* The spectra of one sample at each kernel width, in float32 where that resolves them. */
#ifndef LW_KERNEL_SPECTRA_WIDTHS_H
#define LW_KERNEL_SPECTRA_WIDTHS_H

#include "kernel/spectra/state.h"

/* Computes the distances ahead of the first solve, for a caller that needs them too. One that
 * overwrites them sets `consumed`. */
lw_status lw_widths_begin(lw_widths *widths, lw_error *err);

/* Projects y at every width. The first call advances the job by lw_widths_work. */
lw_status lw_widths_solve(lw_widths *widths, lw_matrix y, lw_width_visitor visit, void *context,
                          lw_error *err);

/* Makes widths->distances Euclidean in the layer's own space, for the measures that take those. No
 * width may be solved after it. */
lw_status lw_widths_euclidean(lw_widths *widths, lw_error *err);
void lw_widths_free(lw_widths *widths);

/* The bytes needed while `at_once` of `widths` widths are being solved. */
double lw_widths_memory(int64_t n, int64_t rank, int64_t columns, int widths, int at_once,
                        lw_type type);

/* Whether problems of n rows run best with one on each core. */
bool lw_is_small_problem(int64_t n);

#endif
