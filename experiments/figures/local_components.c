/* Figure 2.5: the components of a block-diagonal kernel are those of its blocks. */
#include <math.h>

#include "experiments/toys.h"
#include "linalg/blas.h"

enum { CLUSTERS = 3, POINTS = 57, ROUNDS = 3 };

/* Sizes that differ a little keep the clusters' eigenvalues apart. */
static const int64_t starts[CLUSTERS + 1] = {0, 18, 37, POINTS};

static lw_status draw_approximation(lw_lab *lab, const double *values, lw_matrix vectors, int rank,
                                    lw_error *err) {
    lw_matrix sum = lw_matrix_new(&lab->pool, LW_FLOAT64, POINTS, POINTS);
    if (!sum.data) return lw_fail_memory(err);
    for (int k = 0; k < rank; k++) {
        lw_matrix vector = lw_matrix_rows(vectors, k, 1);
        lw_multiply(values[k], vector, LW_TRANSPOSED, vector, LW_PLAIN, 1, sum);
    }
    lw_figure figure = {.x = {.bare = true}, .y = {.bare = true}, .width = 300, .height = 260};
    figure.title = lw_pool_format(&figure.pool, "Rank %d", rank);
    lw_figure_heat_map(&figure, sum, 0, 1);
    lw_lab_figure(lab, &figure);
    return LW_OK;
}

/* Finds each of a cluster's leading eigenpairs among the global ones. */
static lw_status match_cluster(lw_lab *lab, lw_matrix gram, int cluster, const double *values,
                               lw_matrix vectors, double *worst, int *in_turn, lw_error *err) {
    int64_t first = starts[cluster], size = starts[cluster + 1] - first;
    double *own_values;
    lw_matrix own;
    LW_TRY(
        lw_toy_eigen(lab, lw_matrix_block(gram, first, first, size, size), &own_values, &own, err));
    for (int round = 0; round < ROUNDS; round++) {
        int nearest = 0;
        for (int k = 1; k < POINTS; k++)
            if (fabs(values[k] - own_values[round]) < fabs(values[nearest] - own_values[round]))
                nearest = k;
        double overlap = 0;
        for (int64_t i = 0; i < size; i++)
            overlap += lw_matrix_get(own, round, i) * lw_matrix_get(vectors, nearest, first + i);
        *worst = fmax(*worst, fmax(1 - fabs(overlap), fabs(values[nearest] - own_values[round])));
        *in_turn += nearest / CLUSTERS == round;
    }
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_matrix x = lw_matrix_new(&lab->pool, LW_FLOAT64, POINTS, 1), vectors;
    if (!x.data) return lw_fail_memory(err);
    for (int cluster = 0; cluster < CLUSTERS; cluster++)
        for (int64_t i = starts[cluster]; i < starts[cluster + 1]; i++)
            lw_matrix_set(x, i, 0, (double)(1000 * cluster + i));
    lw_matrix gram = lw_toy_gram(lab, x, 0.15);
    double *values, worst = 0;
    int in_turn = 0;
    LW_TRY(lw_toy_eigen(lab, gram, &values, &vectors, err));
    LW_TRY(draw_approximation(lab, values, vectors, POINTS, err));
    for (int rank = 1; rank <= CLUSTERS * ROUNDS; rank += rank < CLUSTERS ? 1 : CLUSTERS)
        LW_TRY(draw_approximation(lab, values, vectors, rank, err));
    for (int cluster = 0; cluster < CLUSTERS; cluster++)
        LW_TRY(match_cluster(lab, gram, cluster, values, vectors, &worst, &in_turn, err));
    lw_lab_json(lab, lw_json_reals(values, CLUSTERS * ROUNDS), "eigenvalues");
    lw_lab_claim(lab, worst < 1e-9, "The global eigenpairs are the clusters' own",
                 "they differ by at most %.1g", worst);
    lw_lab_claim(lab, in_turn == CLUSTERS * ROUNDS, "Three more components add one to each cluster",
                 "%d of the first %d come in turn", in_turn, CLUSTERS * ROUNDS);
    return LW_OK;
}

const lw_experiment lw_experiment_local_components = {
    "2.5", "Global components as those of separate clusters", NULL, run};
