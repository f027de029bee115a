/* Centring conditions the Hessian of a Boltzmann machine. */
#include <math.h>

#include "experiments/replicate.h"
#include "linalg/lapack.h"
#include "model/boltzmann/machine/chains.h"

enum { UNITS = 50, DIRECTIONS = 100, SAMPLES = 1000 };

static const double LOGITS[] = {2, 0, -2};

enum { CELLS = 9, RATIO = CELLS };

/* A row of the table for each offset, and a column for each bias. */
#define CELL(offset, bias, value)                                                                  \
    {                                                                                              \
        "The table's cell for the offset sigmoid(" #offset ") and the bias " #bias,                \
            "condition number at " #offset ", " #bias, LW_PRINTED(value)                           \
    }

static const lw_claim claims[] = {
    CELL(2, 2, 1.98),
    CELL(2, 0, 12.65),
    CELL(2, -2, 51.42),
    CELL(0, 2, 22.97),
    CELL(0, 0, 1.82),
    CELL(0, -2, 22.20),
    CELL(-2, 2, 52.72),
    CELL(-2, 0, 13.40),
    CELL(-2, -2, 1.94),
    [RATIO] = {"Centring improves the condition number by an order of magnitude",
               "ratio of the geometric means", LW_ORDER_OF_MAGNITUDE},
    {0},
};

typedef struct {
    lw_machine machine;
    lw_chains chains;
    lw_matrix direction, centred, weighted, product; /* for one direction */
    lw_matrix hessian, gram;
} workspace;

/* Equation B.4 on fresh samples: minus the covariance of xi xi' with xi' direction xi / 2. */
static void multiply_by_hessian(workspace *s, double offset, int row) {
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

static lw_status condition_number(lw_replicate *rep, workspace *s, int cell, double *ratio,
                                  lw_error *err) {
    double values[DIRECTIONS];
    lw_random random = lw_random_stream(rep->seed, "directions", cell);
    s->chains.random = lw_random_stream(rep->seed, "samples", cell);
    for (int j = 0; j < UNITS; j++) s->machine.layers[0].bias[j] = (float)LOGITS[cell % 3];
    int offset = cell / 3, bias = cell % 3;
    if (rep->control) offset = offset == bias ? (bias + 1) % 3 : bias;
    for (int d = 0; d < s->gram.rows; d++) {
        for (int i = 0; i < UNITS; i++)
            lw_simd_draws()->normal(&random, UNITS, lw_floats(s->direction, i));
        multiply_by_hessian(s, 1 / (1 + exp(-LOGITS[offset])), d);
        if (!lw_job_advance(rep->job, 0)) return lw_fail_cancelled(err);
    }
    lw_multiply_self(1, s->hessian, LW_PLAIN, 0, s->gram);
    LW_TRY(lw_eigen_dense(s->gram, values, err));
    *ratio = sqrt(values[0] / values[s->gram.rows - 1]);
    return LW_OK;
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_pool *pool = &rep->pool;
    int directions = rep->quick ? 25 : DIRECTIONS;
    workspace s = {.direction = lw_matrix_new(pool, LW_FLOAT32, UNITS, UNITS),
                   .centred = lw_matrix_new(pool, LW_FLOAT32, SAMPLES, UNITS),
                   .weighted = lw_matrix_new(pool, LW_FLOAT32, SAMPLES, UNITS),
                   .product = lw_matrix_new(pool, LW_FLOAT32, UNITS, UNITS),
                   .hessian = lw_matrix_new(pool, LW_FLOAT64, directions, UNITS * UNITS),
                   .gram = lw_matrix_new(pool, LW_FLOAT64, directions, directions)};
    lw_machine_add(&s.machine, (lw_storage){pool}, &lw_binomial_units, UNITS, 1);
    lw_machine_add_lateral(&s.machine, (lw_storage){pool}, 0);
    lw_chains_init(&s.chains, &s.machine, SAMPLES, pool);
    if (pool->failed) return lw_fail_memory(err);

    double found[CELLS];
    lw_moments centred = {0}, uncentred = {0};
    for (int cell = 0; cell < CELLS; cell++)
        LW_TRY(condition_number(rep, &s, cell, &found[cell], err));
    lw_table table = {.alignment = "lrrr"};
    lw_table_header(&table, "offset|bias|condition number|thesis");
    for (int cell = 0; cell < CELLS; cell++) {
        int offset = cell / 3, bias = cell % 3;
        lw_table_cell(&table, "sigmoid(%g)", LOGITS[offset]);
        lw_table_cell(&table, "%g", LOGITS[bias]);
        lw_table_cell(&table, "%.2f", found[cell]);
        lw_table_cell(&table, "%s", claims[cell].paper);
        lw_moments_add(offset == bias ? &centred : &uncentred, log(found[cell]));
        lw_rep_claim(rep, cell, found[cell]);
    }
    lw_rep_table(rep, &table, "condition-numbers");
    lw_rep_numbers(rep, found, CELLS, "condition numbers");
    lw_rep_claim(rep, RATIO, exp(uncentred.mean - centred.mean));
    return LW_OK;
}

const lw_experiment lw_experiment_condition_numbers = {
    "B.1",
    "Centring conditions the Hessian of a Boltzmann machine",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The centred cells get another offset, and the others are centred.",
    10,
    "The thesis's: 50 units, 100 directions, 1000 samples.",
    .settings = "Each direction has fresh samples, and the ratio is that of singular values."};
