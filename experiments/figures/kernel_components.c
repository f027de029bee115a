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
static lw_status draw_width(lw_lab *lab, lw_matrix x, double quantile, int *ordered, double *fringe,
                            lw_error *err) {
    double *values, positions[POINTS], scaled[POINTS];
    lw_matrix vectors;
    LW_TRY(lw_toy_eigen(lab, lw_toy_gram(lab, x, quantile), &values, &vectors, err));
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
    lw_lab_figure(lab, &figure);
    lw_lab_json(lab, lw_json_reals(values, SHOWN), "eigenvalues at %g", quantile);
    lw_lab_number(lab, *fringe, "fringe at %g", quantile);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    const double quantiles[WIDTHS] = {0.1, 0.3, 0.6};
    double fringe[WIDTHS];
    int ordered = 0;
    lw_matrix x = lw_toy_normal(lab, POINTS);
    for (int i = 0; i < WIDTHS; i++)
        LW_TRY(draw_width(lab, x, quantiles[i], &ordered, &fringe[i], err));
    lw_lab_claim(lab, ordered == WIDTHS * SHOWN,
                 "Each component has a higher frequency than the last",
                 "component k changes sign k - 1 times in %d of %d cases", ordered, WIDTHS * SHOWN);
    lw_lab_claim(lab, fringe[0] < fringe[1] && fringe[1] < fringe[2],
                 "Wide kernels extrapolate at the fringe, where narrow ones die out",
                 "the fifth component has %.3f, %.3f and %.3f of its peak at the outermost point",
                 fringe[0], fringe[1], fringe[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_kernel_components = {
    "2.1", "Kernel principal components at three widths", NULL, run};
