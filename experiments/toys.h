/* What the small examples of chapters 2 and 3 share. */
#ifndef LW_EXPERIMENTS_TOYS_H
#define LW_EXPERIMENTS_TOYS_H

#include "experiments/profile.h"

/* The quantiles of a standard normal distribution at even steps, as one ascending column. */
lw_matrix lw_toy_normal(lw_replicate *rep, int64_t count);

/* The Gaussian kernel matrix of one column, with the squared width at a quantile of the squared
 * distances. All are float64, and have no data when memory runs out. */
lw_matrix lw_toy_gram(lw_replicate *rep, lw_matrix x, double quantile);

/* The eigenvalues, descending, and the eigenvectors as rows. */
lw_status lw_toy_eigen(lw_replicate *rep, lw_matrix gram, double **values, lw_matrix *vectors,
                       lw_error *err);

/* Analyses all rows of `count` named matrices against one column of numeric targets. */
lw_status lw_toy_analyze(lw_replicate *rep, int count, const char *const *names,
                         const lw_matrix *layers, lw_matrix targets, const char *words,
                         lw_layer_profile *profile, lw_error *err);

/* The saturating sigmoid problem: y = v tanh(w x) on points that w = v = 1 fits exactly. */
enum { LW_SATURATING_POINTS = 16 };
double lw_saturating_x(int point);

/* Half the mean squared error, and its derivatives by w and v, with every target moved by `miss`.
 */
double lw_saturating_error(double w, double v, double miss, double gradient[2]);

#endif
