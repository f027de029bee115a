#include "linalg/spectrum.h"

#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

void lw_spectrum_free(lw_spectrum *spectrum) {
    lw_pool_free(&spectrum->pool);
    *spectrum = (lw_spectrum){0};
}

/* Lanczos takes about 3 rank + 64 products of 2 n^2 operations, and the reduction 4 n^3 / 3. */
static bool suits_lanczos(int64_t n, int64_t rank) {
    return n >= 1000 && 3 * rank + 64 <= n / 4;
}

/* Carrying very many columns through every rotation costs more than forming the vectors. */
static bool suits_lapack(int64_t n, int64_t columns) {
    return columns > n / 2;
}

double lw_spectrum_operations(int64_t n, int64_t rank) {
    return pow(n, 2) * (suits_lanczos(n, rank) ? 2.0 * (3 * rank + 64) : 4.0 * n / 3);
}

double lw_spectrum_memory(int64_t n, int64_t rank, int64_t columns, lw_type type) {
    double per_row = 3.0 * (double)(columns + LW_PAD) + 256;
    if (suits_lanczos(n, rank))
        per_row += (double)lw_lanczos_limit(n, rank);
    else if (suits_lapack(n, columns))
        per_row += 2.0 * (double)n;
    return per_row * (double)n * (type == LW_FLOAT32 ? 4 : 8);
}

lw_status lw_spectrum_by_lapack(lw_matrix a, const lw_spectrum_request *request,
                                lw_spectrum *spectrum, lw_error *err) {
    lw_pool *pool = &spectrum->pool;
    int64_t n = a.rows;
    lw_matrix y = lw_matrix_new(pool, a.type, n, request->y.columns);
    spectrum->values = LW_NEW(pool, double, n);
    spectrum->projections = lw_matrix_new(pool, a.type, n, y.columns);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_eigen_dense(a, spectrum->values, err));
    spectrum->count = n;
    lw_matrix_copy(y, request->y);
    lw_multiply(1, a, LW_PLAIN, y, LW_PLAIN, 0, spectrum->projections);
    if (request->vectors) {
        spectrum->vectors = lw_matrix_new(pool, a.type, n, n);
        if (pool->failed) return lw_fail_memory(err);
        lw_matrix_copy(spectrum->vectors, a);
    }
    return lw_job_advance(request->job, request->work) ? LW_OK : lw_fail_cancelled(err);
}

lw_status lw_spectrum_solve(lw_matrix a, const lw_spectrum_request *request, lw_spectrum *spectrum,
                            lw_error *err) {
    *spectrum = (lw_spectrum){0};
    if (suits_lanczos(a.rows, request->rank)) {
        LW_TRY(lw_spectrum_by_lanczos(a, request, spectrum, err));
        if (spectrum->count > 0) return LW_OK;
    }
    if (request->vectors || suits_lapack(a.rows, request->y.columns))
        return lw_spectrum_by_lapack(a, request, spectrum, err);
    return lw_spectrum_by_reduction(a, request, spectrum, err);
}
