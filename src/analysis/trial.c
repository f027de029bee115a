#include "analysis/trial.h"

#include <math.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/measures/table.h"
#include "analysis/score/score.h"
#include "base/error.h"
#include "kernel/spectra/widths.h"

static bool has_own_rows(const lw_trial_part *part) {
    return part->repeat->spectral.rows.at != part->repeat->scored.rows.at;
}

static bool takes_spectrum(const lw_trial *trial) {
    return trial->parts->method->spectrum && !trial->score_only;
}

static const lw_layer *layer_of(const lw_trial *trial, const lw_subsample *subsample) {
    return &subsample->data->layers->items[trial->layer];
}

/* The end of the run of parts, from `first`, that one spectrum serves. Measures of a trial need the
 * spectrum to themselves. */
static int64_t end_of_shared(const lw_trial *trial, int64_t first) {
    const lw_trial_part *parts = trial->parts;
    lw_items rows = parts[first].repeat->spectral.rows;
    int64_t end = first + 1;
    for (; end < trial->count &&
           lw_measures_size(parts[first].method) + lw_measures_size(parts[end].method) == 0;
         end++) {
        const lw_repeat *own = parts[first].repeat, *other = parts[end].repeat;
        if (own->spectral.data != own->scored.data || other->spectral.data != other->scored.data ||
            other->spectral.rows.count != rows.count ||
            memcmp(other->spectral.rows.at, rows.at, rows.count * sizeof *rows.at) != 0)
            break;
    }
    return end;
}

/* The score costs about what one width does. */
static int64_t score_work(const lw_trial *trial) {
    return lw_widths_work(trial->parts->repeat->scored.rows.count, 0, 1);
}

int64_t lw_trial_work(const lw_trial *trial) {
    int64_t features = layer_of(trial, &trial->parts->repeat->scored)->array->columns;
    int64_t work = features + score_work(trial);
    for (int64_t k = 0; takes_spectrum(trial) && k < trial->count; k = end_of_shared(trial, k)) {
        const lw_trial_part *part = &trial->parts[k];
        bool reads_again = k > 0 || has_own_rows(part) || part->method->solver.landmarks;
        work += lw_widths_work(part->repeat->spectral.rows.count, reads_again * features,
                               part->method->quantiles.count);
    }
    return work;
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

static lw_status score_streamed(const lw_trial_part *part, const lw_sample *sample, lw_error *err) {
    const lw_analysis_method *method = part->method;
    bool single = !method->always_double && lw_kernel_has_width(method->kernel);
    lw_landmarks landmarks;
    lw_status status =
        lw_landmarks_draw(sample, LW_MIN(method->solver.landmarks, sample->count),
                          single ? LW_FLOAT32 : LW_FLOAT64, method->job->seed, &landmarks, err);
    if (status == LW_OK) {
        *part->outcome.diagnostics = diagnose(&landmarks.sample, &landmarks.distances);
        status = lw_score_streamed(part, &landmarks, err);
    }
    lw_landmarks_free(&landmarks);
    lw_job_advance(method->job, sample->cells->array->columns);
    return status;
}

/* Leaves the distances in `widths` for the spectrum, unless a second matrix would cost too much. */
static lw_status score_exactly(const lw_trial *trial, lw_widths *widths, lw_error *err) {
    LW_TRY(lw_widths_begin(widths, err));
    for (int64_t k = 0; k < trial->count; k++)
        *trial->parts[k].outcome.diagnostics = diagnose(&widths->sample, &widths->distances);
    widths->consumed = !lw_is_small_problem(widths->sample.count) || has_own_rows(trial->parts) ||
                       !takes_spectrum(trial);
    return lw_score_exact(trial->parts, trial->count, &widths->sample, &widths->distances,
                          widths->consumed, err);
}

/* The spectrum and the measures of some parts. `widths` may hold the distances of their rows. */
static lw_status explain(const lw_trial *trial, const lw_trial_part *parts, int64_t count,
                         const lw_cells *cells, lw_widths *widths, lw_error *err) {
    const lw_subsample *spectral = &parts->repeat->spectral;
    const lw_layer *layer = layer_of(trial, spectral);
    lw_cells means = {0};
    if (spectral->data != parts->repeat->scored.data) {
        LW_TRY(lw_cells_open(&means, layer->array, err));
        cells = &means;
    }
    if (parts != trial->parts || has_own_rows(parts)) {
        lw_widths_free(widths);
        *widths = lw_method_widths(
            parts->method, lw_method_sample(parts->method, cells, layer->name, spectral->rows));
    }
    lw_status status =
        takes_spectrum(trial) ? lw_figures_measure(widths, parts, count, err) : LW_OK;
    if (status == LW_OK)
        status = lw_measures_of_trial(parts->method, spectral, widths, &parts->outcome, err);
    lw_cells_close(&means);
    return status;
}

lw_status lw_trial_run(const lw_trial *trial, const lw_cells *cells, lw_error *err) {
    const lw_analysis_method *method = trial->parts->method;
    const lw_subsample *scored = &trial->parts->repeat->scored;
    lw_sample sample = lw_method_sample(method, cells, layer_of(trial, scored)->name, scored->rows);
    lw_widths widths = lw_method_widths(method, sample);
    lw_status status = method->solver.landmarks ? score_streamed(trial->parts, &sample, err)
                                                : score_exactly(trial, &widths, err);
    if (status == LW_OK && !lw_job_advance(method->job, score_work(trial)))
        status = lw_fail_cancelled(err);
    for (int64_t first = 0, end; status == LW_OK && !trial->score_only && first < trial->count;
         first = end) {
        end = end_of_shared(trial, first);
        if (takes_spectrum(trial) || lw_measures_size(trial->parts[first].method) > 0)
            status = explain(trial, trial->parts + first, end - first, cells, &widths, err);
    }
    lw_widths_free(&widths);
    return status;
}
