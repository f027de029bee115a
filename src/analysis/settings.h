/* The options of the analysis. */
#ifndef LW_ANALYSIS_SETTINGS_H
#define LW_ANALYSIS_SETTINGS_H

#include "analysis/rows/plan.h"
#include "kernel/settings.h"
#include "kernel/spectra/solver.h"

typedef struct {
    lw_row_settings rows;
    const lw_array *groups;
    int metric; /* an lw_score_metric, or -1 */
    bool score_only;
    const char *baseline;
    int64_t rank;
    lw_list quantiles;
    int kernel;    /* an lw_kernel_kind */
    int precision; /* an lw_precision */
    bool unscaled, standardize, center_kernel, refine;
    const char *measures;
    int64_t neighbors, coordinates, refine_samples;
    lw_solver_settings solver;
    const char *checkpoint;
    bool resume;
    lw_dataset_settings data;
} lw_analysis_settings;

extern const lw_setting lw_analysis_table[];

#endif
