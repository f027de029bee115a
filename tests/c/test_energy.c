/* The energy models against a plain free energy in float64: its differences, and its integrals. */
#include "check.h"
#include "model/energy/partition.h"
#include "model/noise.h"

typedef struct {
    lw_gates kind;
    int64_t means, gates, pool;
} design;

static const design designs[] = {
    {LW_BINARY_GATES, 2, 3, 2},
    {LW_GAMMA_GATES, 2, 3, 2},
    {LW_SPIKE_GATES, 0, 3, 1},
};

static lw_error err;

static lw_energy random_energy(design d, lw_picture picture, int64_t side, lw_pool *pool) {
    lw_energy e = {d.kind, lw_picture_size(picture), d.means, d.gates, d.pool};
    assert_ok(lw_tiling_create(picture, side, side > 1 ? side - 1 : 1, pool, &e.windows, &err));
    for (int p = 0; p < LW_ENERGY_PARTS; p++) {
        lw_matrix shape = lw_energy_shape(&e, p);
        e.parts[p] = lw_matrix_new(pool, LW_FLOAT32, shape.rows, shape.columns);
        double spread = p == LW_LOG_DEVIATION ? 0.3 : 1.2 / sqrt((double)e.windows.size);
        lw_fill_normal(e.parts[p], spread, lw_random_stream(d.kind, "part", p));
    }
    lw_energy_allocate(&e, pool);
    require(!pool->failed, "out of memory");
    assert_ok(lw_energy_constrain(&e, 0.01, &err));
    return e;
}

static double part(const lw_energy *e, lw_energy_part p, int64_t row, int64_t column) {
    return lw_matrix_get(e->parts[p], row, column);
}

static double dot(const lw_energy *e, lw_energy_part p, int64_t row, const double *u, int power) {
    double sum = 0;
    for (int64_t i = 0; i < e->windows.size; i++) sum += part(e, p, row, i) * pow(u[i], power);
    return sum;
}

