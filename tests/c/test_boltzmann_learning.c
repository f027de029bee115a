/* The trainer's step against finite differences of the exact likelihood. */
#include "small_machines.h"

#include "model/boltzmann/trainer.h"

enum { ROWS = 600, MOST_PARAMETERS = 64 };

/* The data: these inputs with these labels, equally often. */
static const int64_t INPUTS[] = {1, 3, 2}, LABELS[] = {0, 2, 2};

typedef struct {
    int count;
    float *at[MOST_PARAMETERS];
} parameters;

static parameters parameters_of(const lw_machine *machine) {
    parameters all = {0};
    lw_matrix parts[LW_MACHINE_PARTS];
    for (int p = lw_machine_parts(machine, parts) - 1; p >= 0; p--)
        for (int64_t k = 0; k < parts[p].rows * parts[p].columns; k++)
            all.at[all.count++] = lw_floats(parts[p], k / parts[p].columns) + k % parts[p].columns;
    return all;
}

/* Turns plain biases into those of the energy that is centred on the offsets, or back. */
static void centre(const lw_machine *machine, float sign) {
    for (int l = 0; l < machine->count; l++) {
        const lw_unit_layer *units = &machine->layers[l];
        for (int64_t i = 0; i < units->size; i++) {
            for (int64_t j = 0; units->lateral.data && j < units->size; j++)
                units->bias[i] += sign * lw_floats(units->lateral, i)[j] * units->offset[j];
            for (int64_t j = 0; l + 1 < machine->count && j < units[1].size; j++) {
                float weight = sign * lw_floats(machine->links[l].weights, i)[j];
                units->bias[i] += weight * units[1].offset[j];
                units[1].bias[j] += weight * units->offset[i];
            }
        }
    }
}

static double objective(const lw_machine *centred, const lw_trainer_settings *rules,
                        bool labelled) {
    double sum = 0;
    centre(centred, -1);
    for (int i = 0; i < 3; i++) {
        double joint = plain_log_sum(centred, INPUTS[i], labelled ? LABELS[i] : -1);
        double generative = joint - plain_log_sum(centred, -1, -1);
        if (rules->objective != LW_GENERATIVE) sum += joint - plain_log_sum(centred, INPUTS[i], -1);
        if (rules->objective != LW_DISCRIMINATIVE)
            sum += generative * (rules->objective == LW_HYBRID ? rules->generative_weight : 1);
    }
    centre(centred, 1);
    return sum / 3;
}

/* A lateral weight stands twice in its matrix, and not at all on the diagonal. */
static void nudge(const lw_machine *machine, float *parameter, float amount) {
    *parameter += amount;
    for (int l = 0; l < machine->count; l++) {
        lw_matrix lateral = machine->layers[l].lateral;
        for (int64_t i = 0; i < lateral.rows; i++)
            for (int64_t j = 0; j < lateral.rows; j++)
                if (lw_floats(lateral, i) + j == parameter)
                    lw_floats(lateral, j)[i] += i == j ? -amount : amount;
    }
}

static lw_step step_on_data(const lw_machine *machine, bool labelled, lw_pool *pool) {
    lw_matrix inputs = lw_matrix_new(pool, LW_FLOAT32, ROWS, machine->layers[0].size);
    lw_matrix targets = lw_matrix_new(pool, LW_FLOAT32, ROWS, 3);
    int64_t *classes = LW_NEW(pool, int64_t, ROWS);
    require(!pool->failed, "out of memory");
    for (int i = 0; i < ROWS; i++) {
        memcpy(lw_floats(inputs, i), state_at(machine, INPUTS[i % 3]).of[0],
               inputs.columns * sizeof(float));
        lw_floats(targets, i)[classes[i] = LABELS[i % 3]] = 1;
    }
    return (lw_step){{inputs, labelled ? targets : (lw_matrix){0}, classes}};
}

