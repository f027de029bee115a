/* Figure C.2: a Gaussian kernel and its localised form, each with three principal components. */
#include <math.h>

#include "base/error.h"
#include "experiments/replicate.h"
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

static lw_status show(lw_replicate *rep, bool local, components *found, lw_error *err) {
    static const char *const names[SHOWN] = {"first", "second", "third"};
    double x[ROWS], values[ROWS];
    lw_matrix gram = lw_matrix_new(&rep->pool, LW_FLOAT64, ROWS, ROWS);
    if (!gram.data) return lw_fail_memory(err);
    for (int i = 0; i < ROWS; i++) x[i] = 2.0 * i / (ROWS - 1) - 1;
    if (rep->control) lw_rep_shuffle_values(rep, x, ROWS);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++)
            lw_matrix_set(gram, i, j,
                          kernel(x[i], x[j]) * (local && !rep->control
                                                    ? kernel(CENTRE, x[i]) * kernel(x[j], CENTRE)
                                                    : 1));
    lw_figure map = {.title = local ? "Local kernel" : "Global kernel",
                     .x = {"x from -1 to 1", .bare = true},
                     .y = {"x'", .bare = true},
                     .width = 360};
    lw_figure_heat_map(&map, gram, 0, 1);
    lw_rep_figure(rep, &map);

    LW_TRY(lw_eigen_dense(gram, values, err));
    lw_figure lines = {.title = local ? "Local components" : "Global components", .x = {"x"}};
    *found = (components){.share_near = 1};
    for (int i = 0; i < SHOWN; i++) {
        measure(x, lw_matrix_row(gram, i), i, found);
        lw_figure_add(&lines, (lw_series){names[i], LW_LINE, ROWS, x, lw_matrix_row(gram, i),
                                          .dashed = i > 0});
    }
    lw_rep_figure(rep, &lines);
    lw_rep_number(rep, found->share_near, "%s_share_near", local ? "local" : "global");
    return LW_OK;
}

enum { FREQUENCY, LOCALITY };

static const lw_claim claims[] = {
    [FREQUENCY] = {"The components of both kernels rise in frequency",
                   "share of the components k that change sign k - 1 times", 1, 1},
    [LOCALITY] = {"The local components stay near the test point",
                  "least share of a square within two widths of it, local less global",
                  LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    components global, local;
    LW_TRY(show(rep, false, &global, err));
    LW_TRY(show(rep, true, &local, err));
    int ordered = 0;
    for (int k = 0; k < SHOWN; k++)
        ordered += (global.crossings[k] == k) + (local.crossings[k] == k);
    lw_rep_claim(rep, FREQUENCY, ordered / (2.0 * SHOWN));
    lw_rep_claim(rep, LOCALITY, local.share_near - global.share_near);
    return LW_OK;
}

const lw_experiment lw_experiment_local_kernel = {
    "C.2",
    "A global and a localised kernel, with their leading components",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The kernel is not localised, and the points are out of order.",
    .size = LW_EXACT_SIZE,
    .settings = "61 evenly spaced points, the width 0.25 and the test point 0.3."};
