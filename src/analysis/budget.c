#include "analysis/budget.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analysis/measures/table.h"
#include "analysis/score/score.h"
#include "base/error.h"
#include "kernel/spectra/widths.h"

/* The lists of rows, classes and groups of each repeat, and what the score keeps of a row. */
static const double BYTES_PER_ROW = 96, SCORE_BYTES_PER_ROW = 160;

static int64_t label_columns(const lw_row_plan *plan) {
    const lw_labels *labels = &plan->data->labels;
    return LW_MIN(labels->columns, labels->classes ? plan->source.sampling.size : INT64_MAX);
}

static double exact_trial_bytes(const lw_row_plan *plan, const lw_analysis_method *method,
                                lw_type type) {
    int64_t rows = plan->source.sampling.size, columns = label_columns(plan);
    double n = (double)rows, size = type == LW_FLOAT32 ? 4 : 8;
    double matrices = lw_kernel_has_width(method->kernel) && !lw_is_small_problem(rows) ? 1 : 2;
    if (lw_score_is_per_target(&plan->data->labels)) matrices += 3;
    double score = size * (matrices * n * n + pow((double)plan->dependence.groups.largest, 2)) +
                   fmax(lw_blocks_memory(rows), 24 * n * (double)(columns + LW_PAD));
    double spectrum = lw_widths_memory(plan->repeats->spectral.rows.count, method->rank, columns,
                                       method->quantiles.count, 1, type);
    return fmax(score, method->spectrum * spectrum) + lw_measures_matrices(method) * n * n * size;
}

lw_status lw_budget_choose(const lw_solver_settings *settings, bool tests, lw_row_plan *plan,
                           lw_analysis_method *method, double *fitting, lw_error *err) {
    int64_t samples = plan->source.sampling.size, columns = label_columns(plan);
    char title[64];
    snprintf(title, sizeof title, "analysing %" PRId64 " samples", samples);
    bool is_double = method->always_double || !lw_kernel_has_width(method->kernel);
    bool vectors = lw_measures_needing(method, LW_NEEDS_VECTORS);
    bool implicit =
        !plan->data->labels.values.data && !vectors && !plan->settings.uncentered_labels;
    double n = (double)samples, repeats = (double)(plan->count + plan->spare);
    double lists = BYTES_PER_ROW * n * repeats,
           labels = 8 * n * repeats * (double)lw_round_up(columns, LW_PAD) *
                    (1 + plan->settings.uncentered_labels),
           predictions = n * (SCORE_BYTES_PER_ROW +
                              8 * (method->metric == LW_ACCURACY ? 1 : (double)columns));
    lw_solver_problem problem = {
        .title = title,
        .layers = plan->data->layers,
        .samples = samples,
        .rank = method->spectrum ? method->rank : 1,
        .columns = columns,
        .widths = method->spectrum ? method->quantiles.count : 0,
        .type = is_double ? LW_FLOAT64 : LW_FLOAT32,
        .approximate_bytes =
            lists + !implicit * labels + predictions + vectors * 24 * n * (double)method->rank,
        .folds = LW_STREAMED_FOLDS,
        .needs_exact =
            tests ? "--test"
            : lw_score_is_per_target(&plan->data->labels) && settings->kind != LW_SOLVER_NYSTROM
                ? "the many targets"
                : lw_measures_needing(method, LW_NEEDS_EXACT),
    };
    problem.exact_bytes = lists + labels + exact_trial_bytes(plan, method, problem.type);
    LW_TRY(lw_solver_choose(settings, &problem, method->job, &method->solver, err));
    plan->form.implicit = implicit && method->solver.landmarks;
    *fitting = fmax(1, method->solver.memory / 2 / exact_trial_bytes(plan, method, LW_FLOAT64));

    /* Whole trials cost no traffic, so rows are shared only where trials would leave some idle. */
    const lw_team *team = &method->job->team;
    if (lw_team_is_shared(team) && method->solver.landmarks && !vectors &&
        plan->data->layers->count * plan->count % team->members != 0)
        method->team = team;
    return LW_OK;
}
