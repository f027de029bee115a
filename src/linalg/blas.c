#include "linalg/blas.h"

#include <cblas.h>

static enum CBLAS_TRANSPOSE flag(lw_orientation orientation) {
    return orientation == LW_TRANSPOSED ? CblasTrans : CblasNoTrans;
}

void lw_multiply(double alpha, lw_matrix a, lw_orientation a_as, lw_matrix b, lw_orientation b_as,
                 double beta, lw_matrix c) {
    int64_t inner = a_as == LW_TRANSPOSED ? a.rows : a.columns;
    if (c.rows == 0 || c.columns == 0) return;
    if (c.type == LW_FLOAT32)
        cblas_sgemm(CblasRowMajor, flag(a_as), flag(b_as), c.rows, c.columns, inner, alpha, a.data,
                    LW_MAX(a.stride, 1), b.data, LW_MAX(b.stride, 1), beta, c.data, c.stride);
    else
        cblas_dgemm(CblasRowMajor, flag(a_as), flag(b_as), c.rows, c.columns, inner, alpha, a.data,
                    LW_MAX(a.stride, 1), b.data, LW_MAX(b.stride, 1), beta, c.data, c.stride);
}

void lw_multiply_self(double alpha, lw_matrix a, lw_orientation a_as, double beta, lw_matrix c) {
    int64_t inner = a_as == LW_TRANSPOSED ? a.rows : a.columns;
    if (c.rows == 0) return;
    if (c.type == LW_FLOAT32)
        cblas_ssyrk(CblasRowMajor, CblasLower, flag(a_as), c.rows, inner, alpha, a.data,
                    LW_MAX(a.stride, 1), beta, c.data, c.stride);
    else
        cblas_dsyrk(CblasRowMajor, CblasLower, flag(a_as), c.rows, inner, alpha, a.data,
                    LW_MAX(a.stride, 1), beta, c.data, c.stride);
}

void lw_multiply_lower(lw_matrix l, lw_orientation l_as, lw_matrix b) {
    if (b.rows == 0 || b.columns == 0) return;
    if (b.type == LW_FLOAT32)
        cblas_strmm(CblasRowMajor, CblasLeft, CblasLower, flag(l_as), CblasNonUnit, b.rows,
                    b.columns, 1, l.data, l.stride, b.data, b.stride);
    else
        cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, flag(l_as), CblasNonUnit, b.rows,
                    b.columns, 1, l.data, l.stride, b.data, b.stride);
}

const char *lw_blas_core(void) {
    return openblas_get_corename();
}

bool lw_blas_uses_openmp(void) {
    return openblas_get_parallel() == OPENBLAS_OPENMP;
}
