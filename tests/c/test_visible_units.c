/* RBMs with Gaussian and Poisson inputs: the step against finite differences of the free energy. */
#include "small_machines.h"

#include "model/boltzmann/machine/partition.h"
#include "model/boltzmann/machine/units.h"
#include "model/boltzmann/trainer.h"

/* More inputs than the strip in which the precisions are learned. */
enum { INPUTS = 70, HIDDEN = 3, ROWS = 13 };

/* Where each kind of parameter starts in a point. */
enum {
    INPUT_BIASES = INPUTS * HIDDEN,
    HIDDEN_BIASES = INPUT_BIASES + INPUTS,
    LOG_PRECISIONS = HIDDEN_BIASES + HIDDEN,
    PARAMETERS = LOG_PRECISIONS + INPUTS,
};

static const double RATE = 0.01, NUDGE = 1e-5;

/* The coordinates in which learning descends, those of the centred energy:
 * -E = (v - offset)' W (h - offset) + a . v + b . h - precision . (v - mean)^2 / 2. */
typedef struct {
    double at[PARAMETERS];
} point;

static point point_of(const lw_machine *machine) {
    const lw_unit_layer *input = machine->layers, *hidden = input + 1;
    point p = {0};
    for (int j = 0; j < HIDDEN; j++) p.at[HIDDEN_BIASES + j] = hidden->bias[j];
    for (int i = 0; i < INPUTS; i++) {
        p.at[INPUT_BIASES + i] = input->bias[i];
        for (int j = 0; j < HIDDEN; j++) {
            double weight = lw_matrix_get(machine->links[0].weights, i, j);
            p.at[i * HIDDEN + j] = weight;
            p.at[INPUT_BIASES + i] += weight * hidden->offset[j];
            p.at[HIDDEN_BIASES + j] += weight * input->offset[i];
        }
        if (!input->own) continue;
        p.at[INPUT_BIASES + i] -= (double)input->own[i] * input->mean[i];
        p.at[LOG_PRECISIONS + i] = log((double)input->own[i]);
    }
    return p;
}

/* Summed over the hidden states one by one. */
static double free_energy(const lw_machine *machine, const point *p, const float *v) {
    const lw_unit_layer *input = machine->layers, *hidden = input + 1;
    double alone = 0, sum = 0;
    for (int i = 0; i < INPUTS; i++) {
        double value = v[i], precision = exp(p->at[LOG_PRECISIONS + i]);
        alone += p->at[INPUT_BIASES + i] * value;
        alone -=
            input->own ? precision * pow(value - input->mean[i], 2) / 2 : log(tgamma(value + 1));
    }
    for (int state = 0; state < 1 << HIDDEN; state++) {
        double joint = 0;
        for (int j = 0; j < HIDDEN; j++) {
            double h = state >> j & 1;
            joint += p->at[HIDDEN_BIASES + j] * h;
            for (int i = 0; i < INPUTS; i++)
                joint += ((double)v[i] - input->offset[i]) * p->at[i * HIDDEN + j] *
                         (h - hidden->offset[j]);
        }
        sum += exp(joint);
    }
    return -alone - log(sum);
}

static double mean_slope(const lw_machine *machine, point p, int k, lw_matrix rows) {
    double difference = 0;
    p.at[k] += NUDGE;
    for (int i = 0; i < ROWS; i++) difference += free_energy(machine, &p, lw_floats(rows, i));
    p.at[k] -= 2 * NUDGE;
    for (int i = 0; i < ROWS; i++) difference -= free_energy(machine, &p, lw_floats(rows, i));
    return difference / (2 * NUDGE * ROWS);
}

/* Returns a batch of data for it. */
static lw_matrix build_rbm(lw_machine *machine, const lw_unit_kind *kind, lw_pool *pool) {
    lw_random random = lw_random_stream(3, "machine", 0);
    *machine = (lw_machine){0};
    lw_machine_add(machine, (lw_storage){pool}, kind, INPUTS, 1);
    lw_machine_add(machine, (lw_storage){pool}, &lw_binomial_units, HIDDEN, 1);
    lw_matrix data = lw_matrix_new(pool, LW_FLOAT32, ROWS, INPUTS);
    require(!pool->failed, "out of memory");
    randomise(machine->links[0].weights, 0.1, &random);
    for (lw_unit_layer *units = machine->layers; units < machine->layers + 2; units++)
        for (int64_t j = 0; j < units->size; j++) {
            units->bias[j] = 0.5F * (float)lw_random_normal(&random);
            units->mean[j] = (float)lw_random_uniform(&random);
            units->offset[j] = (float)lw_random_uniform(&random);
            if (units->own) units->own[j] = 0.5F + 2 * (float)lw_random_uniform(&random);
        }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < INPUTS; j++)
            lw_matrix_set(data, i, j,
                          kind->learn ? lw_random_normal(&random)
                                      : floor(4 * lw_random_uniform(&random)));
    return data;
}

/* The library's free energy, on which likelihoods rest, is this one but for a constant. */
static void check_free_energy(const lw_machine *machine, lw_matrix data, lw_pool *pool) {
    lw_chains chains;
    lw_chains_init(&chains, machine, ROWS, pool);
    require(!pool->failed, "out of memory");
    lw_chains_clamp(&chains, 0, data);
    double logs[ROWS], scratch[ROWS];
    lw_enumerate_free_layers(&chains, logs, scratch);
    point p = point_of(machine);
    double constant = logs[0] + free_energy(machine, &p, lw_floats(data, 0));
    for (int i = 1; i < ROWS; i++)
        assert_close(constant - logs[i], free_energy(machine, &p, lw_floats(data, i)), 1e-4);
}

/* Given the samples that a step drew, nothing in it is random, so the tolerance is rounding's. */
static void check_step(const lw_unit_kind *kind, lw_method method) {
    lw_pool pool = {0};
    lw_machine machine;
    static lw_trainer trainer;
    lw_matrix data = build_rbm(&machine, kind, &pool);
    check_free_energy(&machine, data, &pool);
    lw_trainer_settings rules = {method, .gibbs_steps = 1, .particles = ROWS, .branching = 1};
    lw_trainer_init(&trainer, &machine, &rules, false, ROWS, (lw_storage){&pool, .prefix = ""});
    require(!pool.failed, "out of memory");

    point before = point_of(&machine);
    lw_step step = {{data}, .rate = RATE};
    lw_trainer_step(&trainer, &step, lw_random_stream(1, "test", 0));
    point after = point_of(&machine);
    lw_matrix samples = lw_chains_states(&trainer.model, 0);
    for (int k = 0; k < (kind->learn ? PARAMETERS : LOG_PRECISIONS); k++) {
        double moved = after.at[k] - before.at[k];
        /* A precision is multiplied by 1 plus its step. */
        if (k >= LOG_PRECISIONS) moved = expm1(moved);
        double expected =
            mean_slope(&machine, before, k, samples) - mean_slope(&machine, before, k, data);
        assert_close(moved / RATE, expected, 2e-4);
    }
    lw_pool_free(&pool);
}

TEST(gaussian_weights_biases_and_variances_follow_the_free_energy) {
    FOR_EACH_ISA {
        check_step(&lw_gaussian_units, LW_CD);
        check_step(&lw_gaussian_units, LW_PCD);
    }
}

TEST(poisson_weights_and_biases_follow_the_free_energy) {
    check_step(&lw_poisson_units, LW_CD);
    check_step(&lw_poisson_units, LW_PCD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaussian_weights_biases_and_variances_follow_the_free_energy),
        cmocka_unit_test(poisson_weights_and_biases_follow_the_free_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
