#include "linalg/products.h"

#include <cblas.h>

#include "base/job.h"
#include "simd/triangular.h"

enum { FEWEST_ROWS = 128 };

void *lw_product_workspace(lw_matrix like, lw_pool *pool) {
    if (like.type != LW_FLOAT32 || like.rows < FEWEST_ROWS || lw_threads() > 1 ||
        !lw_simd_triangular()->self)
        return NULL;
    return lw_pool_raw(pool, LW_TRIANGULAR_BLOCK, LW_TRIANGULAR_BLOCK * sizeof(float));
}

void lw_product_self(double alpha, lw_matrix a, bool add, lw_matrix c, void *workspace) {
    if (workspace && a.columns > 0)
        lw_simd_triangular()->self((float)alpha, a, add, c, workspace);
    else
        lw_multiply_self(alpha, a, LW_PLAIN, add, c);
}

static void multiply(double alpha, lw_matrix lower, enum CBLAS_SIDE side, enum CBLAS_TRANSPOSE as,
                     lw_matrix b) {
    if (b.type == LW_FLOAT32)
        cblas_strmm(CblasRowMajor, side, CblasLower, as, CblasNonUnit, b.rows, b.columns, alpha,
                    lower.data, lower.stride, b.data, b.stride);
    else
        cblas_dtrmm(CblasRowMajor, side, CblasLower, as, CblasNonUnit, b.rows, b.columns, alpha,
                    lower.data, lower.stride, b.data, b.stride);
}

void lw_product_right(lw_matrix l, lw_orientation l_as, lw_matrix b, void *workspace) {
    if (workspace)
        lw_simd_triangular()->right(l, l_as == LW_TRANSPOSED, b, workspace);
    else
        multiply(1, l, CblasRight, l_as == LW_TRANSPOSED ? CblasTrans : CblasNoTrans, b);
}

void lw_product_left(double alpha, lw_matrix l, lw_matrix b, void *workspace) {
    if (workspace)
        lw_simd_triangular()->left((float)alpha, l, b, workspace);
    else
        multiply(alpha, l, CblasLeft, CblasNoTrans, b);
}
