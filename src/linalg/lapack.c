/* A row-major lower triangle is Fortran's upper one. Debian's OpenBLAS has no LAPACKE. */
#include "linalg/lapack.h"

#include <cblas.h>

#include "base/error.h"
#include "linalg/products.h"

typedef void syevd(const char *job, const char *triangle, const int *n, void *a, const int *stride,
                   void *values, void *work, const int *work_size, int *integers,
                   const int *integer_size, int *info, size_t, size_t);
typedef void potrf(const char *triangle, const int *n, void *a, const int *stride, int *info,
                   size_t);
typedef void trtri(const char *triangle, const char *diagonal, const int *n, void *a,
                   const int *stride, int *info, size_t, size_t);

trtri strtri_, dtrtri_;
syevd ssyevd_, dsyevd_;
potrf spotrf_, dpotrf_;

enum { LARGEST_DENSE = 32000 }; /* the size of the workspace must fit LAPACK's 32-bit integers */

static void reverse_rows(lw_matrix a, lw_matrix spare) {
    for (int64_t i = 0; i < a.rows / 2; i++) {
        lw_matrix top = lw_matrix_rows(a, i, 1), bottom = lw_matrix_rows(a, a.rows - 1 - i, 1);
        lw_matrix_copy(spare, top);
        lw_matrix_copy(top, bottom);
        lw_matrix_copy(bottom, spare);
    }
}

lw_status lw_eigen_dense(lw_matrix a, double *values, lw_error *err) {
    if (a.rows > LARGEST_DENSE)
        return lw_fail(err, LW_ERR_MEMORY, "a full eigendecomposition is limited to %d rows",
                       LARGEST_DENSE);
    int n = (int)a.rows, stride = (int)a.stride, work_size = 1 + 70 * n + 2 * n * n,
        integer_size = 3 + 5 * n, info = 0;
    if (n == 0) return LW_OK;
    lw_pool pool = {0};
    lw_matrix ascending = lw_matrix_new(&pool, a.type, 1, n);
    void *work = lw_pool_raw(&pool, work_size, lw_matrix_element_size(a));
    int *integers = LW_NEW(&pool, int, integer_size);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    if (status == LW_OK) {
        (a.type == LW_FLOAT32 ? ssyevd_ : dsyevd_)("V", "U", &n, a.data, &stride, ascending.data,
                                                   work, &work_size, integers, &integer_size, &info,
                                                   1, 1);
        for (int i = 0; i < n; i++) values[i] = lw_matrix_get(ascending, 0, n - 1 - i);
        reverse_rows(a, ascending);
    }
    lw_pool_free(&pool);
    return info == 0 ? status
                     : lw_fail(err, LW_ERR_NUMERIC, "an eigendecomposition did not converge");
}

bool lw_cholesky(lw_matrix a) {
    int n = (int)a.rows, stride = (int)a.stride, info = 0;
    if (n > 0) (a.type == LW_FLOAT32 ? spotrf_ : dpotrf_)("U", &n, a.data, &stride, &info, 1);
    return info == 0;
}

void lw_invert_lower(lw_matrix factor) {
    int n = (int)factor.rows, stride = (int)factor.stride, info = 0;
    if (n > 0)
        (factor.type == LW_FLOAT32 ? strtri_ : dtrtri_)("U", "N", &n, factor.data, &stride, &info,
                                                        1, 1);
}

/* With W = L⁻¹ in 2 × 2 blocks: L21 = A21 W11', W22 is that of A22 - L21 L21', and
 * W21 = -W22 L21 W11. The recursion is log n deep. */
bool lw_cholesky_invert(lw_matrix a, void *workspace) { /* NOLINT(misc-no-recursion) */
    if (a.rows <= 48) {
        if (!lw_cholesky(a)) return false;
        lw_invert_lower(a);
        return true;
    }
    int64_t half = (a.rows + 16) / 32 * 16, rest = a.rows - half;
    lw_matrix first = lw_matrix_block(a, 0, 0, half, half),
              below = lw_matrix_block(a, half, 0, rest, half),
              last = lw_matrix_block(a, half, half, rest, rest);
    if (!lw_cholesky_invert(first, workspace)) return false;
    lw_product_right(first, LW_TRANSPOSED, below, workspace);
    lw_product_self(-1, below, true, last, workspace);
    if (!lw_cholesky_invert(last, workspace)) return false;
    lw_product_right(first, LW_PLAIN, below, workspace);
    lw_product_left(-1, last, below, workspace);
    return true;
}

static void solve(lw_matrix factor, enum CBLAS_SIDE side, enum CBLAS_TRANSPOSE as, lw_matrix b) {
    if (b.rows == 0 || b.columns == 0) return;
    if (b.type == LW_FLOAT32)
        cblas_strsm(CblasRowMajor, side, CblasLower, as, CblasNonUnit, b.rows, b.columns, 1,
                    factor.data, factor.stride, b.data, b.stride);
    else
        cblas_dtrsm(CblasRowMajor, side, CblasLower, as, CblasNonUnit, b.rows, b.columns, 1,
                    factor.data, factor.stride, b.data, b.stride);
}

void lw_solve_rows(lw_matrix factor, lw_matrix rows) {
    solve(factor, CblasRight, CblasTrans, rows);
}

void lw_solve_lower(lw_matrix factor, lw_matrix b) {
    solve(factor, CblasLeft, CblasNoTrans, b);
}

void lw_solve_lower_transposed(lw_matrix factor, lw_matrix b) {
    solve(factor, CblasLeft, CblasTrans, b);
}

void lw_cholesky_solve(lw_matrix factor, lw_matrix b) {
    lw_solve_lower(factor, b);
    lw_solve_lower_transposed(factor, b);
}
