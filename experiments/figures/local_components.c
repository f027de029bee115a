/* Figure 2.5: the components of a block-diagonal kernel are those of its blocks. */
#include <math.h>

#include "experiments/toys.h"
#include "linalg/blas.h"

enum { CLUSTERS = 3, POINTS = 57, ROUNDS = 3 };

/* Sizes that differ a little keep the clusters' eigenvalues apart. */
static const int64_t starts[CLUSTERS + 1] = {0, 18, 37, POINTS};

static lw_status draw_approximation(lw_replicate *rep, const double *values, lw_matrix vectors,
                                    int rank, lw_error *err) {
    lw_matrix sum = lw_matrix_new(&rep->pool, LW_FLOAT64, POINTS, POINTS);
    if (!sum.data) return lw_fail_memory(err);
    for (int k = 0; k < rank; k++) {
        lw_matrix vector = lw_matrix_rows(vectors, k, 1);
        lw_multiply(values[k], vector, LW_TRANSPOSED, vector, LW_PLAIN, 1, sum);
    }
    lw_figure figure = {.x = {.bare = true}, .y = {.bare = true}, .width = 300, .height = 260};
    figure.title = lw_pool_format(&figure.pool, "Rank %d", rank);
    lw_figure_heat_map(&figure, sum, 0, 1);
    lw_rep_figure(rep, &figure);
    return LW_OK;
}

/* Finds each of a cluster's leading eigenpairs among the global ones. */
static lw_status match_cluster(lw_replicate *rep, lw_matrix gram, int cluster, const double *values,
                               lw_matrix vectors, double *worst, int *in_turn, lw_error *err) {
    int64_t first = starts[cluster], size = starts[cluster + 1] - first;
    double *own_values;
    lw_matrix own;
    LW_TRY(
        lw_toy_eigen(rep, lw_matrix_block(gram, first, first, size, size), &own_values, &own, err));
    for (int round = 0; round < ROUNDS; round++) {
        int nearest = 0;
        for (int k = 1; k < POINTS; k++)
            if (fabs(values[k] - own_values[round]) < fabs(values[nearest] - own_values[round]))
                nearest = k;
        double overlap = 0;
        for (int64_t i = 0; i < size; i++)
            overlap += lw_matrix_get(own, round, i) * lw_matrix_get(vectors, nearest, first + i);
        *worst = fmax(*worst, fmax(1 - fabs(overlap), fabs(values[nearest] - own_values[round])));
        *in_turn += nearest / CLUSTERS == round && fabs(overlap) > 0.99;
    }
    return LW_OK;
}

enum { EIGENPAIRS, IN_TURN };

static const lw_claim claims[] = {
    [EIGENPAIRS] = {"The global eigenpairs are the clusters' own", "largest difference", 0, 1e-9,
                    "0"},
    [IN_TURN] = {"Three more components add one to each cluster",
                 "share of the first nine that come in turn", 1, 1},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_matrix x = lw_matrix_new(&rep->pool, LW_FLOAT64, POINTS, 1), vectors;
    if (!x.data) return lw_fail_memory(err);
    for (int cluster = 0; cluster < CLUSTERS; cluster++)
        for (int64_t i = starts[cluster]; i < starts[cluster + 1]; i++)
            lw_matrix_set(x, i, 0, (double)((rep->control ? 0 : 1000 * cluster) + i));
    lw_matrix gram = lw_toy_gram(rep, x, 0.15);
    double *values, worst = 0;
    int in_turn = 0;
    LW_TRY(lw_toy_eigen(rep, gram, &values, &vectors, err));
    LW_TRY(draw_approximation(rep, values, vectors, POINTS, err));
    for (int rank = 1; rank <= CLUSTERS * ROUNDS; rank += rank < CLUSTERS ? 1 : CLUSTERS)
        LW_TRY(draw_approximation(rep, values, vectors, rank, err));
    for (int cluster = 0; cluster < CLUSTERS; cluster++)
        LW_TRY(match_cluster(rep, gram, cluster, values, vectors, &worst, &in_turn, err));
    lw_rep_numbers(rep, values, CLUSTERS * ROUNDS, "eigenvalues");
    lw_rep_claim(rep, EIGENPAIRS, worst);
    lw_rep_claim(rep, IN_TURN, (double)in_turn / (CLUSTERS * ROUNDS));
    return LW_OK;
}

const lw_experiment lw_experiment_local_components = {
    "2.5",
    "Global components as those of separate clusters",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The clusters touch.",
    .size = LW_EXACT_SIZE,
    .settings = "The clusters are lines of 18, 19 and 20 points."};
