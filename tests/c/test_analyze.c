/* The analysis through the public API alone, as a C program sees it. */
#include "check.h"

#include <pthread.h>

#include <layerwise.h>

enum { ROWS = 450, FEATURES = 24, CLASSES = 3 };

typedef struct {
    float values[ROWS][FEATURES];
    int32_t classes[ROWS];
    lw_layers *layers;
    lw_array *labels;
    lw_options *options;
} fixture;

static int set_up(void **state) {
    fixture *f = *state = calloc(1, sizeof *f);
    require(f, "no memory");
    for (int i = 0; i < ROWS; i++) {
        f->classes[i] = i % CLASSES;
        for (int j = 0; j < FEATURES; j++)
            f->values[i][j] =
                (float)(sin((i + 1.0) * (i + j + 2.0) * (j + 1.0)) + 4 * (j == i % CLASSES));
    }
    lw_error err;
    lw_array *whole, *rest;
    f->layers = lw_layers_create();
    f->options = lw_options_create();
    assert_ok(lw_array_wrap(f->classes, LW_INT32, 1, (int64_t[]){ROWS}, NULL, &f->labels, &err));
    assert_ok(
        lw_array_wrap(f->values, LW_FLOAT32, 2, (int64_t[]){ROWS, FEATURES}, NULL, &whole, &err));
    assert_ok(lw_array_wrap(&f->values[0][CLASSES], LW_FLOAT32, 2, (int64_t[]){ROWS, 2},
                            (int64_t[]){sizeof *f->values, 8}, &rest, &err));
    assert_ok(lw_layers_add(f->layers, "rest", rest, &err));
    assert_ok(lw_layers_add(f->layers, "whole", whole, &err));
    lw_array_free(whole);
    lw_array_free(rest);
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    lw_layers_free(f->layers);
    lw_array_free(f->labels);
    lw_options_free(f->options);
    free(f);
    return 0;
}

static void finds_the_layer_that_holds_the_classes(void **state) {
    fixture *f = *state;
    lw_error err;
    lw_result *result;
    char *table;
    assert_ok(lw_options_set(f->options, "unscaled", "true", &err));
    assert_ok(lw_analyze(f->layers, f->labels, f->options, &result, &err));
    assert_string_equal(lw_result_string(result, "best"), "whole");
    assert_close(lw_result_number(result, "layers"), 2, 0);
    assert_close(lw_result_number(result, "layers/%d/signal", 0), 0, 0);
    assert_close(lw_result_number(result, "layers/%d/components", 1), CLASSES, 0);
    assert_true(isnan(lw_result_number(result, "layers/2/noise")));
    assert_ok(lw_result_render(result, "text", &table, &err));
    assert_non_null(strstr(table, "best"));
    lw_text_free(table);
    lw_result_free(result);
}

static void refuses_what_it_does_not_know(void **state) {
    fixture *f = *state;
    lw_error err;
    lw_result *result;
    assert_ok(lw_options_set(f->options, "rank", "many", &err));
    assert_int_equal(lw_analyze(f->layers, f->labels, f->options, &result, NULL), LW_ERR_ARGUMENT);
    assert_ok(lw_options_set(f->options, "rank", "10", &err));
    assert_ok(lw_options_set(f->options, "drop_mising", "true", &err));
    assert_int_equal(lw_analyze(f->layers, f->labels, f->options, &result, &err), LW_ERR_ARGUMENT);
    assert_non_null(strstr(err.cause, "drop-missing"));
    assert_null(result);
    assert_int_equal(lw_layers_add(f->layers, "rest", f->labels, &err), LW_ERR_DATA);
}

static void places_a_missing_value(void **state) {
    fixture *f = *state;
    lw_error err;
    lw_result *result;
    f->values[9][20] = NAN;
    assert_int_equal(lw_analyze(f->layers, f->labels, NULL, &result, &err), LW_ERR_DATA);
    assert_non_null(strstr(err.cause, "row 10, column 21"));
}

static int stop_once_under_way(void *calls, const char *stage, double share) {
    (void)stage;
    ++*(int *)calls;
    return share > 0;
}

static void stops_when_told(void **state) {
    fixture *f = *state;
    lw_error err;
    lw_result *result;
    int calls = 0;
    assert_ok(lw_options_set(f->options, "samples", "420", &err));
    assert_ok(lw_options_set(f->options, "repeats", "500", &err));
    lw_options_set_progress(f->options, stop_once_under_way, &calls);
    assert_int_equal(lw_analyze(f->layers, f->labels, f->options, &result, &err), LW_ERR_CANCELLED);
    assert_true(calls >= 2);
}

static void *analyze_to_json(void *data) {
    const fixture *f = data;
    lw_result *result;
    char *json = NULL;
    if (lw_analyze(f->layers, f->labels, f->options, &result, NULL) == LW_OK)
        lw_result_render(result, "json", &json, NULL);
    lw_result_free(result);
    return json;
}

static void two_threads_get_the_same_result(void **state) {
    pthread_t other;
    void *theirs;
    assert_int_equal(pthread_create(&other, NULL, analyze_to_json, *state), 0);
    char *ours = analyze_to_json(*state);
    pthread_join(other, &theirs);
    require(ours && theirs, "an analysis failed");
    assert_string_equal(ours, theirs);
    lw_text_free(ours);
    lw_text_free(theirs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(finds_the_layer_that_holds_the_classes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(refuses_what_it_does_not_know, set_up, tear_down),
        cmocka_unit_test_setup_teardown(places_a_missing_value, set_up, tear_down),
        cmocka_unit_test_setup_teardown(stops_when_told, set_up, tear_down),
        cmocka_unit_test_setup_teardown(two_threads_get_the_same_result, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
