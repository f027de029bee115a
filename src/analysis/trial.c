/* One layer on one subsample: its curves, its estimates, and its test for signal. */
#include <math.h>
#include <stdlib.h>

#include "analysis/held_out.h"
#include "analysis/measures/measures.h"
#include "analysis/signal.h"
#include "base/error.h"
#include "kernel/spectra/approximation.h"
#include "kernel/spectra/widths.h"

typedef struct {
    lw_trial *trial;
    const lw_partition *groups; /* NULL without --groups */
    lw_matrix y;
    int64_t n, rank, columns;
    double loss;         /* of the true labels */
    atomic_bool matched; /* a shuffle has fitted as well */
} measurement;

static lw_status record_width(void *context, int width, const lw_spectrum *spectrum,
                              lw_error *err) {
    const measurement *m = context;
    lw_width_outcome *outcome = &m->trial->widths[width];
    lw_curve(spectrum, 0, m->columns, m->n, m->rank, outcome->curve);
    outcome->fit = lw_curve_fit(outcome->curve, m->n, m->rank);
    outcome->is_double = spectrum->projections.type == LW_FLOAT64;
    if (!m->groups) return LW_OK;
    lw_held_out held_out;
    LW_TRY(lw_held_out_search(lw_basis_of(spectrum, lw_search_limit(m->n, m->rank)), m->y,
                              m->groups, &held_out, err));
    outcome->fit.estimated_error = held_out.error;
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

static lw_status project(lw_widths *widths, const lw_shuffles *labels, lw_pool *pool,
                         lw_width_visitor visit, measurement *m, lw_error *err) {
    int64_t columns = labels->count * m->columns;
    if (widths->solver.landmarks)
        return lw_widths_approximate(widths, &(lw_columns){columns, lw_shuffles_fill, labels},
                                     visit, m, err);
    if (!labels->orders) return lw_widths_solve(widths, labels->targets->y, visit, m, err);
    lw_matrix y = lw_matrix_new(pool, LW_FLOAT64, m->n, columns);
    if (!y.data) return lw_fail_memory(err);
    lw_shuffles_fill(labels, 0, y);
    return lw_widths_solve(widths, y, visit, m, err);
}

/* Processes that share the rows must make the same passes, so they decide together. */
static lw_status test_for_signal(measurement *m, lw_widths *widths, const lw_targets *targets,
                                 uint64_t seed, lw_error *err) {
    lw_signal bound = lw_signal_bound(m->trial->curve, m->rank, widths->quantiles->count, targets);
    /* The bound is for shuffles of all rows, which differences between groups alone would beat. */
    bool doubtful = lw_team_any(widths->team, bound == LW_SIGNAL_DOUBTFUL ||
                                                  (m->groups && bound == LW_SIGNAL_CLEAR));
    lw_status status = LW_OK;
    for (int64_t done = 0; doubtful && status == LW_OK && !m->matched && done < LW_SHUFFLES;) {
        lw_pool pool = {0};
        lw_shuffles batch =
            lw_shuffles_draw(targets, m->groups, seed, done, widths->solver.landmarks > 0, &pool);
        status = pool.failed ? lw_fail_memory(err)
                             : project(widths, &batch, &pool, compare_shuffles, m, err);
        if (status == LW_OK) m->matched = lw_team_any(widths->team, m->matched);
        done += batch.count;
        lw_pool_free(&pool);
    }
    m->trial->signal = bound != LW_SIGNAL_ABSENT && !m->matched;
    return status;
}

/* Fills the trial's curve, and returns the best of each estimate over the widths. */
static lw_fit combine_widths(lw_trial *trial, int widths, int64_t rank) {
    lw_fit best = trial->widths[0].fit;
    trial->best_width = 0;
    for (int64_t d = 0; d <= rank; d++) trial->curve[d] = 1;
    for (const lw_width_outcome *width = trial->widths; width < trial->widths + widths; width++) {
        double error = fmin(best.estimated_error, width->fit.estimated_error);
        if (error < best.estimated_error) trial->best_width = (int)(width - trial->widths);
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

static lw_status measure(const lw_study *study, const lw_repeat *drawn, lw_widths *widths,
                         lw_trial *trial, lw_error *err) {
    const lw_targets *targets = &drawn->targets;
    measurement m = {trial,       lw_study_is_grouped(study) ? &drawn->groups : NULL,
                     targets->y,  drawn->count,
                     drawn->rank, targets->y.columns};
    widths->vectors = m.groups != NULL;
    LW_TRY(project(widths, &(lw_shuffles){targets, 1}, NULL, record_width, &m, err));
    trial->landmarks = widths->solver.landmarks;
    if (trial->landmarks) LW_TRY(lw_approximation_error(widths, &trial->approximation_error, err));
    trial->facts = widths->distances;
    trial->facts.pairs.data = NULL;
    trial->facts.norms = NULL;
    trial->facts.pool = (lw_pool){0};
    for (int i = 0; i < widths->quantiles->count; i++)
        trial->skipped_zeros |= widths->skipped_zeros[i];

    lw_fit fit = combine_widths(trial, widths->quantiles->count, m.rank);
    m.loss = fit.loss;
    widths->vectors = false;
    LW_TRY(test_for_signal(&m, widths, targets, study->job.seed, err));

    /* The test needs centred labels, since any kernel finds their mean. */
    if (study->settings.uncentered_labels) {
        m.y = drawn->y;
        widths->vectors = m.groups != NULL;
        LW_TRY(lw_widths_solve(widths, m.y, record_width, &m, err));
        fit = combine_widths(trial, widths->quantiles->count, m.rank);
    }
    record_figures(trial, fit, m.n, m.rank);
    return LW_OK;
}

lw_sample lw_study_sample(const lw_study *study, const lw_cells *cells, int64_t layer,
                          const int64_t *rows, int64_t count) {
    const lw_analysis_settings *settings = &study->settings;
    return (lw_sample){cells,
                       study->data.layers->items[layer].name,
                       rows,
                       count,
                       settings->standardize,
                       settings->kernel,
                       settings->center_kernel};
}

static lw_widths widths_of(lw_study *study, const lw_cells *cells, int64_t layer,
                           const lw_repeat *drawn) {
    return (lw_widths){
        .sample = lw_study_sample(study, cells, layer, drawn->rows, drawn->count),
        .quantiles = &study->settings.quantiles,
        .rank = drawn->rank,
        .always_double = study->settings.precision == LW_PRECISION_DOUBLE,
        .job = &study->job,
        .solver = study->solver,
        .team = study->shares_rows ? &study->job.team : NULL,
    };
}

lw_trial lw_trial_new(lw_study *study, int64_t rank) {
    lw_pool *pool = &study->pool;
    lw_trial trial = {.curve = LW_NEW(pool, double, rank + 1),
                      .widths = LW_NEW(pool, lw_width_outcome, study->settings.quantiles.count)};
    for (int i = 0; !pool->failed && i < study->settings.quantiles.count; i++)
        trial.widths[i].curve = LW_NEW(pool, double, rank + 1);
    if (study->measures & LW_MEASURE_LOGISTIC) trial.logistic = LW_NEW(pool, double, rank);
    return trial;
}

lw_status lw_trial_run(lw_study *study, const lw_cells *cells, int64_t layer, int64_t repeat,
                       lw_error *err) {
    const lw_repeat *drawn = &study->repeats[repeat];
    lw_trial *trial = lw_study_trial(study, layer, repeat);
    lw_widths widths = widths_of(study, cells, layer, drawn);
    lw_status status = measure(study, drawn, &widths, trial, err);
    if (status == LW_OK) status = lw_measure_components(study, drawn, &widths, trial, err);
    if (status == LW_OK) status = lw_measure_distances(study, drawn, &widths, trial, err);
    lw_widths_free(&widths);
    return status;
}

lw_status lw_trial_run_on(lw_study *study, const lw_cells *cells, int64_t layer,
                          const lw_repeat *drawn, lw_trial *trial, lw_error *err) {
    lw_widths widths = widths_of(study, cells, layer, drawn);
    lw_status status = measure(study, drawn, &widths, trial, err);
    lw_widths_free(&widths);
    return status;
}
