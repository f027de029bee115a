#include "analysis/figures.h"

#include <math.h>

#include "base/error.h"
#include "kernel/spectra/approximation.h"
#include "kernel/spectra/curve.h"
#include "kernel/spectra/widths.h"

/* One task's. */
typedef struct {
    int64_t n, rank;
    int64_t first, columns; /* of its labels among all */
    double *curves;         /* one for each width */
    lw_fit fits[LW_LIST_LIMIT];
    lw_figures *widths; /* NULL after the last task */
} curves;

static lw_status record_width(void *context, int width, const lw_spectrum *spectrum,
                              lw_error *err) {
    (void)err;
    for (curves *c = context; c->widths; c++) {
        double *curve = c->curves + width * (c->rank + 1);
        lw_curve(spectrum, c->first, c->columns, c->n, c->rank, curve);
        lw_fit fit = c->fits[width] = lw_curve_fit(curve, c->n, c->rank);
        c->widths[width] = (lw_figures){.dimension = (double)fit.dimension,
                                        .noise = fit.noise,
                                        .estimated_error = fit.estimated_error,
                                        .is_double = spectrum->projections.type == LW_FLOAT64};
    }
    return LW_OK;
}

static void fill_labels(const void *targets, int64_t first, lw_matrix block) {
    for (int64_t i = 0; i < block.rows; i++)
        for (int64_t j = 0; j < block.columns; j++)
            lw_matrix_set(block, i, j, lw_targets_get(targets, first + i, j));
}

/* The dimension and the noise are those of the least loss; the error and the curve are the least.
 */
static void combine(const curves *c, const lw_widths *widths, const lw_outcome *outcome) {
    int likeliest = 0, best = 0;
    bool skipped_zeros = false;
    for (int64_t d = 0; d <= c->rank; d++) outcome->curve[d] = 1;
    for (int i = 0; i < widths->quantiles->count; i++) {
        if (c->fits[i].loss < c->fits[likeliest].loss) likeliest = i;
        if (c->fits[i].estimated_error < c->fits[best].estimated_error) best = i;
        skipped_zeros |= widths->skipped_zeros[i];
        for (int64_t d = 0; d <= c->rank; d++)
            outcome->curve[d] = fmin(outcome->curve[d], c->curves[i * (c->rank + 1) + d]);
    }
    lw_fit fit = c->fits[likeliest];
    *outcome->figures = (lw_figures){
        .dimension = (double)fit.dimension,
        .components = (double)lw_curve_components(outcome->curve, c->n, c->rank, fit.noise),
        .noise = fit.noise,
        .estimated_error = c->fits[best].estimated_error,
        .auc = lw_curve_auc(outcome->curve, c->rank),
        .at_edge = fit.dimension == lw_search_limit(c->n, c->rank),
        .best_width = best,
        .skipped_zeros = skipped_zeros,
        .approximation_error = NAN};
}

lw_status lw_figures_measure(lw_widths *widths, const lw_trial_part *parts, int64_t count,
                             lw_error *err) {
    LW_LOCAL_POOL(pool);
    const lw_subsample *first = &parts->repeat->spectral;
    int64_t n = first->rows.count, columns = 0;
    curves *all = LW_NEW(&pool, curves, count + 1);
    for (int64_t k = 0; all && k < count; columns += all[k++].columns)
        all[k] = (curves){n,
                          widths->rank,
                          columns,
                          parts[k].repeat->spectral.y.columns,
                          LW_NEW(&pool, double, widths->quantiles->count *(widths->rank + 1)),
                          .widths = parts[k].outcome.widths};
    lw_matrix y = count == 1 ? first->y : lw_matrix_new(&pool, LW_FLOAT64, n, columns);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; count > 1 && k < count; k++)
        lw_matrix_copy(lw_matrix_columns(y, all[k].first, all[k].columns),
                       parts[k].repeat->spectral.y);
    lw_columns implicit = {columns, fill_labels, &first->targets};
    LW_TRY(y.data ? lw_widths_solve(widths, y, record_width, all, err)
                  : lw_widths_approximate(widths, &implicit, record_width, all, err));
    for (int64_t k = 0; k < count; k++) {
        combine(&all[k], widths, &parts[k].outcome);
        if (widths->solver.landmarks)
            LW_TRY(lw_approximation_error(widths, &parts[k].outcome.figures->approximation_error,
                                          err));
    }
    return LW_OK;
}
