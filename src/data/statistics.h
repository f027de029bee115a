/* The mean, standard deviation and range of each column of a table, and scaling by them. */
#ifndef LW_DATA_STATISTICS_H
#define LW_DATA_STATISTICS_H

#include "data/cells.h"

/* Each array has `columns` values and belongs to a pool. Deviations divide by the number of rows,
 * and that of a constant column is exactly 0. Neither a large offset nor values near the limits of
 * a double do harm. A column with a NaN or an infinity gets a mean that is not finite. */
typedef struct {
    int64_t rows, columns;
    double *means, *deviations, *least, *most;
    double *origins, *scales; /* private */
} lw_statistics;

/* Of a matrix of either precision. If memory runs out, `pool` says so and the arrays are unset. */
lw_statistics lw_statistics_of(lw_matrix x, lw_pool *pool);

/* The same for `count` listed rows of an array, or its first `count` if `rows` is NULL. Wide arrays
 * are shared among threads, with the same result. */
lw_statistics lw_statistics_of_cells(const lw_cells *cells, const int64_t *rows, int64_t count,
                                     lw_pool *pool);

/* For rows that come in blocks: start, test the pool, add each block, and finish once. `means` and
 * `deviations` hold running sums until then. */
lw_statistics lw_statistics_start(int64_t columns, lw_pool *pool);
void lw_statistics_add(lw_statistics *statistics, lw_matrix block);
void lw_statistics_finish(lw_statistics *statistics);

/* Writes 1 / deviation for each column, and `constant` for one that does not vary. `factors` may be
 * statistics->deviations. */
void lw_statistics_factors(const lw_statistics *statistics, double constant, double *factors);

/* The median deviation of the columns that vary, or 0 if none does. `scratch` has room for a value
 * from each column. */
double lw_statistics_median_deviation(const lw_statistics *statistics, double *scratch);

/* to = (from - shifts) * factors, column by column, computed in float64 and clipped to ±limit
 * (INFINITY for none). NULL `factors` only centres. The matrices have one shape and either
 * precision, and may be the same. Returns false if a value of `from` is not finite. */
bool lw_scale_columns(lw_matrix to, lw_matrix from, const double *shifts, const double *factors,
                      double limit);

#endif
