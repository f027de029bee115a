/* Figure 5.6: linear PCA of ever finer binarisations approaches that under the Manhattan distance.
 */
#include <math.h>

#include "chem/descriptors/thermometer.h"
#include "experiments/chemistry.h"

static lw_status binarised_plane(lw_replicate *rep, lw_matrix rows, double step, lw_matrix *plane,
                                 lw_error *err) {
    lw_thermometer code;
    LW_TRY(lw_thermometer_fit(rows, step, 0, &rep->pool, &code, err));
    lw_matrix row = lw_matrix_new(&rep->pool, LW_FLOAT32, 1, code.length);
    lw_matrix coded = lw_matrix_new(&rep->pool, LW_FLOAT64, rows.rows, code.length);
    if (rep->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < rows.rows; i++) {
        lw_thermometer_encode(&code, lw_matrix_row(rows, i), row.data);
        lw_matrix_copy(lw_matrix_rows(coded, i, 1), row);
    }
    return lw_rep_plane(rep, LW_SQUARED_EUCLIDEAN, coded, plane, err);
}

/* The mean squared cosine between two planes: 1 where they are the same, however turned. */
static double overlap(lw_matrix a, lw_matrix b) {
    double sum = 0;
    for (int pair = 0; pair < 4; pair++) {
        const double *x = lw_matrix_row(a, pair / 2), *y = lw_matrix_row(b, pair % 2);
        double xy = 0, xx = 0, yy = 0;
        for (int64_t i = 0; i < a.columns; i++) {
            xy += x[i] * y[i];
            xx += x[i] * x[i];
            yy += y[i] * y[i];
        }
        sum += xy * xy / (xx * yy);
    }
    return sum / 2;
}

enum { SIMILAR, RESOLVES };

static const lw_claim claims[] = {
    [SIMILAR] = {"A fine binarisation has the plane of the Manhattan distance",
                 "mean squared cosine between the planes at granularity 0.2", 0.95, INFINITY},
    [RESOLVES] = {"Finer binarisations resolve the energies better",
                  "fall in the gap of 5.5, from granularity 25 to 0.2", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    static const double steps[] = {25, 5, 1, 0.2};
    const lw_molecules *set;
    lw_matrix rows, energies, manhattan, plane;
    double overlaps[LW_COUNT(steps)], gaps[LW_COUNT(steps)];
    LW_TRY(lw_rep_qm7(rep, 2000, 400, &set, err));
    LW_TRY(lw_rep_coulomb(rep, set, 0, 1, &rows, err));
    LW_TRY(lw_rep_energies(rep, set, &energies, err));
    LW_TRY(lw_rep_plane(rep, LW_MANHATTAN, rows, &manhattan, err));
    for (int i = 0; i < LW_COUNT(steps); i++) {
        LW_TRY(binarised_plane(rep, rows, steps[rep->control ? 0 : i], &plane, err));
        const char *title = lw_pool_format(&rep->pool, "Granularity %g", steps[i]);
        gaps[i] = lw_rep_energy_scatter(rep, title, plane, energies);
        lw_rep_number(rep, gaps[i], "energy_gap_at_granularity_%g", steps[i]);
        overlaps[i] = overlap(plane, manhattan);
        lw_rep_number(rep, overlaps[i], "overlap_at_granularity_%g", steps[i]);
    }
    lw_rep_energy_scatter(rep, "Manhattan distance", manhattan, energies);
    lw_rep_claim(rep, SIMILAR, overlaps[LW_COUNT(steps) - 1]);
    lw_rep_claim(rep, RESOLVES, lw_fall(gaps[0], gaps[LW_COUNT(steps) - 1]));
    return LW_OK;
}

const lw_experiment lw_experiment_binarisation = {
    "5.6",
    "Binarisation gives a linear model the Manhattan distance",
    "qm7",
    run,
    claims,
    LW_SWITCHED_OFF,
    "Every granularity is the coarsest.",
    .size = "2000 random molecules.",
    .settings = "The granularities are 25, 5, 1 and 0.2."};
