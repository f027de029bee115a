/* One run of the analysis. A trial is one layer on one subsample. */
#ifndef LW_ANALYSIS_STUDY_H
#define LW_ANALYSIS_STUDY_H

#include "analysis/curve.h"
#include "analysis/settings.h"
#include "analysis/subsample.h"
#include "analysis/targets.h"
#include "core/result.h"
#include "kernel/distances.h"

typedef struct {
    int64_t *rows;
    lw_targets targets;
} lw_repeat;

/* The figures that are reported as a mean and a spread over the repeats. */
typedef enum {
    LW_DIMENSION,
    LW_COMPONENTS,
    LW_NOISE,
    LW_ESTIMATED_ERROR,
    LW_AUC,
    LW_FIGURES
} lw_estimate;

typedef struct {
    double *curve;
    lw_fit fit;
    bool is_double;
} lw_width_outcome;

typedef struct {
    lw_width_outcome *widths;
    double *curve; /* the least over the widths */
    double figures[LW_FIGURES];
    bool signal, at_edge, skipped_zeros;
    lw_distances facts; /* what the distances showed, without the distances */
} lw_trial;

typedef struct {
    lw_analysis_settings settings; /* with samples, repeats and rank settled */
    lw_job job;
    lw_dataset data;
    lw_sampling sampling;
    lw_repeat *repeats;
    lw_trial *trials;
    lw_pool pool;
} lw_study;

static inline lw_trial *lw_study_trial(const lw_study *study, int64_t layer, int64_t repeat) {
    return &study->trials[layer * study->settings.repeats + repeat];
}

/* schedule.c: refuses a study that cannot fit in memory; runs every trial. */
lw_status lw_study_check_memory(const lw_study *study, lw_error *err);
lw_status lw_study_run(lw_study *study, lw_error *err);

/* trial.c */
lw_status lw_trial_run(lw_study *study, const lw_cells *cells, int64_t layer, int64_t repeat,
                       lw_error *err);

/* verdict.c: whether most repeats found signal; sets "best" and "tied". */
bool lw_layer_has_signal(const lw_study *study, int64_t layer);
void lw_study_verdict(const lw_study *study, lw_result *result);

/* warnings.c: adds a sentence for each way in which the layer's figures may mislead. */
void lw_layer_warnings(const lw_study *study, int64_t layer, json_t *warnings, bool *failed);

/* summary.c: writes the result. */
void lw_study_summarise(const lw_study *study, lw_result *result);

#endif
