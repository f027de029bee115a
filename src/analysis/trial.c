/* One layer on one subsample: its curves, its estimates, and its test for signal. */
#include <math.h>
#include <stdlib.h>

#include "analysis/signal.h"
#include "analysis/study.h"
#include "analysis/widths.h"
#include "core/error.h"

typedef struct {
    lw_trial *trial;
    int64_t n, rank, columns;
    double loss;         /* of the true labels */
    atomic_bool matched; /* a shuffle has fitted as well */
} measurement;

static lw_status record_width(void *context, int width, const lw_spectrum *spectrum,
                              lw_error *err) {
    const measurement *m = context;
    lw_width_outcome *outcome = &m->trial->widths[width];
    (void)err;
    lw_curve(spectrum, 0, m->columns, m->n, m->rank, outcome->curve);
    outcome->fit = lw_curve_fit(outcome->curve, m->n, m->rank);
    outcome->is_double = spectrum->projections.type == LW_FLOAT64;
    return LW_OK;
}

static lw_status compare_shuffles(void *context, int width, const lw_spectrum *spectrum,
                                  lw_error *err) {
    measurement *m = context;
    double *curve = lw_allocate(m->rank + 1, sizeof *curve);
    (void)width;
    if (!curve) return lw_fail_memory(err);
    for (int64_t first = 0; first < spectrum->projections.columns; first += m->columns) {
        lw_curve(spectrum, first, m->columns, m->n, m->rank, curve);
        if (lw_curve_fit(curve, m->n, m->rank).loss <= m->loss + 1e-12)
            atomic_store(&m->matched, true);
    }
    free(curve);
    return LW_OK;
}

static lw_status test_for_signal(measurement *m, lw_widths *widths, const lw_targets *targets,
                                 uint64_t seed, lw_error *err) {
    lw_signal bound = lw_signal_bound(m->trial->curve, m->rank, widths->quantiles->count, targets);
    lw_status status = LW_OK;
    for (int64_t done = 0, batch;
         bound == LW_SIGNAL_DOUBTFUL && status == LW_OK && !m->matched && done < LW_SHUFFLES;
         done += batch) {
        lw_pool pool = {0};
        batch = lw_shuffle_batch(targets->y, done);
        lw_matrix shuffles = lw_shuffles(targets->y, seed, done, batch, &pool);
        status = pool.failed ? lw_fail_memory(err)
                             : lw_widths_solve(widths, shuffles, compare_shuffles, m, err);
        lw_pool_free(&pool);
    }
    m->trial->signal = bound != LW_SIGNAL_ABSENT && !m->matched;
    return status;
}

/* Fills the trial's curve, and returns the best of each estimate over the widths. */
static lw_fit combine_widths(lw_trial *trial, int widths, int64_t rank) {
    lw_fit best = trial->widths[0].fit;
    for (int64_t d = 0; d <= rank; d++) trial->curve[d] = 1;
    for (const lw_width_outcome *width = trial->widths; width < trial->widths + widths; width++) {
        double error = fmin(best.estimated_error, width->fit.estimated_error);
        if (width->fit.loss < best.loss) best = width->fit;
        best.estimated_error = error;
        for (int64_t d = 0; d <= rank; d++)
            trial->curve[d] = fmin(trial->curve[d], width->curve[d]);
    }
    return best;
}

static void record_figures(lw_trial *trial, lw_fit fit, int64_t n, int64_t rank) {
    if (!trial->signal) fit = (lw_fit){.noise = 1, .estimated_error = 1};
    trial->at_edge = fit.dimension == lw_search_limit(n, rank);
    trial->figures[LW_DIMENSION] = (double)fit.dimension;
    trial->figures[LW_COMPONENTS] =
        trial->signal ? (double)lw_curve_components(trial->curve, n, rank, fit.noise) : 0;
    trial->figures[LW_NOISE] = fit.noise;
    trial->figures[LW_ESTIMATED_ERROR] = fit.estimated_error;
    trial->figures[LW_AUC] = lw_curve_auc(trial->curve, rank);
}

static lw_status measure(lw_trial *trial, lw_widths *widths, const lw_targets *targets,
                         uint64_t seed, lw_error *err) {
    measurement m = {
        .trial = trial, .n = targets->y.rows, .rank = widths->rank, .columns = targets->y.columns};
    LW_TRY(lw_widths_solve(widths, targets->y, record_width, &m, err));
    trial->facts = widths->distances;
    trial->facts.pairs = (lw_matrix){0};
    trial->facts.pool = (lw_pool){0};
    for (int i = 0; i < widths->quantiles->count; i++)
        trial->skipped_zeros |= widths->skipped_zeros[i];

    lw_fit fit = combine_widths(trial, widths->quantiles->count, m.rank);
    m.loss = fit.loss;
    LW_TRY(test_for_signal(&m, widths, targets, seed, err));
    record_figures(trial, fit, m.n, m.rank);
    return LW_OK;
}

lw_status lw_trial_run(lw_study *study, const lw_cells *cells, int64_t layer, int64_t repeat,
                       lw_error *err) {
    const lw_analysis_settings *settings = &study->settings;
    const lw_repeat *drawn = &study->repeats[repeat];
    lw_widths widths = {
        .sample = {cells, study->data.layers->items[layer].name, drawn->rows, settings->samples,
                   settings->standardize},
        .quantiles = &settings->quantiles,
        .rank = settings->rank,
        .always_double = settings->precision == LW_PRECISION_DOUBLE,
        .job = &study->job,
    };
    lw_status status = measure(lw_study_trial(study, layer, repeat), &widths, &drawn->targets,
                               study->job.seed, err);
    lw_widths_free(&widths);
    return status;
}
