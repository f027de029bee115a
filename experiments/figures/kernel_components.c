/* Figure 2.1: the leading components of Gaussian kernels on normal inputs. */
#include <math.h>

#include "experiments/toys.h"

enum { POINTS = 400, SHOWN = 5, WIDTHS = 3 };

static int count_sign_changes(const double *values) {
    int changes = 0;
    for (int i = 1; i < POINTS; i++) changes += values[i - 1] * values[i] < 0;
    return changes;
}

/* `*fringe` is the fifth component at the outermost point, against its largest value. */
static lw_status draw_width(lw_replicate *rep, lw_matrix x, double quantile, int *ordered,
                            double *fringe, lw_error *err) {
    double *values, positions[POINTS], scaled[POINTS];
    lw_matrix vectors;
    LW_TRY(lw_toy_eigen(rep, lw_toy_gram(rep, x, quantile), &values, &vectors, err));
    lw_figure figure = {.x = {"x"}, .y = {"component × eigenvalue"}, .ordered = true};
    figure.title = lw_pool_format(&figure.pool, "Width at the %g quantile", quantile);
    for (int k = 0; k < SHOWN; k++) {
        const double *vector = lw_matrix_row(vectors, k);
        double largest = 0;
        for (int i = 0; i < POINTS; i++) {
            positions[i] = lw_matrix_get(x, i, 0);
            scaled[i] = vector[i] * copysign(values[k], vector[POINTS - 1]);
            largest = fmax(largest, fabs(vector[i]));
        }
        *ordered += count_sign_changes(vector) == k;
        *fringe = fabs(vector[0]) / largest;
        lw_figure_add(&figure, (lw_series){lw_pool_format(&figure.pool, "%d", k + 1), LW_LINE,
                                           POINTS, positions, scaled});
    }
    lw_rep_figure(rep, &figure);
    lw_rep_numbers(rep, values, SHOWN, "eigenvalues at %g", quantile);
    lw_rep_number(rep, *fringe, "fringe at %g", quantile);
    return LW_OK;
}

enum { FREQUENCY, FRINGE };

static const lw_claim claims[] = {
    [FREQUENCY] = {"Each component has a higher frequency than the last",
                   "share of the components k that change sign k - 1 times", 1, 1},
    [FRINGE] = {"Wide kernels extrapolate at the fringe, where narrow ones die out",
                "the fifth component at the outermost point as a share of its peak, widest kernel "
                "less narrowest",
                LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    const double quantiles[WIDTHS] = {0.1, 0.3, 0.6};
    double fringe[WIDTHS], points[POINTS];
    int ordered = 0;
    lw_matrix x = lw_toy_normal(rep, POINTS),
              packed = lw_matrix_over(points, LW_FLOAT64, POINTS, 1);
    if (!x.data) return lw_fail_memory(err);
    lw_matrix_copy(packed, x);
    if (rep->control) lw_rep_shuffle_values(rep, points, POINTS);
    for (int i = 0; i < WIDTHS; i++)
        LW_TRY(draw_width(rep, packed, quantiles[rep->control ? 0 : i], &ordered, &fringe[i], err));
    lw_rep_claim(rep, FREQUENCY, (double)ordered / (WIDTHS * SHOWN));
    lw_rep_claim(rep, FRINGE, fringe[WIDTHS - 1] - fringe[0]);
    return LW_OK;
}

const lw_experiment lw_experiment_kernel_components = {
    "2.1",
    "Kernel principal components at three widths",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "All kernels are the narrowest, and the points are out of order.",
    .size = LW_EXACT_SIZE,
    .settings = "The inputs are 400 evenly spaced quantiles."};
