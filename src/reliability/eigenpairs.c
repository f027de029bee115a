#include "reliability/eigenpairs.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "simd/real/chase.h"

/* The angle allowed between the space found and the true one. */
static const double ANGLE = 1e-4;

/* Shares of the largest eigenvalue: what float cannot resolve, and what counts as a component. */
static const double ROUNDING = 2e-7, NEGLIGIBLE = 1e-5;

typedef struct {
    int64_t steps;
    double diagonal[LW_LANCZOS_STEPS], below[LW_LANCZOS_STEPS];
    double values[LW_LANCZOS_STEPS];
    int order[LW_LANCZOS_STEPS]; /* the positions of the values, descending */
} lanczos_matrix;

lw_eigenpairs lw_eigenpairs_new(int64_t limit, int64_t wanted, lw_pool *pool) {
    int64_t size = lw_round_up(limit, LW_PAD);
    lw_eigenpairs eigen = {
        .vectors = lw_matrix_new(pool, LW_FLOAT64, wanted, size),
        .basis = lw_pool_raw(pool, (LW_LANCZOS_STEPS + 1) * size, sizeof(float)),
        .noise = LW_NEW(pool, float, size),
        .rotation = lw_matrix_new(pool, LW_FLOAT64, LW_LANCZOS_STEPS, LW_LANCZOS_STEPS),
    };
    lw_random random = lw_random_stream(0, "local lanczos", 0);
    for (int64_t j = 0; eigen.noise && j < size; j++)
        eigen.noise[j] = (float)lw_random_normal(&random);
    return eigen;
}

/* Row i of the result holds the last `columns` coordinates of the eigenvector for values[i]. */
static lw_matrix diagonalise(lanczos_matrix *t, lw_matrix scratch, int64_t columns) {
    double below[LW_LANCZOS_STEPS];
    lw_matrix rotation = {scratch.data, LW_FLOAT64, t->steps, columns,
                          lw_round_up(columns, LW_PAD)};
    memset(rotation.data, 0, rotation.rows * rotation.stride * sizeof(double));
    for (int64_t j = 0; j < columns; j++) lw_matrix_set(rotation, t->steps - columns + j, j, 1);
    memcpy(t->values, t->diagonal, t->steps * sizeof(double));
    memcpy(below, t->below, t->steps * sizeof(double));
    below[t->steps - 1] = 0;
    lw_simd_chase(LW_FLOAT64)->diagonalise(t->values, below, rotation);
    for (int i = 0; i < t->steps; i++) {
        int at = i;
        for (; at > 0 && t->values[t->order[at - 1]] < t->values[i]; at--)
            t->order[at] = t->order[at - 1];
        t->order[at] = i;
    }
    return rotation;
}

static bool has_converged(lanczos_matrix *t, const lw_eigenpairs *eigen) {
    int64_t wanted = eigen->vectors.rows;
    double last = t->below[t->steps - 1];
    if (last <= ROUNDING * t->diagonal[0]) return true;
    if (t->steps <= wanted + 2) return false;
    lw_matrix ends = diagonalise(t, eigen->rotation, 1);
    double gap = t->values[t->order[wanted - 1]] - t->values[t->order[wanted]];
    double allowed = fmax(ANGLE * gap, ROUNDING * t->values[t->order[0]]);
    for (int64_t i = 0; i < wanted; i++)
        if (fabs(last * lw_matrix_get(ends, t->order[i], 0)) > allowed) return false;
    return true;
}

static void extract(lanczos_matrix *t, int64_t size, lw_eigenpairs *eigen) {
    lw_matrix rotation = diagonalise(t, eigen->rotation, t->steps);
    eigen->count = 0;
    for (int64_t i = 0; i < LW_MIN(eigen->vectors.rows, t->steps); i++) {
        double *vector = lw_matrix_row(eigen->vectors, i);
        eigen->values[i] = t->values[t->order[i]];
        if (eigen->values[i] <= NEGLIGIBLE * eigen->values[0]) return;
        memset(vector, 0, size * sizeof *vector);
        for (int64_t step = 0; step < t->steps; step++) {
            const float *row = eigen->basis + step * size;
            double part = lw_matrix_get(rotation, t->order[i], step);
            for (int64_t j = 0; j < size; j++) vector[j] += part * row[j];
        }
        eigen->count++;
    }
}

static void scale(float *v, int64_t size, double factor) {
    for (int64_t j = 0; j < size; j++) v[j] *= (float)factor;
}

void lw_eigenpairs_solve(lw_eigenpairs *eigen, const lw_neighbourhood *around) {
    const lw_local_loops *loops = around->loops;
    int64_t size = around->size;
    float *v = eigen->basis;
    lanczos_matrix t;
    double unused;
    /* The weights are close to the first eigenvector, and the noise brings in all the others. */
    for (int64_t j = 0; j < size; j++) v[j] = around->core.weights[j] * (1 + eigen->noise[j]);
    double norm = loops->orthogonalise(NULL, 0, size, v, &unused);
    t.steps = 0;
    do {
        scale(v, size, 1 / norm);
        loops->multiply(around->kernel, around->diagonal, size, v, v + size);
        v += size;
        norm = loops->orthogonalise(eigen->basis, t.steps + 1, size, v, &t.diagonal[t.steps]);
        t.below[t.steps++] = norm;
    } while (t.steps < LW_MIN(LW_LANCZOS_STEPS, around->core.count) && !has_converged(&t, eigen));
    extract(&t, size, eigen);
}
