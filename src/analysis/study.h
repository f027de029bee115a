/* One run of the analysis. A trial is one layer on one subsample. */
#ifndef LW_ANALYSIS_STUDY_H
#define LW_ANALYSIS_STUDY_H

#include "analysis/settings.h"
#include "analysis/targets.h"
#include "data/result.h"
#include "data/rows/averaging.h"
#include "data/rows/subsample.h"
#include "kernel/distances.h"
#include "kernel/spectra/curve.h"

/* One subsample. */
typedef struct {
    int64_t *rows, count, rank;
    lw_targets targets;
    lw_matrix y;         /* the targets' own, or uncentred on request */
    lw_partition groups; /* what is held out together: without --groups, each row alone */
} lw_repeat;

/* The figures that are reported as a mean and a spread over the repeats. */
typedef enum {
    LW_DIMENSION,
    LW_COMPONENTS,
    LW_NOISE,
    LW_ESTIMATED_ERROR,
    LW_AUC,
    LW_LOO_DIMENSION,
    LW_LOO_ERROR,
    LW_RIDGE_ERROR,
    LW_KNN_ERROR,
    LW_EFFECTIVE_DIMENSION,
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
    double *logistic; /* on request: the error at each of lw_logistic_dimension's */
    int best_width;   /* that of the least estimated error */
    bool signal, at_edge, skipped_zeros;
    int64_t landmarks; /* 0 where it is exact */
    double approximation_error;
    lw_distances facts; /* what the distances showed, without the distances */
} lw_trial;

typedef struct {
    lw_analysis_settings settings; /* with samples, repeats and rank settled */
    unsigned measures;             /* a sum of lw_measure */
    lw_job job;
    lw_dataset data;
    const int64_t *origins; /* where groups were averaged: the user's first row of each */
    const bool *excluded;   /* rows that no subsample takes; may be NULL */
    lw_sampling sampling;
    lw_solver solver;
    bool shares_rows;   /* the processes of a team share each trial's rows, not the trials */
    int64_t trial_size; /* in numbers, when packed */
    lw_repeat *repeats;
    lw_trial *trials;
    int64_t best, second; /* layers by estimated error, or -1 */
    lw_pool pool;
} lw_study;

static inline lw_trial *lw_study_trial(const lw_study *study, int64_t layer, int64_t repeat) {
    return &study->trials[layer * study->settings.repeats + repeat];
}

/* Whether rows are shuffled within groups and held out by groups. */
static inline bool lw_study_is_grouped(const lw_study *study) {
    return study->data.groups.rows > 0;
}

/* The row as the user knows it, from 0. */
static inline int64_t lw_study_origin(const lw_study *study, int64_t row) {
    return study->origins ? study->origins[row]
                          : lw_array_stored_row(study->data.layers->items[0].array, row);
}

/* plan.c: settles the sizes, draws the subsamples, and makes room for the trials. */
lw_status lw_study_plan(lw_study *study, const char *labels_file, lw_error *err);

/* Draws up to `wanted` rows as the study does. The repeat's rank is 0, and its labels may have no
 * columns. */
lw_status lw_repeat_draw(lw_study *study, int64_t wanted, int64_t index, lw_repeat *repeat,
                         lw_error *err);

/* Fills in the rest of a repeat that has its rows. */
lw_status lw_repeat_complete(lw_study *study, lw_repeat *repeat, lw_error *err);

/* budget.c: chooses the solver, or refuses a study that cannot fit; tells how many trials fit at
 * once. */
lw_status lw_study_choose_solver(lw_study *study, lw_error *err);
double lw_study_trials_that_fit(const lw_study *study);

/* Whether trials hold all the labels as a matrix. */
bool lw_study_needs_label_matrix(const lw_study *study);

/* schedule.c: runs this process's trials, and gathers those of the others. */
struct lw_checkpoint;
lw_status lw_study_run(lw_study *study, struct lw_checkpoint *checkpoint, lw_error *err);

/* packing.c: how many numbers a trial of the study takes; to them and from them. */
int64_t lw_trial_size(const lw_study *study);
void lw_trial_pack(const lw_study *study, lw_trial *trial, double *numbers);
void lw_trial_unpack(const lw_study *study, const double *numbers, lw_trial *trial);

/* trial.c: the pool says whether a new trial has its room. */
lw_trial lw_trial_new(lw_study *study, int64_t rank);
lw_status lw_trial_run(lw_study *study, const lw_cells *cells, int64_t layer, int64_t repeat,
                       lw_error *err);

/* The same on a subsample of the caller's, without the optional measures. */
lw_status lw_trial_run_on(lw_study *study, const lw_cells *cells, int64_t layer,
                          const lw_repeat *drawn, lw_trial *trial, lw_error *err);

/* The rows of a layer, under the study's kernel. */
lw_sample lw_study_sample(const lw_study *study, const lw_cells *cells, int64_t layer,
                          const int64_t *rows, int64_t count);

/* verdict.c: whether most repeats found signal; a figure's mean over them. */
bool lw_layer_has_signal(const lw_study *study, int64_t layer);
double lw_layer_mean(const lw_study *study, int64_t layer, lw_estimate figure);

/* Whether the layer's estimated error exceeds the other's by more than chance explains. */
bool lw_layer_is_worse(const lw_study *study, int64_t layer, int64_t other);

/* Finds the two best layers, and sets "best" and "tied". */
void lw_study_verdict(lw_study *study, lw_result *result);

/* warnings.c: adds a sentence for each way in which the layer's figures may mislead. */
void lw_layer_warnings(const lw_study *study, int64_t layer, json_t *warnings, bool *failed);

/* summary.c: writes what the trials found. */
void lw_study_summarise(lw_study *study, lw_result *result);

/* findings.c: adds to "findings" what the errors show of the layers' course. */
void lw_study_findings(const lw_study *study, lw_result *result);

#endif
