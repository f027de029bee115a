/* Figure 5.5: the principal plane of QM7 under three distances. */
#include "experiments/chemistry.h"

static lw_status draw(lw_lab *lab, lw_molecules *all, lw_error *err) {
    static const struct {
        const char *name;
        lw_metric metric;
    } distances[] = {{"Chebyshev", LW_CHEBYSHEV},
                     {"Euclidean", LW_SQUARED_EUCLIDEAN},
                     {"Manhattan", LW_MANHATTAN}};
    const lw_molecules *set;
    lw_matrix rows, energies, plane;
    double gaps[LW_COUNT(distances)];
    LW_TRY(lw_lab_some_molecules(lab, all, 2000, 200, &set, err));
    LW_TRY(lw_lab_coulomb(lab, set, 0, 1, &rows, err));
    LW_TRY(lw_lab_energies(lab, set, &energies, err));
    for (int i = 0; i < LW_COUNT(distances); i++) {
        LW_TRY(lw_lab_plane(lab, distances[i].metric, rows, &plane, err));
        gaps[i] = lw_lab_energy_scatter(lab, distances[i].name, plane, energies);
        lw_lab_number(lab, gaps[i], "energy_gap_%s", distances[i].name);
    }
    lw_lab_claim(lab, gaps[2] < gaps[1] && gaps[1] < gaps[0],
                 "The plane resolves energies best under the Manhattan distance, and worst under "
                 "Chebyshev's",
                 "nearest neighbours differ by %.0f (Chebyshev), %.0f (Euclidean) and %.0f "
                 "(Manhattan) kcal/mol",
                 gaps[0], gaps[1], gaps[2]);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, LW_QM7, draw, err);
}

const lw_experiment lw_experiment_coulomb_distances = {
    "5.5", "The Manhattan distance suits Coulomb matrices best", "qm7", run};
