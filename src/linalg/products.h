/* The products that the score spends its time in. With a workspace they go to our own loops
 * (simd/triangular.h), and without one to BLAS. */
#ifndef LW_LINALG_PRODUCTS_H
#define LW_LINALG_PRODUCTS_H

#include "linalg/blas.h"

/* A workspace for products with matrices like `like`, on the calling thread. NULL where BLAS is the
 * faster, and if the pool fails. */
void *lw_product_workspace(lw_matrix like, lw_pool *pool);

/* The lower triangle of c = alpha a a', or with `add` of c + alpha a a'. */
void lw_product_self(double alpha, lw_matrix a, bool add, lw_matrix c, void *workspace);

/* b = b op(l) and b = alpha l b, for the lower triangle of l. */
void lw_product_right(lw_matrix l, lw_orientation l_as, lw_matrix b, void *workspace);
void lw_product_left(double alpha, lw_matrix l, lw_matrix b, void *workspace);

#endif
