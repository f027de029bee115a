/* Both solvers, in every build and precision, against LAPACK in float64. */
#include "check.h"

#include <omp.h>

#include "base/random.h"
#include "linalg/blas.h"
#include "linalg/spectrum.h"

typedef lw_status solver(lw_matrix, const lw_spectrum_request *, lw_spectrum *, lw_error *);

typedef struct {
    lw_matrix a, y;
    lw_spectrum exact;
    lw_pool pool;
} problem;

static lw_matrix random_matrix(lw_pool *pool, int64_t rows, int64_t columns, double decay) {
    lw_random random = lw_random_stream(rows, "test", columns);
    lw_matrix m = lw_matrix_new(pool, LW_FLOAT64, rows, columns);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            lw_matrix_set(m, i, j, lw_random_normal(&random) * pow(j + 1, -decay));
    return m;
}

/* The upper triangle is scratch, so it starts as NaN. */
static lw_spectrum solve(solver *method, problem *p, lw_type type, lw_spectrum_request request) {
    lw_pool pool = {0};
    lw_spectrum spectrum = {0};
    lw_error err;
    lw_matrix a = lw_matrix_raw(&pool, type, p->a.rows, p->a.rows);
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < a.stride; j++)
            lw_matrix_set(a, i, j, j <= i ? lw_matrix_get(p->a, i, j) : NAN);
    request.y = p->y;
    assert_ok(method(a, &request, &spectrum, &err));
    lw_pool_free(&pool);
    return spectrum;
}

static problem make_problem(int64_t n, int64_t rank, int64_t columns) {
    problem p = {0};
    p.a = lw_matrix_new(&p.pool, LW_FLOAT64, n, n);
    p.y = random_matrix(&p.pool, n, columns, 0);
    lw_multiply_self(1, random_matrix(&p.pool, n, rank, 0.5), LW_PLAIN, 0, p.a);
    p.exact = solve(lw_spectrum_by_lapack, &p, LW_FLOAT64, (lw_spectrum_request){.vectors = true});
    return p;
}

static void free_problem(problem *p) {
    lw_spectrum_free(&p->exact);
    lw_pool_free(&p->pool);
}

/* y' f(a) y does not depend on signs or on how close eigenvalues mix. */
static double weighted_projection(const lw_spectrum *spectrum, int64_t count, int64_t column) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += spectrum->values[i] * pow(lw_matrix_get(spectrum->projections, i, column), 2);
    return sum;
}

static void assert_agrees(const lw_spectrum *found, const problem *p, int64_t count,
                          double tolerance) {
    const lw_spectrum *exact = &p->exact;
    assert_true(found->count >= count);
    for (int64_t i = 0; i < count; i++)
        assert_close(found->values[i], exact->values[i], tolerance * exact->values[0]);
    for (int64_t j = 0; j < p->y.columns; j++) {
        double sum = weighted_projection(exact, count, j);
        assert_close(weighted_projection(found, count, j), sum,
                     30 * tolerance * (sum + exact->values[0]));
        for (int64_t i = 0; i < LW_MIN(count, 3); i++)
            assert_close(fabs(lw_matrix_get(found->projections, i, j)),
                         fabs(lw_matrix_get(exact->projections, i, j)), 1000 * tolerance);
    }
}

static double tolerance_of(lw_type type) {
    return type == LW_FLOAT32 ? 3e-6 : 1e-13;
}

TEST(reduction_at_awkward_sizes) {
    static const int64_t sizes[] = {1, 2, 3, 16, 17, 18, 19, 32, 33, 34, 49, 65, 113, 263},
                         columns[] = {1, 9, 17, 35};
    for (int64_t i = 0; i < LW_COUNT(sizes); i++) {
        problem p = make_problem(sizes[i], sizes[i] + 5, columns[i % 4]);
        FOR_EACH_ISA for (lw_type type = LW_FLOAT32; type <= LW_FLOAT64; type++) {
            lw_spectrum found = solve(lw_spectrum_by_reduction, &p, type, (lw_spectrum_request){0});
            assert_agrees(&found, &p, sizes[i], tolerance_of(type));
            lw_spectrum_free(&found);
        }
        free_problem(&p);
    }
}

TEST(reduction_on_several_threads_repeats_itself) {
    problem p = make_problem(601, 601, 3);
    int threads = omp_get_max_threads();
    omp_set_num_threads(3);
    lw_spectrum first = solve(lw_spectrum_by_reduction, &p, LW_FLOAT32, (lw_spectrum_request){0});
    lw_spectrum second = solve(lw_spectrum_by_reduction, &p, LW_FLOAT32, (lw_spectrum_request){0});
    omp_set_num_threads(threads);
    assert_agrees(&first, &p, 601, tolerance_of(LW_FLOAT32));
    assert_memory_equal(first.values, second.values, 601 * sizeof(double));
    lw_spectrum_free(&first);
    lw_spectrum_free(&second);
    free_problem(&p);
}

TEST(reduction_stops_early_at_low_rank) {
    problem p = make_problem(300, 20, 2);
    lw_spectrum found = solve(lw_spectrum_by_reduction, &p, LW_FLOAT64, (lw_spectrum_request){0});
    assert_in_range(found.count, 20, 80);
    assert_agrees(&found, &p, 20, tolerance_of(LW_FLOAT64));
    lw_spectrum_free(&found);
    free_problem(&p);
}

TEST(lanczos_finds_the_leading_pairs) {
    /* At rank 5 the first block already exhausts the matrix. */
    for (int64_t rank = 5; rank <= 200; rank += 195) {
        problem p = make_problem(531, rank, 4);
        FOR_EACH_ISA for (lw_type type = LW_FLOAT32; type <= LW_FLOAT64; type++) {
            lw_spectrum_request request = {
                .rank = 12, .vectors = true, .tolerance = type == LW_FLOAT32 ? 1e-4 : 1e-11};
            lw_spectrum found = solve(lw_spectrum_by_lanczos, &p, type, request);
            assert_agrees(&found, &p, 12, 10 * tolerance_of(type));
            for (int64_t i = 0; i < 5; i++) {
                double cosine = 0;
                for (int64_t j = 0; j < 531; j++)
                    cosine +=
                        lw_matrix_get(found.vectors, i, j) * lw_matrix_get(p.exact.vectors, i, j);
                assert_close(fabs(cosine), 1, 10 * tolerance_of(type));
            }
            lw_spectrum_free(&found);
        }
        free_problem(&p);
    }
}

TEST(blas_shares_the_openmp_threads) {
#ifndef LW_PRIVATE_OPENBLAS
    skip();
#endif
    assert_true(lw_blas_uses_openmp());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduction_at_awkward_sizes),
        cmocka_unit_test(reduction_on_several_threads_repeats_itself),
        cmocka_unit_test(reduction_stops_early_at_low_rank),
        cmocka_unit_test(lanczos_finds_the_leading_pairs),
        cmocka_unit_test(blas_shares_the_openmp_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
