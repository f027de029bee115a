#include "analysis/trial.h"

#include <math.h>

#include "analysis/figures.h"
#include "analysis/measures/table.h"
#include "analysis/score/score.h"
#include "base/error.h"
#include "kernel/spectra/widths.h"

static bool has_own_rows(const lw_trial *trial) {
    return trial->repeat->spectral.rows.at != trial->repeat->scored.rows.at;
}

static bool takes_spectrum(const lw_trial *trial) {
    return trial->method->spectrum && !trial->score_only;
}

static int64_t features_of(const lw_trial *trial) {
    return trial->repeat->scored.data->layers->items[trial->layer].array->columns;
}

/* The score costs about what one width does. */
static int64_t score_work(const lw_trial *trial) {
    return lw_widths_work(trial->repeat->scored.rows.count, 0, 1);
}

int64_t lw_trial_work(const lw_trial *trial) {
    int64_t work = features_of(trial) + score_work(trial);
    if (!takes_spectrum(trial)) return work;
    bool reads_again = has_own_rows(trial) || trial->method->solver.landmarks;
    return work + lw_widths_work(trial->repeat->spectral.rows.count,
                                 reads_again * features_of(trial), trial->method->quantiles.count);
}

static lw_diagnostics diagnose(const lw_sample *sample, const lw_distances *distances) {
    const lw_feature_summary *features = &distances->scaling.features;
    /* A far row drags the mean along, by 1 / n of its distance; take that out of the others. */
    double n = (double)sample->count, far = distances->farthest_square * pow(n / (n - 1), 2);
    double others = (distances->mean_square * n - far * (n - 1) / n) / (n - 1);
    bool mostly_equal = distances->repeated > sample->count / 2;
    return (lw_diagnostics){(double)features->varying, (double)features->largest,
                            features->largest_variance / features->total_variance,
                            (double)sample->rows[distances->farthest],
                            mostly_equal || far == 0 ? 0 : far / fmax(others, far * 1e-12)};
}

static lw_status score_streamed(const lw_trial *trial, const lw_sample *sample, lw_error *err) {
    const lw_analysis_method *method = trial->method;
    bool single = !method->always_double && lw_kernel_has_width(method->kernel);
    lw_outcome outcome = trial->outcome;
    lw_landmarks landmarks;
    lw_status status =
        lw_landmarks_draw(sample, LW_MIN(method->solver.landmarks, sample->count),
                          single ? LW_FLOAT32 : LW_FLOAT64, method->job->seed, &landmarks, err);
    if (status == LW_OK) {
        *outcome.diagnostics = diagnose(&landmarks.sample, &landmarks.distances);
        status = lw_score_streamed(method, trial->repeat, &landmarks, &outcome, err);
    }
    lw_landmarks_free(&landmarks);
    lw_job_advance(method->job, features_of(trial));
    return status;
}

/* Leaves the distances in `widths` for the spectrum, unless a second matrix would cost too much. */
static lw_status score_exactly(const lw_trial *trial, lw_widths *widths, lw_error *err) {
    const lw_analysis_method *method = trial->method;
    lw_outcome outcome = trial->outcome;
    LW_TRY(lw_widths_begin(widths, err));
    *outcome.diagnostics = diagnose(&widths->sample, &widths->distances);
    widths->consumed =
        !lw_is_small_problem(widths->sample.count) || has_own_rows(trial) || !takes_spectrum(trial);
    return lw_score_exact(method, trial->repeat, &widths->sample, &widths->distances,
                          widths->consumed, &outcome, err);
}

static lw_status explain(const lw_trial *trial, lw_widths *widths, lw_error *err) {
    const lw_subsample *spectral = &trial->repeat->spectral;
    if (takes_spectrum(trial)) LW_TRY(lw_figures_measure(widths, spectral, &trial->outcome, err));
    return lw_measures_of_trial(trial->method, spectral, widths, &trial->outcome, err);
}

static lw_status explain_on_own_rows(const lw_trial *trial, lw_sample sample, lw_error *err) {
    const lw_subsample *spectral = &trial->repeat->spectral;
    lw_cells means = {0};
    if (spectral->data != trial->repeat->scored.data) {
        LW_TRY(lw_cells_open(&means, spectral->data->layers->items[trial->layer].array, err));
        sample.cells = &means;
    }
    lw_widths widths = lw_method_widths(
        trial->method, lw_method_sample(trial->method, sample.cells, sample.name, spectral->rows));
    lw_status status = explain(trial, &widths, err);
    lw_widths_free(&widths);
    lw_cells_close(&means);
    return status;
}

lw_status lw_trial_run(const lw_trial *trial, const lw_cells *cells, lw_error *err) {
    const lw_analysis_method *method = trial->method;
    const lw_subsample *scored = &trial->repeat->scored;
    lw_sample sample = lw_method_sample(
        method, cells, scored->data->layers->items[trial->layer].name, scored->rows);
    lw_widths widths = lw_method_widths(method, sample);
    lw_status status = method->solver.landmarks ? score_streamed(trial, &sample, err)
                                                : score_exactly(trial, &widths, err);
    if (status == LW_OK && !lw_job_advance(method->job, score_work(trial)))
        status = lw_fail_cancelled(err);
    bool goes_on = status == LW_OK && !trial->score_only;
    if (goes_on && !has_own_rows(trial)) status = explain(trial, &widths, err);
    lw_widths_free(&widths);
    return goes_on && has_own_rows(trial) ? explain_on_own_rows(trial, sample, err) : status;
}
