/* What a study needs in memory, and so which solver it gets. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analysis/study.h"
#include "base/error.h"
#include "kernel/spectra/widths.h"

/* The lists of rows, classes and groups, for each repeat. */
static const double BYTES_PER_ROW = 64;

static bool needs_vectors(const lw_study *study) {
    return lw_study_is_grouped(study) || study->measures & (LW_MEASURE_LOO | LW_MEASURE_LOGISTIC);
}

bool lw_study_needs_label_matrix(const lw_study *study) {
    return !study->solver.landmarks || needs_vectors(study) || study->settings.uncentered_labels;
}

static const char *option_that_needs_exact(const lw_study *study) {
    static const struct {
        unsigned measure;
        const char *option;
    } measures[] = {{LW_MEASURE_RIDGE, "--measures ridge"},
                    {LW_MEASURE_KNN, "--measures knn"},
                    {LW_MEASURE_EFFECTIVE_DIMENSION, "--measures effective-dimension"},
                    {LW_MEASURE_CLASS_ERRORS, "--measures class-errors"},
                    {LW_MEASURE_SUSPECTS, "--measures suspects"}};
    for (int64_t i = 0; i < LW_COUNT(measures); i++)
        if (study->measures & measures[i].measure) return measures[i].option;
    return study->settings.coordinates != LW_UNSET ? "--coordinates" : NULL;
}

static int64_t label_columns(const lw_study *study) {
    const lw_labels *labels = &study->data.labels;
    return LW_MIN(labels->columns, labels->classes ? study->settings.samples : INT64_MAX);
}

static double exact_trial_bytes(const lw_study *study, lw_type type) {
    const lw_analysis_settings *settings = &study->settings;
    /* Eigenvectors take LAPACK's workspace, and a copy. */
    bool vectors = needs_vectors(study) || study->measures & LW_MEASURE_RIDGE;
    return lw_widths_memory(settings->samples, settings->rank, label_columns(study),
                            settings->quantiles.count, 1, type) +
           vectors * 4 * pow((double)settings->samples, 2) * (type == LW_FLOAT32 ? 4 : 8);
}

double lw_study_trials_that_fit(const lw_study *study) {
    return study->solver.landmarks
               ? 1
               : fmax(1, study->solver.memory / 2 / exact_trial_bytes(study, LW_FLOAT64));
}

lw_status lw_study_choose_solver(lw_study *study, lw_error *err) {
    const lw_analysis_settings *settings = &study->settings;
    char title[64];
    snprintf(title, sizeof title, "analysing %" PRId64 " samples", settings->samples);
    bool is_double =
        settings->precision == LW_PRECISION_DOUBLE || !lw_kernel_has_width(settings->kernel);
    bool vectors = needs_vectors(study);
    bool implicit = !study->data.labels.values.data && !vectors && !settings->uncentered_labels;
    double n = (double)settings->samples, lists = BYTES_PER_ROW * n * (double)settings->repeats;
    double labels = 8 * n *
                    (double)(settings->repeats * lw_round_up(label_columns(study), LW_PAD)) *
                    (1 + settings->uncentered_labels);
    lw_solver_problem problem = {
        .title = title,
        .layers = study->data.layers,
        .samples = settings->samples,
        .rank = settings->rank,
        .columns = label_columns(study),
        .widths = settings->quantiles.count,
        .type = is_double ? LW_FLOAT64 : LW_FLOAT32,
        .approximate_bytes = lists + !implicit * labels + vectors * 24 * n * (double)settings->rank,
        .needs_exact = option_that_needs_exact(study),
    };
    problem.exact_bytes = lists + labels + exact_trial_bytes(study, problem.type);
    LW_TRY(lw_solver_choose(&settings->solver, &problem, &study->job, &study->solver, err));

    /* Whole trials cost no traffic, so rows are shared only where trials would leave some idle. */
    const lw_team *team = &study->job.team;
    study->shares_rows = lw_team_is_shared(team) && study->solver.landmarks && !vectors &&
                         study->data.layers->count * settings->repeats % team->members != 0;
    return LW_OK;
}
