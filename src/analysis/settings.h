/* The options of the kernel analysis. */
#ifndef LW_ANALYSIS_SETTINGS_H
#define LW_ANALYSIS_SETTINGS_H

#include "data/dataset.h"
#include "kernel/settings.h"
#include "kernel/spectra/solver.h"

/* What --measures can ask for, in the order of the words that name them. */
typedef enum {
    LW_MEASURE_RIDGE = 1 << 0,
    LW_MEASURE_KNN = 1 << 1,
    LW_MEASURE_EFFECTIVE_DIMENSION = 1 << 2,
    LW_MEASURE_LOO = 1 << 3,
    LW_MEASURE_LOGISTIC = 1 << 4,
    LW_MEASURE_CLASS_ERRORS = 1 << 5,
    LW_MEASURE_SUSPECTS = 1 << 6,
    LW_MEASURE_MORE_LABELS = 1 << 7,
    LW_MEASURE_SCATTER = 1 << 8,
    LW_MEASURE_SIMILARITY = 1 << 9,
} lw_measure;

typedef struct {
    int64_t samples, repeats, rank;
    lw_list quantiles;
    int kernel;    /* an lw_kernel_kind */
    int precision; /* an lw_precision */
    bool balance, unique, standardize, center_kernel, uncentered_labels, refine;
    const lw_array *groups;
    const char *measures;
    int64_t boundary, neighbors, coordinates, refine_samples;
    lw_solver_settings solver;
    const char *checkpoint;
    bool resume;
    lw_dataset_settings data;
} lw_analysis_settings;

/* Turns the words of --measures, which may be NULL, into a sum of lw_measure. */
lw_status lw_measures_parse(const char *words, unsigned *measures, lw_error *err);

extern const lw_setting lw_analysis_table[];

#endif
