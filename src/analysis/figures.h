/* The stage of the spectrum: the curve e(d), and the thesis's figures from it (chapter 2). */
#ifndef LW_ANALYSIS_FIGURES_H
#define LW_ANALYSIS_FIGURES_H

#include "analysis/outcome.h"
#include "analysis/rows/labelled.h"
#include "kernel/spectra/state.h"

/* Solves every width of `widths`, which holds the subsample's rows, and fills in the outcome's
 * figures, widths and curve. */
lw_status lw_figures_measure(lw_widths *widths, const lw_subsample *subsample,
                             const lw_outcome *outcome, lw_error *err);

#endif
