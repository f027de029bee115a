#include "analysis/settings.h"

#include <math.h>

#define AT(member) offsetof(lw_analysis_settings, member)

const lw_setting lw_analysis_table[] = {
    {"samples", LW_SET_INTEGER, AT(samples), "N|all", "2000",
     "rows to analyse, the same for every layer", 4, INFINITY},
    {"repeats", LW_SET_INTEGER, AT(repeats), "N", NULL,
     "subsamples to average (default: 5, or 1 if all rows are used)", 1, 10000},
    {"rank", LW_SET_INTEGER, AT(rank), "N|all", NULL,
     "components to follow (default: half the samples, at most 512)", 1, INFINITY},
    {"quantiles", LW_SET_REALS, AT(quantiles), "Q,Q,...", "0.1,0.5,0.9",
     "kernel widths, as quantiles of the distances", 0, 1},
    {"precision", LW_SET_CHOICE, AT(precision), "auto|double", "auto",
     "auto takes float32 wherever that is enough"},
    {"balance", LW_SET_SWITCH, AT(balance), NULL, NULL, "draw as many rows from every class"},
    {"unique", LW_SET_SWITCH, AT(unique), NULL, NULL, "keep repeated rows once"},
    {"standardize", LW_SET_SWITCH, AT(standardize), NULL, NULL,
     "give every feature the same variance"},
    LW_GROUP(lw_analysis_settings, data, lw_dataset_table),
    {0},
};