/* Steps are made and taken back, so that their mean is the gradient at one point. */
static void check_gradient(shape form, lw_trainer_settings rules, int steps, double tolerance) {
    lw_pool pool = {0};
    lw_machine machine;
    static lw_trainer trainer;
    build_machine(&machine, form, 0.5, &pool);
    rules.particles = ROWS / LW_MAX(1, rules.temperatures / 2);
    rules.sweeps = 6;
    rules.branching = LW_MAX(1, rules.branching);
    lw_trainer_init(&trainer, &machine, &rules, form.label, ROWS,
                    (lw_storage){&pool, .prefix = ""});
    lw_step step = step_on_data(&machine, form.label, &pool);
    parameters all = parameters_of(&machine);
    double found[MOST_PARAMETERS] = {0};
    float plain[MOST_PARAMETERS], centred[MOST_PARAMETERS];
    for (int k = 0; k < all.count; k++) plain[k] = *all.at[k];
    centre(&machine, 1);
    for (int k = 0; k < all.count; k++) centred[k] = *all.at[k];

    int settling = steps > 1 ? 8 : 0;
    for (; step.index < settling + steps; step.number = ++step.index) {
        for (int k = 0; k < all.count; k++) *all.at[k] = plain[k];
        step.rate = step.index >= settling;
        lw_trainer_step(&trainer, &step, lw_random_stream(1, "test", step.index));
        centre(&machine, 1);
        for (int k = 0; k < all.count; k++) found[k] += (*all.at[k] - centred[k]) / steps;
    }
    for (int k = 0; k < all.count; k++) *all.at[k] = centred[k];
    for (int k = 0; k < all.count; k++) {
        nudge(&machine, all.at[k], 0.01F);
        double above = objective(&machine, &rules, form.label);
        nudge(&machine, all.at[k], -0.02F);
        double below = objective(&machine, &rules, form.label);
        nudge(&machine, all.at[k], 0.01F);
        assert_close(found[k], (above - below) / 0.02, tolerance);
    }
    lw_pool_free(&pool);
}

TEST(persistent_chains_give_the_centred_gradient) {
    for (int s = 0; s < LW_COUNT(SHAPES); s++)
        check_gradient(SHAPES[s], (lw_trainer_settings){LW_PCD, .gibbs_steps = 2}, 40,
                       0.012 * SHAPES[s].levels[0]);
}

TEST(so_do_long_contrastive_divergence_tempering_and_states_alone) {
    check_gradient(SHAPES[0], (lw_trainer_settings){LW_CD, .gibbs_steps = 8}, 30, 0.012);
    check_gradient(SHAPES[0], (lw_trainer_settings){LW_PCD, .gibbs_steps = 1, .states_only = true},
                   60, 0.012);
    for (int s = 0; s < 5; s += 2)
        check_gradient(SHAPES[s],
                       (lw_trainer_settings){LW_TEMPERED, .gibbs_steps = 1, .temperatures = 4}, 80,
                       0.012);
}

TEST(structural_sampling_divides_each_statistic_by_its_own_count) {
    for (int s = 1; s < 3; s++)
        check_gradient(SHAPES[s], (lw_trainer_settings){LW_PCD, .gibbs_steps = 1, .branching = 2},
                       20, 0.012);
}

TEST(the_discriminative_gradient_is_exact) {
    check_gradient(SHAPES[6], (lw_trainer_settings){.objective = LW_DISCRIMINATIVE}, 1, 1e-4);
    check_gradient(SHAPES[6], (lw_trainer_settings){LW_PCD, LW_HYBRID, 2, .generative_weight = 0.5},
                   30, 0.008);
}

TEST(recentring_leaves_the_distribution_unchanged) {
    for (int s = 0; s < LW_COUNT(SHAPES); s++) {
        lw_pool pool = {0};
        lw_machine machine;
        static lw_trainer trainer;
        lw_trainer_settings rules = {LW_PCD,         .gibbs_steps = 1,       .particles = 10,
                                     .branching = 1, .moving_offsets = true, .offset_rate = 0.5};
        build_machine(&machine, SHAPES[s], 0.7, &pool);
        lw_trainer_init(&trainer, &machine, &rules, SHAPES[s].label, ROWS,
                        (lw_storage){&pool, .prefix = ""});
        lw_step step = step_on_data(&machine, SHAPES[s].label, &pool);
        double *before = LW_NEW(&pool, double, all_states(&machine));
        require(before, "out of memory");
        for (int64_t k = 0; k < all_states(&machine); k++)
            before[k] = plain_weight(&machine, state_at(&machine, k));
        for (; step.index < 20; step.index++)
            lw_trainer_step(&trainer, &step, lw_random_stream(1, "test", step.index));
        double mean = 0;
        for (int i = 0; i < 3; i++) mean += state_at(&machine, INPUTS[i]).of[0][0] / 3;
        assert_close(machine.layers[0].offset[0], mean, 1e-4);
        assert_close(distance_from(&machine, before), 0, 1e-12);
        lw_pool_free(&pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(persistent_chains_give_the_centred_gradient),
        cmocka_unit_test(so_do_long_contrastive_divergence_tempering_and_states_alone),
        cmocka_unit_test(structural_sampling_divides_each_statistic_by_its_own_count),
        cmocka_unit_test(the_discriminative_gradient_is_exact),
        cmocka_unit_test(recentring_leaves_the_distribution_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
