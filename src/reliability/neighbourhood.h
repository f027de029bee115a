/* The training rows that carry weight around one query, and their localised kernel matrix
 * k(query, x) k(x, x') k(x', query). Weights are relative to that of the nearest row, so that they
 * cannot all vanish. One thread reuses one neighbourhood. */
#ifndef LW_RELIABILITY_NEIGHBOURHOOD_H
#define LW_RELIABILITY_NEIGHBOURHOOD_H

#include "base/job.h"
#include "simd/local.h"

/* Where the squared distances among training rows come from. */
typedef struct {
    lw_matrix x;
    float *table; /* a triangle of them all; NULL where they are computed as needed */
} lw_pair_source;

typedef struct {
    int64_t count;
    int32_t *rows;              /* ascending */
    float *distances, *weights; /* less the nearest row's; padded with infinity */
} lw_neighbours;

typedef struct {
    const lw_pair_source *source;
    const lw_local_loops *loops;
    int64_t limit;

    lw_neighbours all;  /* the nearest `limit` rows */
    lw_neighbours core; /* those that hold nearly all the squared weight */
    int64_t size;       /* of the matrix: the core's count, padded */
    float *pairs, *kernel, *diagonal;
    double nearest; /* the squared distance to the nearest row */
    double rate;    /* infinite where the query's copies are enough by themselves */

    double *scratch;
    lw_matrix offsets, products; /* for pairs without a table */
} lw_neighbourhood;

/* Tabulates the pairs, unless that takes too much memory or more time than it saves. */
lw_status lw_pair_source_create(lw_matrix x, lw_job *job, lw_pool *pool, lw_pair_source *source,
                                lw_error *err);

/* The bytes of a source and of one neighbourhood for each thread. */
double lw_neighbourhood_memory(int64_t rows, int64_t features, int64_t limit, int threads);

/* For up to `limit` rows. Borrows `source`, allocates in `pool`, and fails only through it. */
lw_neighbourhood lw_neighbourhood_new(const lw_pair_source *source, int64_t limit, lw_pool *pool);

/* Starts on a query, given its squared distances to all training rows and the least of them. */
void lw_neighbourhood_open(lw_neighbourhood *around, const double *distances, double nearest);

/* Both set the weights and, unless the rate is infinite, the core and its matrix: at a given rate,
 * or at the one where the matrix sums to `locality`. */
void lw_neighbourhood_at_rate(lw_neighbourhood *around, double rate);
void lw_neighbourhood_at_locality(lw_neighbourhood *around, double locality);

#endif