static double softplus(double x) {
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

static double plain_gate(const lw_energy *e, int64_t k, const double *u) {
    double bias = part(e, LW_GATE_BIAS, 0, k), squares = 0;
    for (int64_t p = 0; p < e->pool; p++)
        squares += pow(dot(e, LW_GATE_FILTERS, p * e->gates + k, u, 1), 2) / 2;
    if (e->kind == LW_BINARY_GATES) return -softplus(bias - squares);
    if (e->kind == LW_GAMMA_GATES) return exp(bias) * log1p(squares);
    return -softplus(bias + squares +
                     part(e, LW_SLAB_MEAN, 0, k) * dot(e, LW_GATE_FILTERS, k, u, 1) -
                     dot(e, LW_GATE_PRECISIONS, k, u, 2) / 2);
}

static double plain_energy(const lw_energy *e, lw_matrix v, int64_t row) {
    double sum = 0, u[64] = {0};
    for (int64_t w = 0; w < e->windows.count; w++) {
        for (int64_t i = 0; i < e->windows.size; i++) {
            double value = lw_matrix_get(v, row, e->windows.features[w * e->windows.size + i]);
            u[i] = (value - part(e, LW_CENTRE, 0, i)) / exp(part(e, LW_LOG_DEVIATION, 0, i));
            sum += u[i] * u[i] / 2;
        }
        for (int64_t j = 0; j < e->means; j++)
            sum -= softplus(dot(e, LW_MEAN_WEIGHTS, j, u, 1) + part(e, LW_MEAN_BIAS, 0, j));
        for (int64_t k = 0; k < e->gates; k++) sum += plain_gate(e, k, u);
    }
    return sum;
}

/* Compares `gradient` with central differences of the summed energy, by each entry of `values`. */
static void check_differences(const lw_energy *e, lw_matrix v, lw_matrix values,
                              lw_matrix gradient) {
    for (int64_t i = 0; i < values.rows; i++)
        for (int64_t j = 0; j < values.columns; j++) {
            double middle = lw_matrix_get(values, i, j), at[2], sums[2] = {0};
            for (int side = 0; side < 2; side++) {
                lw_matrix_set(values, i, j, middle + (side ? 1e-4 : -1e-4));
                at[side] = lw_matrix_get(values, i, j);
                for (int64_t row = 0; row < v.rows; row++) sums[side] += plain_energy(e, v, row);
            }
            lw_matrix_set(values, i, j, middle);
            double expected = (sums[1] - sums[0]) / (at[1] - at[0]);
            assert_close(lw_matrix_get(gradient, i, j), expected, 1e-4 * (1 + fabs(expected)));
        }
}

static void check_gradients(design d, lw_picture picture, int64_t side) {
    lw_pool pool = {0};
    lw_energy e = random_energy(d, picture, side, &pool);
    lw_energy_chains chains;
    assert_ok(lw_energy_chains_create(&e, 3, 0, "test", "", &pool, &chains, &err));
    lw_matrix v = chains.proposal, gradients[LW_ENERGY_PARTS];
    lw_fill_normal(v, 1, lw_random_stream(0, "v", 0));
    for (int p = 0; p < LW_ENERGY_PARTS; p++)
        gradients[p] = lw_matrix_new(&pool, LW_FLOAT32, e.parts[p].rows, e.parts[p].columns);

    lw_energy_infer(&e, v, &chains.work, chains.terms);
    lw_energy_slope(&e, &chains.work, 1, chains.gradient);
    lw_energy_add_gradients(&e, &chains.work, 1, gradients);
    for (int64_t row = 0; row < v.rows; row++)
        assert_close(chains.terms[row].quadratic + chains.terms[row].units,
                     plain_energy(&e, v, row), 1e-4);
    check_differences(&e, v, v, chains.gradient);
    for (int p = 0; p < LW_ENERGY_PARTS; p++) check_differences(&e, v, e.parts[p], gradients[p]);
    lw_pool_free(&pool);
}

TEST(gradients_agree_with_finite_differences) {
    FOR_EACH_ISA for (int i = 0; i < LW_COUNT(designs); i++)
        check_gradients(designs[i], (lw_picture){1, 19, 1, false}, 0);
}

TEST(convolutional_gradients_agree_too) {
    for (int i = 0; i < LW_COUNT(designs); i++)
        check_gradients(designs[i], (lw_picture){4, 5, 2, i % 2}, 3);
}

enum { MOMENTS = 6, CHAINS = 2000 };

static void add_moments(double x, double y, double weight, double *sums, double *squares) {
    const double values[MOMENTS] = {x, y, x * x, x * y, y * y, fabs(x * y)};
    for (int m = 0; m < MOMENTS; m++) {
        sums[m] += weight * values[m];
        squares[m] += weight * values[m] * values[m];
    }
}

typedef struct {
    double log_z, means[MOMENTS], squares[MOMENTS];
} integrals;

static integrals integrate(const lw_energy *e) {
    integrals out = {0};
    double z = 0, spacing = 0.2, point[2];
    lw_matrix v = lw_matrix_over(point, LW_FLOAT64, 1, 2);
    for (int i = -130; i <= 130; i++)
        for (int j = -130; j <= 130; j++) {
            point[0] = i * spacing, point[1] = j * spacing;
            double weight = exp(-plain_energy(e, v, 0)) * spacing * spacing;
            z += weight;
            add_moments(point[0], point[1], weight, out.means, out.squares);
        }
    for (int m = 0; m < MOMENTS; m++) out.means[m] /= z, out.squares[m] /= z;
    out.log_z = log(z);
    return out;
}

/* The chains are independent, so their last states have the usual standard error. */
static void check_moments(lw_matrix states, const integrals *truth) {
    double sums[MOMENTS] = {0}, squares[MOMENTS] = {0};
    for (int64_t i = 0; i < states.rows; i++)
        add_moments(lw_matrix_get(states, i, 0), lw_matrix_get(states, i, 1), 1.0 / states.rows,
                    sums, squares);
    for (int m = 0; m < MOMENTS; m++)
        assert_close(sums[m], truth->means[m],
                     4 * sqrt((truth->squares[m] - pow(truth->means[m], 2)) / states.rows));
}

static void check_hamiltonian(const lw_energy_chains *chains, lw_matrix states,
                              const integrals *truth) {
    lw_trajectory path = {10, 0.5, 1};
    double accepted = 0;
    lw_energy_chains_draw_base(chains, states, 0);
    for (path.number = 1; path.number <= 50; path.number++) {
        accepted = lw_energy_chains_hamiltonian(chains, states, &path);
        path.step = lw_tuned_step(path.step, accepted);
    }
    assert_close(accepted, 0.9, 0.1);
    check_moments(states, truth);
}

static void check_log_z(const lw_energy_chains *chains, lw_matrix samples, const integrals *truth) {
    lw_job job = {0};
    double log_z;
    lw_log_z found;
    lw_energy_annealing annealing = {chains, samples, 0.5, 500};
    assert_ok(lw_energy_exact_log_z(chains->energy, &job, &log_z, &err));
    assert_close(log_z, truth->log_z, 1e-4);
    assert_ok(lw_energy_anneal(&annealing, 500, true, &job, &found, &err));
    assert_close(found.log_z, truth->log_z, 0.1);
    annealing.moves = 0;
    assert_ok(lw_energy_anneal(&annealing, 500, false, &job, &found, &err));
    assert_true(found.error < 0.05);
    assert_close(found.log_z, truth->log_z, 4 * found.error);
}

TEST(samplers_and_log_z_agree_with_integration_in_the_plane) {
    for (int i = 0; i < LW_COUNT(designs); i++) {
        lw_pool pool = {0};
        lw_energy e = random_energy(designs[i], (lw_picture){1, 2, 1, false}, 0, &pool);
        integrals truth = integrate(&e);
        lw_matrix states = lw_matrix_new(&pool, LW_FLOAT32, CHAINS, 2);
        lw_energy_chains chains;
        assert_ok(lw_energy_chains_create(&e, CHAINS, 1, "test", "", &pool, &chains, &err));
        if (e.kind == LW_SPIKE_GATES) {
            for (int sweep = 0; sweep < 150; sweep++)
                lw_energy_chains_gibbs(&chains, states, sweep);
            check_moments(states, &truth);
        }
        check_hamiltonian(&chains, states, &truth);
        check_log_z(&chains, lw_matrix_rows(states, 0, 200), &truth);
        lw_pool_free(&pool);
    }
}

/* Integration by parts gives E[dF/dv] = 0 and E[v dF/dv] = 1 for each feature, in any dimension. */
TEST(convolutional_gibbs_sampling_meets_steins_identity) {
    lw_pool pool = {0};
    lw_energy e = random_energy(designs[2], (lw_picture){3, 4, 1, false}, 2, &pool);
    lw_matrix v = lw_matrix_new(&pool, LW_FLOAT32, CHAINS, e.features);
    lw_energy_chains chains;
    assert_ok(lw_energy_chains_create(&e, CHAINS, 1, "test", "", &pool, &chains, &err));
    for (int sweep = 0; sweep < 60; sweep++) lw_energy_chains_gibbs(&chains, v, sweep);
    lw_energy_infer(&e, v, &chains.work, NULL);
    lw_energy_slope(&e, &chains.work, 1, chains.gradient);
    for (int64_t j = 0; j < e.features; j++) {
        double slope = 0, product = 0;
        for (int64_t i = 0; i < CHAINS; i++) {
            slope += lw_matrix_get(chains.gradient, i, j) * e.base_deviation[j];
            product += lw_matrix_get(chains.gradient, i, j) * lw_matrix_get(v, i, j);
        }
        assert_close(slope / CHAINS, 0, 0.1);
        assert_close(product / CHAINS, 1, 0.2);
    }
    lw_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_agree_with_finite_differences),
        cmocka_unit_test(convolutional_gradients_agree_too),
        cmocka_unit_test(samplers_and_log_z_agree_with_integration_in_the_plane),
        cmocka_unit_test(convolutional_gibbs_sampling_meets_steins_identity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
