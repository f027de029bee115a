#include "analysis/figures.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "kernel/spectra/approximation.h"
#include "kernel/spectra/curve.h"
#include "kernel/spectra/widths.h"

typedef struct {
    int64_t n, rank;
    double *curves; /* one for each width */
    lw_fit fits[LW_LIST_LIMIT];
    lw_figures *widths;
} curves;

static lw_status record_width(void *context, int width, const lw_spectrum *spectrum,
                              lw_error *err) {
    curves *c = context;
    double *curve = c->curves + width * (c->rank + 1);
    (void)err;
    lw_curve(spectrum, 0, spectrum->projections.columns, c->n, c->rank, curve);
    lw_fit fit = c->fits[width] = lw_curve_fit(curve, c->n, c->rank);
    c->widths[width] = (lw_figures){.dimension = (double)fit.dimension,
                                    .noise = fit.noise,
                                    .estimated_error = fit.estimated_error,
                                    .is_double = spectrum->projections.type == LW_FLOAT64};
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

lw_status lw_figures_measure(lw_widths *widths, const lw_subsample *subsample,
                             const lw_outcome *outcome, lw_error *err) {
    curves c = {subsample->rows.count, widths->rank, .widths = outcome->widths};
    c.curves = lw_allocate(widths->quantiles->count * (c.rank + 1), sizeof *c.curves);
    if (!c.curves) return lw_fail_memory(err);
    lw_columns implicit = {subsample->y.columns, fill_labels, &subsample->targets};
    lw_status status = subsample->y.data
                           ? lw_widths_solve(widths, subsample->y, record_width, &c, err)
                           : lw_widths_approximate(widths, &implicit, record_width, &c, err);
    if (status == LW_OK) combine(&c, widths, outcome);
    free(c.curves);
    if (status != LW_OK || !widths->solver.landmarks) return status;
    return lw_approximation_error(widths, &outcome->figures->approximation_error, err);
}
