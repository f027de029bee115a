#include "analysis/settings.h"

#include <math.h>

#include "analysis/measures/table.h"

#define AT(member) offsetof(lw_analysis_settings, member)

const lw_setting lw_analysis_table[] = {
    {"groups", LW_SET_ARRAY, AT(groups), "ARRAY", NULL,
     "each row's sentence, stimulus or subject; a group is held out whole"},
    {"score-only", LW_SET_SWITCH, AT(score_only), NULL, NULL,
     "skip the spectrum, and so the noise and the components"},
    {"metric", LW_SET_CHOICE, AT(metric), LW_METRIC_WORDS, NULL,
     "the score (default: by the labels)"},
    {"baseline", LW_SET_STRING, AT(baseline), "LAYER|MODEL", NULL,
     "give each layer's paired gain over this"},
    {"samples", LW_SET_INTEGER, AT(rows.samples), "N|all", "2000",
     "rows to analyse, the same for every layer", 4, INFINITY},
    {"repeats", LW_SET_INTEGER, AT(rows.repeats), "N", NULL,
     "subsamples to average (default: 1, and up to 4 for layers that tie)", 1, 10000},
    {"held-out", LW_SET_CHOICE, AT(rows.held_out), "auto|rows", "auto",
     "auto finds repeats and serial dependence; rows takes rows as independent"},
    {"balance", LW_SET_SWITCH, AT(rows.balance), NULL, NULL, "give every class the same weight"},
    {"rank", LW_SET_INTEGER, AT(rank), "N|all", NULL,
     "components to follow (default: half the samples, at most 512)", 1, INFINITY},
    {"quantiles", LW_SET_REALS, AT(quantiles), "Q,Q,...", "0.1,0.5,0.9",
     "kernel widths of the spectrum, as quantiles of the distances", 0, 1},
    LW_KERNEL_SETTINGS(lw_analysis_settings),
    {"unscaled", LW_SET_SWITCH, AT(unscaled), NULL, NULL,
     "take the features as they are, as the thesis does, and do not cap large ones"},
    {"unique", LW_SET_SWITCH, AT(rows.unique), NULL, NULL, "keep repeated rows once"},
    {"boundary", LW_SET_INTEGER, AT(rows.boundary), "N", NULL,
     "keep the N rows nearest to where the classes meet in the first layer", 4, INFINITY},
    {"uncentered-labels", LW_SET_SWITCH, AT(rows.uncentered_labels), NULL, NULL,
     "leave the labels their mean in the spectrum, as the thesis does"},
    {"refine", LW_SET_SWITCH, AT(refine), NULL, NULL,
     "decide between the two best layers by a cross-validated linear probe"},
    {"refine-samples", LW_SET_INTEGER, AT(refine_samples), "N|all", "4000",
     "rows for that probe, if more than --samples", 4, INFINITY},
    {"measures", LW_SET_STRING, AT(measures), "NAME,...|all", NULL,
     "also measure: " LW_MEASURE_WORDS "or report for the last three"},
    {"neighbors", LW_SET_INTEGER, AT(neighbors), "K", "5", "for the measure knn", 1, 1000},
    {"coordinates", LW_SET_INTEGER, AT(coordinates), "N", NULL,
     "give every row its N leading kernel PCA coordinates", 1, INFINITY},
    LW_GROUP(lw_analysis_settings, solver, lw_solver_table),
    {"resume", LW_SET_SWITCH, AT(resume), NULL, NULL,
     "go on from the layers that an interrupted run finished"},
    {"checkpoint", LW_SET_STRING, AT(checkpoint), "FILE", NULL,
     "where those are kept meanwhile (default: in ~/.cache)"},
    LW_GROUP(lw_analysis_settings, data, lw_dataset_table),
    {0},
};
