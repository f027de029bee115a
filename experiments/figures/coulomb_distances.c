/* Figure 5.5: the principal plane of QM7 under three distances. */
#include "experiments/chemistry.h"

static const lw_claim claims[] = {
    {"The Euclidean plane resolves the energies better than Chebyshev's",
     "fall in the mean gap in energy between nearest neighbours, to Euclidean", LW_CLEAR_CHANGE},
    {"The Manhattan plane resolves them better still",
     "fall in that gap, from Euclidean to Manhattan", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    static const struct {
        const char *name;
        lw_metric metric;
    } distances[] = {{"Chebyshev", LW_CHEBYSHEV},
                     {"Euclidean", LW_SQUARED_EUCLIDEAN},
                     {"Manhattan", LW_MANHATTAN}};
    const lw_molecules *set;
    lw_matrix rows, energies, plane;
    double gaps[LW_COUNT(distances)];
    LW_TRY(lw_rep_qm7(rep, 2000, 800, &set, err));
    LW_TRY(lw_rep_coulomb(rep, set, 0, 1, &rows, err));
    LW_TRY(lw_rep_energies(rep, set, &energies, err));
    if (rep->control) {
        double *values = LW_NEW(&rep->pool, double, set->count);
        if (!values) return lw_fail_memory(err);
        lw_matrix shuffled = lw_matrix_over(values, LW_FLOAT64, set->count, 1);
        lw_matrix_copy(shuffled, energies);
        lw_rep_shuffle_values(rep, values, set->count);
        energies = shuffled;
    }
    for (int i = 0; i < LW_COUNT(distances); i++) {
        LW_TRY(lw_rep_plane(rep, distances[i].metric, rows, &plane, err));
        gaps[i] = lw_rep_energy_scatter(rep, distances[i].name, plane, energies);
        lw_rep_number(rep, gaps[i], "energy_gap_%s", distances[i].name);
    }
    for (int i = 0; i < 2; i++) lw_rep_claim(rep, i, lw_fall(gaps[i], gaps[i + 1]));
    return LW_OK;
}

const lw_experiment lw_experiment_coulomb_distances = {
    "5.5",
    "The Manhattan distance suits Coulomb matrices best",
    "qm7",
    run,
    claims,
    LW_SWITCHED_OFF,
    "The energies are shuffled.",
    5,
    "2000 random molecules.",
    .settings = "A plane is that of classical scaling."};
