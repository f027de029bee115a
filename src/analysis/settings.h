/* The options of the kernel analysis. */
#ifndef LW_ANALYSIS_SETTINGS_H
#define LW_ANALYSIS_SETTINGS_H

#include "analysis/solver.h"
#include "data/dataset.h"
#include "kernel/features.h"

typedef enum { LW_PRECISION_AUTO, LW_PRECISION_DOUBLE } lw_precision;

/* The rows of a table that `analyze` and `compare` share, for a struct with these members. */
/* clang-format off */
#define LW_KERNEL_SETTINGS(type)                                                                   \
    {"kernel", LW_SET_CHOICE, offsetof(type, kernel), LW_KERNEL_WORDS, "gaussian",                 \
     "with precomputed, each layer is a kernel matrix"},                                           \
    {"precision", LW_SET_CHOICE, offsetof(type, precision), "auto|double", "auto",                 \
     "auto takes float32 wherever that is enough"},                                                \
    {"standardize", LW_SET_SWITCH, offsetof(type, standardize), NULL, NULL,                        \
     "give every feature the same variance"},                                                      \
    {"center-kernel", LW_SET_SWITCH, offsetof(type, center_kernel), NULL, NULL,                    \
     "centre the kernel matrix, as strict kernel PCA does"}
/* clang-format on */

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
