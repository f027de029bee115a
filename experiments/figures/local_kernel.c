/* Figure C.2: a Gaussian kernel and its localised form, each with three principal components. */
#include <math.h>

#include "base/error.h"
#include "experiments/lab.h"
#include "linalg/lapack.h"

enum { ROWS = 61, SHOWN = 3 };

static const double WIDTH = 0.25, CENTRE = 0.3;

static double kernel(double a, double b) {
    return exp(-(a - b) * (a - b) / (2 * WIDTH * WIDTH));
}

typedef struct {
    int crossings[SHOWN];
    double share_near; /* the least share of a component's square within two widths of the centre */
} components;

static void measure(const double *x, const double *vector, int index, components *found) {
    double near = 0, before = 0;
    for (int i = 0; i < ROWS; i++) {
        if (fabs(x[i] - CENTRE) <= 2 * WIDTH) near += vector[i] * vector[i];
        if (fabs(vector[i]) < 1e-6) continue;
        found->crossings[index] += before * vector[i] < 0;
        before = vector[i];
    }
    found->share_near = fmin(found->share_near, near);
}

static lw_status show(lw_lab *lab, bool local, components *found, lw_error *err) {
    static const char *const names[SHOWN] = {"first", "second", "third"};
    double x[ROWS], values[ROWS];
    lw_matrix gram = lw_matrix_new(&lab->pool, LW_FLOAT64, ROWS, ROWS);
    if (!gram.data) return lw_fail_memory(err);
    for (int i = 0; i < ROWS; i++) x[i] = 2.0 * i / (ROWS - 1) - 1;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++)
            lw_matrix_set(gram, i, j,
                          kernel(x[i], x[j]) *
                              (local ? kernel(CENTRE, x[i]) * kernel(x[j], CENTRE) : 1));
    lw_figure map = {.title = local ? "Local kernel" : "Global kernel",
                     .x = {"x from -1 to 1", .bare = true},
                     .y = {"x'", .bare = true},
                     .width = 360};
    lw_figure_heat_map(&map, gram, 0, 1);
    lw_lab_figure(lab, &map);

    LW_TRY(lw_eigen_dense(gram, values, err));
    lw_figure lines = {.title = local ? "Local components" : "Global components", .x = {"x"}};
    *found = (components){.share_near = 1};
    for (int i = 0; i < SHOWN; i++) {
        measure(x, lw_matrix_row(gram, i), i, found);
        lw_figure_add(&lines, (lw_series){names[i], LW_LINE, ROWS, x, lw_matrix_row(gram, i),
                                          .dashed = i > 0});
    }
    lw_lab_figure(lab, &lines);
    lw_lab_number(lab, found->share_near, "%s_share_near", local ? "local" : "global");
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    components global, local;
    LW_TRY(show(lab, false, &global, err));
    LW_TRY(show(lab, true, &local, err));
    const int *g = global.crossings, *l = local.crossings;
    lw_lab_claim(lab, g[0] < g[1] && g[1] < g[2] && l[0] < l[1] && l[1] < l[2],
                 "The components of both kernels rise in frequency",
                 "the global ones cross zero %d, %d and %d times, the local ones %d, %d and %d",
                 g[0], g[1], g[2], l[0], l[1], l[2]);
    lw_lab_claim(
        lab, local.share_near > 0.9, "The local components stay near the test point",
        "each has at least %.0f%% of its square within two widths of it, against %.0f%% for "
        "the global ones",
        100 * local.share_near, 100 * global.share_near);
    return LW_OK;
}

const lw_experiment lw_experiment_local_kernel = {
    "C.2", "A global and a localised kernel, with their leading components", NULL, run};
