/* Matrix products. Called from serial code they use all threads; in a parallel region, one. */
#ifndef LW_LINALG_BLAS_H
#define LW_LINALG_BLAS_H

#include "data/matrix.h"

typedef enum { LW_PLAIN, LW_TRANSPOSED } lw_orientation;

/* c = alpha op(a) op(b) + beta c, all of one precision. */
void lw_multiply(double alpha, lw_matrix a, lw_orientation a_as, lw_matrix b, lw_orientation b_as,
                 double beta, lw_matrix c);

/* The lower triangle of c = alpha op(a) op(a)' + beta c. */
void lw_multiply_self(double alpha, lw_matrix a, lw_orientation a_as, double beta, lw_matrix c);

/* b = op(l) b, for the lower triangle of l. */
void lw_multiply_lower(lw_matrix l, lw_orientation l_as, lw_matrix b);

/* The processor that OpenBLAS has tuned itself for, and whether it shares OpenMP's threads. */
const char *lw_blas_core(void);
bool lw_blas_uses_openmp(void);

#endif
