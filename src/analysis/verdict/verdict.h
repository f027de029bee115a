/* The stage of the verdict: which layers have signal, which is best, and which tie with it. */
#ifndef LW_ANALYSIS_VERDICT_VERDICT_H
#define LW_ANALYSIS_VERDICT_VERDICT_H

#include "analysis/method.h"
#include "analysis/outcome.h"

/* Means over the subsamples. */
typedef struct {
    lw_estimate score;
    double p_value; /* adjusted for the number of layers */
    double squared_error, estimated_error, components;
    bool signal, tied;
    bool has_figures; /* the spectrum was taken, and does not contradict the score */
} lw_layer_verdict;

typedef struct {
    /* Set by the caller. */
    const lw_outcomes *outcomes;
    const lw_analysis_method *method;
    const lw_repeat *first;
    int64_t repeats;          /* that every layer has, with its spectrum */
    lw_layer_verdict *layers; /* room for each */
    int64_t *baselines;       /* each layer's, or -1; NULL without --baseline */
    bool sliced;              /* whether layers named ARRAY.INDEX come from --layer-axis */

    double chance;
    int64_t best, second; /* -1 for none */
} lw_verdict;

/* May be called again when more subsamples have been scored. */
void lw_verdict_reach(lw_verdict *verdict);

/* By how many margins the layer's score exceeds the other's. A margin is the half-width of the 95%
 * interval of their paired difference. */
double lw_verdict_lead(const lw_verdict *verdict, int64_t layer, int64_t other);

#endif
