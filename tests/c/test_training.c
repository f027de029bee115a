/* The training loop, seen through a kind that only records what it is given. */
#include "check.h"
#include "model/train/run.h"
#include "model/train/train.h"

enum { ROWS = 13, MOST_STEPS = 400 };

static lw_error err;

typedef struct {
    lw_matrix position;
    int visits[ROWS], latest_row[MOST_STEPS];
} recorder;

static lw_status build(lw_model *model, __attribute__((unused)) lw_error *error) {
    ((recorder *)model->own)->position =
        lw_model_vector(model, LW_LEARNED, LW_FLOAT64, 1, "position");
    return LW_OK;
}

static double step(lw_model *model, const lw_step *given) {
    recorder *r = model->own;
    for (int64_t i = 0; i < given->batch.inputs.rows; i++) {
        int row = (int)lw_matrix_get(given->batch.inputs, i, 0);
        r->visits[row]++;
        r->latest_row[given->number] = LW_MAX(r->latest_row[given->number], row);
    }
    *(double *)r->position.data += given->rate;
    return 1;
}

/* Best where the position is 30. */
static lw_status loss(const lw_model *model, __attribute__((unused)) lw_request *request,
                      __attribute__((unused)) int stage, const lw_batch *block, double *sum,
                      __attribute__((unused)) lw_error *error) {
    *sum =
        (double)block->inputs.rows * fabs(*(double *)((recorder *)model->own)->position.data - 30);
    return LW_OK;
}

static const lw_model_kind kind = {"recorder",
                                   .size = sizeof(recorder),
                                   .build = build,
                                   .step = step,
                                   .loss = loss,
                                   .defaults =
                                       (const char *const[]){"scale", "none", "batch", "10", "rate",
                                                             "1", "schedule", "constant", NULL}};

static recorder train(const char *const *pairs, bool curriculum, double *position) {
    static const double numbers[ROWS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    lw_options *options = lw_options_create();
    lw_array *inputs;
    lw_model *model;
    assert_ok(lw_array_wrap(numbers, LW_FLOAT64, 1, (int64_t[]){ROWS}, NULL, &inputs, &err));
    assert_ok(lw_options_set_all(options, pairs, &err));
    if (curriculum) assert_ok(lw_options_set_array(options, "curriculum", inputs, &err));
    assert_ok(lw_train(&kind, &(lw_train_config){inputs}, options, &model, NULL, &err));
    recorder found = *(recorder *)model->own;
    *position = *(double *)found.position.data;
    lw_model_free(model);
    lw_array_free(inputs);
    lw_options_free(options);
    return found;
}

TEST(every_epoch_takes_every_row_once) {
    double position;
    recorder found = train((const char *[]){"epochs", "10", NULL}, false, &position);
    assert_close(position, ROWS, 0);
    for (int row = 0; row < ROWS; row++) assert_int_equal(found.visits[row], 10);
}

TEST(rows_that_are_held_out_are_never_trained_on) {
    double position;
    recorder found =
        train((const char *[]){"steps", "20", "validation", "0.2", NULL}, false, &position);
    int unseen = 0;
    for (int row = 0; row < ROWS; row++) unseen += found.visits[row] == 0;
    assert_int_equal(unseen, 3);
}

TEST(a_curriculum_lets_hard_rows_in_late) {
    double position;
    recorder found = train((const char *[]){"steps", "100", NULL}, true, &position);
    for (int i = 0; i < 50; i++)
        assert_true(found.latest_row[i] < ceil(ROWS * (0.1 + 0.9 * i / 50)));
    assert_true(found.visits[ROWS - 1] > 30);
}

TEST(early_stopping_returns_the_best) {
    double position;
    recorder found =
        train((const char *[]){"steps", "400", "patience", "3", "log-every", "10", NULL}, false,
              &position);
    assert_close(position, 30, 0);
    assert_true(found.latest_row[59] > 0 && found.latest_row[60] == 0);
}

/* Weights that grow as t^9 put the average of a straight line at 10/11 of its end. */
TEST(the_average_remembers_its_share_of_the_steps) {
    double position;
    train((const char *[]){"steps", "400", "average", "0.1", NULL}, false, &position);
    assert_close(position, 400.0 * 10 / 11, 4);
}

TEST(schedules) {
    lw_loop_settings loop = {.steps = 100, .half_life = 25, .rate = 2};
    const double halfway[] = {2, 1, 1, 2.0 / 3, 0.5};
    for (loop.schedule = 0; loop.schedule < LW_COUNT(halfway); loop.schedule++) {
        assert_close(lw_loop_rate(&loop, 0), 2, 0);
        assert_close(lw_loop_rate(&loop, 50), halfway[loop.schedule], 1e-12);
    }
    loop = (lw_loop_settings){.steps = 1e5, .half_life = 1, .rate = 1, .warmup = 12500};
    const double warming[][2] = {{499, 0.1}, {500, 0.25}, {2500, 0.5}, {12500, 1}};
    for (int i = 0; i < LW_COUNT(warming); i++)
        assert_close(lw_loop_rate(&loop, (int64_t)warming[i][0]), warming[i][1], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_epoch_takes_every_row_once),
        cmocka_unit_test(rows_that_are_held_out_are_never_trained_on),
        cmocka_unit_test(a_curriculum_lets_hard_rows_in_late),
        cmocka_unit_test(early_stopping_returns_the_best),
        cmocka_unit_test(the_average_remembers_its_share_of_the_steps),
        cmocka_unit_test(schedules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
