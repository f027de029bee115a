/* Centring conditions the Hessian of a Boltzmann machine. */
#include <math.h>

#include "experiments/lab.h"
#include "linalg/lapack.h"
#include "model/boltzmann/machine/chains.h"

enum { UNITS = 50, DIRECTIONS = 100, SAMPLES = 1000 };

static const double LOGITS[] = {2, 0, -2};
static const double PUBLISHED[3][3] = {
    {1.98, 12.65, 51.42}, {22.97, 1.82, 22.20}, {52.72, 13.40, 1.94}};

typedef struct {
    lw_machine machine;
    lw_chains chains;
    lw_matrix direction, centred, weighted, product; /* for one direction */
    lw_matrix hessian, gram;
} study;

/* Equation B.4 on fresh samples: minus the covariance of xi xi' with xi' direction xi / 2. */
static void multiply_by_hessian(study *s, double offset, int row) {
    const lw_sparse_loops *loops = s->chains.products.loops;
    double energies[SAMPLES], mean = 0;
    lw_chains_sweep(&s->chains, 1, LW_DRAW);
    for (int i = 0; i < SAMPLES; i++)
        for (int j = 0; j < UNITS; j++)
            lw_floats(s->centred, i)[j] =
                lw_floats(s->chains.layers[0].state, i)[j] - (float)offset;
    lw_multiply(0.5, s->centred, LW_PLAIN, s->direction, LW_PLAIN, 0, s->weighted);
    for (int i = 0; i < SAMPLES; i++)
        mean +=
            (energies[i] = loops->dot(lw_floats(s->weighted, i), lw_floats(s->centred, i), UNITS)) /
            SAMPLES;
    for (int i = 0; i < SAMPLES; i++)
        for (int j = 0; j < UNITS; j++)
            lw_floats(s->weighted, i)[j] =
                lw_floats(s->centred, i)[j] * (float)(mean - energies[i]);
    lw_multiply(1.0 / SAMPLES, s->centred, LW_TRANSPOSED, s->weighted, LW_PLAIN, 0, s->product);
    lw_matrix_copy(lw_matrix_over(lw_matrix_row(s->hessian, row), LW_FLOAT64, UNITS, UNITS),
                   s->product);
}

static lw_status condition_number(lw_lab *lab, study *s, int cell, double *ratio, lw_error *err) {
    double values[DIRECTIONS];
    lw_random random = lw_random_stream(lab->seed, "directions", cell);
    s->chains.random = lw_random_stream(lab->seed, "samples", cell);
    for (int j = 0; j < UNITS; j++) s->machine.layers[0].bias[j] = (float)LOGITS[cell % 3];
    for (int d = 0; d < s->gram.rows; d++) {
        for (int i = 0; i < UNITS; i++)
            lw_simd_draws()->normal(&random, UNITS, lw_floats(s->direction, i));
        multiply_by_hessian(s, 1 / (1 + exp(-LOGITS[cell / 3])), d);
        if (!lw_job_advance(lab->job, 0)) return lw_fail_cancelled(err);
    }
    lw_multiply_self(1, s->hessian, LW_PLAIN, 0, s->gram);
    LW_TRY(lw_eigen_dense(s->gram, values, err));
    *ratio = sqrt(values[0] / values[s->gram.rows - 1]);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_pool *pool = &lab->pool;
    int directions = lab->quick ? 10 : DIRECTIONS;
    study s = {.direction = lw_matrix_new(pool, LW_FLOAT32, UNITS, UNITS),
               .centred = lw_matrix_new(pool, LW_FLOAT32, SAMPLES, UNITS),
               .weighted = lw_matrix_new(pool, LW_FLOAT32, SAMPLES, UNITS),
               .product = lw_matrix_new(pool, LW_FLOAT32, UNITS, UNITS),
               .hessian = lw_matrix_new(pool, LW_FLOAT64, directions, UNITS * UNITS),
               .gram = lw_matrix_new(pool, LW_FLOAT64, directions, directions)};
    lw_machine_add(&s.machine, (lw_storage){pool}, &lw_binomial_units, UNITS, 1);
    lw_machine_add_lateral(&s.machine, (lw_storage){pool}, 0);
    lw_chains_init(&s.chains, &s.machine, SAMPLES, pool);
    if (pool->failed) return lw_fail_memory(err);

    double found[9], worst = 0, centred = 0, uncentred = INFINITY;
    for (int cell = 0; cell < 9; cell++) LW_TRY(condition_number(lab, &s, cell, &found[cell], err));
    lw_table table = {.alignment = "lrrr"};
    lw_table_header(&table, "offset|bias|condition number|thesis");
    for (int cell = 0; cell < 9; cell++) {
        double published = PUBLISHED[cell / 3][cell % 3];
        lw_table_cell(&table, "sigmoid(%g)", LOGITS[cell / 3]);
        lw_table_cell(&table, "%g", LOGITS[cell % 3]);
        lw_table_cell(&table, "%.2f", found[cell]);
        lw_table_cell(&table, "%.2f", published);
        worst = fmax(worst, fabs(found[cell] / published - 1));
        if (cell / 3 == cell % 3)
            centred = fmax(centred, found[cell]);
        else
            uncentred = fmin(uncentred, found[cell]);
    }
    lw_lab_table(lab, &table, "condition-numbers");
    lw_lab_json(lab, lw_json_reals(found, 9), "condition numbers");
    lw_lab_claim(lab, worst < 0.2, "the table comes out within 20%",
                 "the worst cell is off by %.0f%%", 100 * worst);
    lw_lab_claim(lab, uncentred > 5 * centred, "centred machines are far better conditioned",
                 "at most %.2f, against at least %.2f", centred, uncentred);
    return LW_OK;
}

const lw_experiment lw_experiment_condition_numbers = {
    "B.1", "Centring conditions the Hessian of a Boltzmann machine", NULL, run};
