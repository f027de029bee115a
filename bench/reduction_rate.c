/* The band reduction's share of the machine's matrix-product rate, on one core, and the time of the
 * whole solver. Usage: reduction_rate [ROWS] */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "linalg/blas.h"
#include "linalg/spectrum.h"
#include "simd/real/band.h"

enum { RUNS = 5, CARRIED = 10 };

typedef struct {
    lw_matrix original, a, y;
    void *work;
} problem;

/* The Laplacian kernel of points along a space-filling line, whose spectrum falls slowly. */
static void fill(lw_matrix a) {
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < a.columns; j++)
            lw_matrix_set(a, i, j,
                          exp(-fabs(sin(i) - sin(j)) - fabs(sin(0.37 * i) - sin(0.37 * j))));
}

static void multiply(problem *p) {
    lw_multiply(1, p->original, LW_PLAIN, p->original, LW_TRANSPOSED, 0, p->a);
}

static void reduce(problem *p) {
    const lw_band_loops *loops = lw_simd_band(p->a.type);
    for (int64_t size = p->a.rows; size > LW_BAND + 1; size -= LW_BAND)
        loops->reduce_last_rows(lw_matrix_block(p->a, 0, 0, size, size), p->y, p->work, 1);
}

static void solve(problem *p) {
    lw_spectrum spectrum = {0};
    if (lw_spectrum_by_reduction(p->a, &(lw_spectrum_request){.rank = p->a.rows, .y = p->y},
                                 &spectrum, NULL) != LW_OK)
        abort();
    lw_spectrum_free(&spectrum);
}

static double fastest(void (*step)(problem *), problem *p) {
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        lw_matrix_copy(p->a, p->original);
        double start = lw_seconds();
        step(p);
        least = fmin(least, lw_seconds() - start);
    }
    return least;
}

int main(int count, char **arguments) {
    int64_t n = count > 1 ? strtol(arguments[1], NULL, 10) : 2000;
    omp_set_num_threads(1);
    for (lw_type type = LW_FLOAT32; type <= LW_FLOAT64; type++) {
        lw_pool pool = {0};
        problem p = {lw_matrix_new(&pool, type, n, n), lw_matrix_new(&pool, type, n, n),
                     lw_matrix_new(&pool, type, n, CARRIED),
                     LW_NEW(&pool, double, lw_simd_band(type)->workspace(n, CARRIED, 1))};
        if (pool.failed) return EXIT_FAILURE;
        fill(p.original);
        fill(p.y);
        double billions = pow(n, 3) / 1e9, product = 2 * billions / fastest(multiply, &p),
               seconds = fastest(reduce, &p);
        printf("  %s %s: band reduction %.0f GFLOP/s, %.0f%% of OpenBLAS's %.0f (%s); %.3f s of "
               "the solver's %.3f s\n",
               lw_isa_name(lw_isa_best()), type == LW_FLOAT32 ? "float32" : "float64",
               4 * billions / 3 / seconds, 100 * 4 * billions / 3 / seconds / product, product,
               lw_blas_core(), seconds, fastest(solve, &p));
        lw_pool_free(&pool);
    }
    return EXIT_SUCCESS;
}
