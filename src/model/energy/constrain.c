/* Given the spikes h, u is Gaussian with the precision I + diag(h precisions) - W' diag(h) W. That
 * is positive definite for every h if the precisions are not negative and no singular value of the
 * filters W reaches 1. */
#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "model/energy/energy.h"

/* One spike can then multiply the variance along its filter by 25. */
static const double LARGEST_SINGULAR_VALUE = 0.98;

static void raise_to(lw_matrix m, float least) {
    for (int64_t row = 0; row < m.rows; row++) {
        float *values = lw_matrix_row(m, row);
        for (int64_t i = 0; i < m.columns; i++) values[i] = values[i] < least ? least : values[i];
    }
}

/* The rows of `vectors` are the singular vectors, on the shorter side of w, that are too strong. */
static void shrink_along(lw_matrix w, bool tall, lw_matrix vectors, const double *squares,
                         lw_matrix parts) {
    lw_multiply(1, vectors, LW_PLAIN, w, tall ? LW_TRANSPOSED : LW_PLAIN, 0, parts);
    for (int64_t i = 0; i < parts.rows; i++) {
        float *part = lw_matrix_row(parts, i);
        float excess = (float)(1 - LARGEST_SINGULAR_VALUE / sqrt(squares[i]));
        for (int64_t j = 0; j < parts.columns; j++) part[j] *= excess;
    }
    lw_multiply(-1, tall ? parts : vectors, LW_TRANSPOSED, tall ? vectors : parts, LW_PLAIN, 1, w);
}

static lw_status clip_singular_values(lw_matrix w, lw_error *err) {
    LW_LOCAL_POOL(pool);
    const double limit = LARGEST_SINGULAR_VALUE * LARGEST_SINGULAR_VALUE;
    bool tall = w.rows > w.columns;
    int64_t n = LW_MIN(w.rows, w.columns), strong = 0;
    lw_matrix gram = lw_matrix_new(&pool, LW_FLOAT32, n, n);
    lw_matrix parts = lw_matrix_raw(&pool, LW_FLOAT32, n, LW_MAX(w.rows, w.columns));
    double *squares = LW_NEW(&pool, double, n);
    if (pool.failed) return lw_fail_memory(err);

    /* A Cholesky factor shows at a tenth of the cost that nothing need be done. */
    for (int64_t i = 0; i < n; i++) lw_matrix_set(gram, i, i, limit);
    lw_multiply_self(-1, w, tall ? LW_TRANSPOSED : LW_PLAIN, 1, gram);
    if (lw_cholesky(gram)) return LW_OK;

    lw_multiply_self(1, w, tall ? LW_TRANSPOSED : LW_PLAIN, 0, gram);
    LW_TRY(lw_eigen_dense(gram, squares, err));
    while (strong < n && squares[strong] > limit) strong++;
    shrink_along(w, tall, lw_matrix_rows(gram, 0, strong), squares,
                 lw_matrix_rows(parts, 0, strong));
    return LW_OK;
}

lw_status lw_energy_constrain(lw_energy *energy, double least, lw_error *err) {
    raise_to(energy->parts[LW_LOG_DEVIATION], (float)log(least));
    raise_to(energy->parts[LW_GATE_PRECISIONS], 0);
    lw_energy_refresh(energy);
    if (energy->kind != LW_SPIKE_GATES) return LW_OK;
    return clip_singular_values(energy->parts[LW_GATE_FILTERS], err);
}
