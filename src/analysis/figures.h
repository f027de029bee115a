/* The stage of the spectrum: the curve e(d), and the thesis's figures from it (chapter 2). */
#ifndef LW_ANALYSIS_FIGURES_H
#define LW_ANALYSIS_FIGURES_H

#include "analysis/method.h"

/* Solves every width of `widths`, and fills in each part's figures, widths and curve. The parts'
 * spectral subsamples all have the rows of `widths`; their labels are projected side by side. */
lw_status lw_figures_measure(lw_widths *widths, const lw_trial_part *parts, int64_t count,
                             lw_error *err);

#endif
