#include "linalg/blas.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "simd/isa.h"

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

#ifdef LW_PRIVATE_OPENBLAS
void gotoblas_dynamic_init(void);
void gotoblas_dynamic_quit(void);

/* OpenBLAS goes by the processor's model number, and gives one that is newer than itself the
 * kernels of 2005. Our copy is private, so it is told what the processor can do, as it loads. */
__attribute__((constructor)) static void suit_blas_to_processor(void) {
    __builtin_cpu_init();
    gotoblas_dynamic_init();
    lw_isa isa = lw_isa_best();
    const char *suitable = isa == LW_ISA_AVX512 ? "SkylakeX Cooperlake SapphireRapids"
                                                : "Haswell Zen SkylakeX Cooperlake SapphireRapids";
    if (isa == LW_ISA_PORTABLE || getenv("OPENBLAS_CORETYPE") || strstr(suitable, lw_blas_core()))
        return;
    setenv("OPENBLAS_CORETYPE", isa == LW_ISA_AVX512 ? "SkylakeX" : "Haswell", 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    unsetenv("OPENBLAS_CORETYPE");
}
#endif
