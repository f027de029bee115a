#include "kernel/spectra/curve.h"

#include <math.h>

static double strength(lw_matrix projections, int64_t first, int64_t end) {
    double sum = 0;
    for (int64_t i = first; i < end; i++)
        for (int64_t j = 0; j < projections.columns; j++)
            sum += pow(lw_matrix_get(projections, i, j), 2);
    return sum;
}

int64_t lw_known_components(const lw_spectrum *spectrum, int64_t n) {
    double level = lw_null_level(n, spectrum->projections.type);
    int64_t known = 0;
    while (known < spectrum->count && spectrum->values[known] > spectrum->values[0] * level)
        known++;
    return known;
}

void lw_curve(const lw_spectrum *spectrum, int64_t first, int64_t columns, int64_t n, int64_t rank,
              double *curve) {
    lw_matrix projections = lw_matrix_columns(spectrum->projections, first, columns);
    const double *values = spectrum->values;
    int64_t known = lw_known_components(spectrum, n);
    /* Where all of it is known, dividing by the total removes the drift of many rotations. */
    double total = spectrum->count == n ? strength(projections, 0, n) : 1;
    curve[0] = 1;
    for (int64_t d = 0; d < rank;) {
        int64_t start = d, end = d < known ? lw_tie_end(values, known, d, projections.type) : n;
        double explained = end < n ? strength(projections, start, end) / total : curve[start];
        while (d < LW_MIN(end, rank)) {
            d++;
            curve[d] =
                fmax(0, curve[start] - explained * ((double)(d - start) / (double)(end - start)));
        }
    }
}

double lw_curve_loss(double left, int64_t d, int64_t n) {
    double share = (double)d / (double)n, leading = (1 - left) / (double)d;
    if (leading <= left / (double)(n - d)) return INFINITY;
    return share * log(leading) + (1 - share) * log(fmax(left, 1e-12) / (double)(n - d));
}

lw_fit lw_curve_fit(const double *curve, int64_t n, int64_t rank) {
    lw_fit fit = {.loss = INFINITY, .noise = 1, .estimated_error = INFINITY};
    for (int64_t d = 1; d <= lw_search_limit(n, rank); d++) {
        double loss = lw_curve_loss(curve[d], d, n), free_share = 1 - (double)d / (double)n;
        fit.estimated_error = fmin(fit.estimated_error, curve[d] / (free_share * free_share));
        if (loss >= fit.loss) continue;
        fit.loss = loss;
        fit.dimension = d;
        fit.noise = curve[d] / free_share;
    }
    return fit;
}

int64_t lw_curve_components(const double *curve, int64_t n, int64_t rank, double noise) {
    int64_t d = 1;
    while (d < lw_search_limit(n, rank) &&
           1 - curve[d] / (1 - (double)d / (double)n) < 0.9 * (1 - noise))
        d++;
    return d;
}

double lw_curve_auc(const double *curve, int64_t rank) {
    double sum = 0;
    for (int64_t d = 0; d <= rank; d++) sum += curve[d];
    return 1 - sum / (double)(rank + 1);
}
