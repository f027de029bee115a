/* Figure 5.6: linear PCA of ever finer binarisations approaches that under the Manhattan distance.
 */
#include <math.h>

#include "chem/descriptors/thermometer.h"
#include "experiments/chemistry.h"

static lw_status binarised_plane(lw_lab *lab, lw_matrix rows, double step, lw_matrix *plane,
                                 lw_error *err) {
    lw_thermometer code;
    LW_TRY(lw_thermometer_fit(rows, step, 0, &lab->pool, &code, err));
    lw_matrix row = lw_matrix_new(&lab->pool, LW_FLOAT32, 1, code.length);
    lw_matrix coded = lw_matrix_new(&lab->pool, LW_FLOAT64, rows.rows, code.length);
    if (lab->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < rows.rows; i++) {
        lw_thermometer_encode(&code, lw_matrix_row(rows, i), row.data);
        lw_matrix_copy(lw_matrix_rows(coded, i, 1), row);
    }
    return lw_lab_plane(lab, LW_SQUARED_EUCLIDEAN, coded, plane, err);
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

static lw_status draw(lw_lab *lab, lw_molecules *all, lw_error *err) {
    static const double steps[] = {25, 5, 1, 0.2};
    const lw_molecules *set;
    lw_matrix rows, energies, manhattan, plane;
    double overlaps[LW_COUNT(steps)];
    LW_TRY(lw_lab_some_molecules(lab, all, 2000, 100, &set, err));
    LW_TRY(lw_lab_coulomb(lab, set, 0, 1, &rows, err));
    LW_TRY(lw_lab_energies(lab, set, &energies, err));
    LW_TRY(lw_lab_plane(lab, LW_MANHATTAN, rows, &manhattan, err));
    for (int i = 0; i < LW_COUNT(steps); i++) {
        LW_TRY(binarised_plane(lab, rows, steps[i], &plane, err));
        const char *title = lw_pool_format(&lab->pool, "Granularity %g", steps[i]);
        lw_lab_number(lab, lw_lab_energy_scatter(lab, title, plane, energies),
                      "energy_gap_at_granularity_%g", steps[i]);
        overlaps[i] = overlap(plane, manhattan);
        lw_lab_number(lab, overlaps[i], "overlap_at_granularity_%g", steps[i]);
    }
    lw_lab_energy_scatter(lab, "Manhattan distance", manhattan, energies);
    lw_lab_claim(lab, overlaps[3] > 0.9 && overlaps[3] > fmax(overlaps[0], overlaps[1]),
                 "Finer binarisation brings the plane closer to that of the Manhattan distance",
                 "overlap %.2f, %.2f, %.2f and %.2f at granularity 25, 5, 1 and 0.2", overlaps[0],
                 overlaps[1], overlaps[2], overlaps[3]);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, LW_QM7, draw, err);
}

const lw_experiment lw_experiment_binarisation = {
    "5.6", "Binarisation gives a linear model the Manhattan distance", "qm7", run};
