/* Held-out predictions of kernel ridge regression, exactly and without refitting.
 *
 * With G = (K + λI)⁻¹, leaving out the rows g gives the residuals (G_gg)⁻¹ (GY)_g (Pahikkala,
 * Boberg and Salakoski 2006). If K + λI = L L', then G = L⁻ᵀ L⁻¹, so the factor and its inverse
 * serve every partition of the rows and every column of labels. */
#ifndef LW_KERNEL_RIDGE_HELD_OUT_H
#define LW_KERNEL_RIDGE_HELD_OUT_H

#include "base/job.h"
#include "data/partition.h"

/* Replaces the lower triangle of K, in either precision, by L⁻¹ for K + intercept + penalty I,
 * where `intercept` is added to every entry. Takes 2n³/3 operations. False if that matrix is not
 * positive definite. `workspace` is from lw_product_workspace, or NULL. */
bool lw_ridge_invert(lw_matrix kernel, double intercept, double penalty, void *workspace);

/* Writes each row's residuals under the fit that did not see its group. `y` and `residuals` are
 * n × c, of any precision. Takes O(n²c + n Σ|g|²) operations. Fails for want of memory, or with
 * LW_ERR_NUMERIC if the precision does not suffice. */
lw_status lw_ridge_held_out(lw_matrix inverse_factor, lw_matrix y, const lw_partition *groups,
                            lw_matrix residuals, lw_error *err);

/* Also writes the variance that a Gaussian process gives each of those residuals, the penalty
 * included: the diagonal of (G_gg)⁻¹. `variances` has room for n, or is NULL. */
lw_status lw_ridge_held_out_variances(lw_matrix inverse_factor, lw_matrix y,
                                      const lw_partition *groups, lw_matrix residuals,
                                      double *variances, lw_error *err);

/* The last step of both, for any G = root' root: turns the weights GY, in the root's precision,
 * into those residuals. With `lower`, only the root's lower triangle is read. */
lw_status lw_ridge_hold_out(lw_matrix root, bool lower, const lw_partition *groups,
                            lw_matrix weights, double *variances, lw_error *err);

/* The residuals of linear ridge regression with a free intercept, from the lower triangle of the
 * rows' squared distances. The penalty goes from the rows' total variance, by half decades, in
 * whichever direction lowers the squared residuals: to 10⁻³ or 10⁴ times that at most. Unless
 * `penalty` is NULL, it gets that multiple. `job` is only asked whether to stop. */
lw_status lw_ridge_held_out_linear(lw_matrix distances, lw_matrix y, const lw_partition *groups,
                                   lw_job *job, lw_matrix residuals, double *penalty,
                                   lw_error *err);

#endif
