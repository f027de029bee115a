/* The distances that are no matrix product, on rows packed into panels.
 *
 * A panel holds LW_PANEL rows, feature by feature, and after the last feature their sums: it has
 * (depth + 1) * LW_PANEL elements. */
#ifndef LW_SIMD_REAL_METRIC_H
#define LW_SIMD_REAL_METRIC_H

#include "data/matrix.h"
#include "simd/isa.h"

enum { LW_PANEL = 16 };

/* The distances from the rows of panel `a` to those of `b`, as far as `out` reaches. Of row i only
 * the columns up to i + `diagonal` are written. */
typedef void lw_panel_distances(const void *a, const void *b, int64_t depth, bool extend,
                                int64_t diagonal, lw_matrix out);

typedef struct {
    void (*column_means)(lw_matrix rows, void *means);

    /* Copies `rows` less `centre` to `to`, and adds their squared norms to `norms`. */
    void (*centre)(lw_matrix rows, const void *centre, lw_matrix to, void *norms);

    /* Makes a panel of at most LW_PANEL rows, less `centre`. */
    void (*pack)(lw_matrix rows, const void *centre, void *panel);

    lw_panel_distances *manhattan, *chebyshev;
} lw_metric_loops;

LW_SIMD_DECLARE_REAL(lw_metric_loops, metric)

#endif
