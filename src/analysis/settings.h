/* The options of the kernel analysis. */
#ifndef LW_ANALYSIS_SETTINGS_H
#define LW_ANALYSIS_SETTINGS_H

#include "core/dataset.h"

typedef enum { LW_PRECISION_AUTO, LW_PRECISION_DOUBLE } lw_precision;

typedef struct {
    int64_t samples, repeats, rank;
    lw_list quantiles;
    int precision; /* an lw_precision */
    bool balance, unique, standardize;
    lw_dataset_settings data;
} lw_analysis_settings;

extern const lw_setting lw_analysis_table[];

#endif
