/* Threads that use the library at once get the bits that each would get alone. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include <layerwise.h>

#include "base/error.h"
#include "base/random.h"
#include "data/result.h"
#include "io/formats/safetensors.h"
#include "tests/c/check.h"

enum { ROWS = 96, SIDE = 4, MOLECULES = ROWS / 3, MOST_JOBS = 128, ROUNDS = 2 };

typedef enum {
    ANALYZE,
    COMPARE,
    RELIABILITY,
    CV,
    TRAIN,
    ENCODE,
    PREDICT,
    SCORE,
    SAMPLE,
    ENERGIES
} verb;

typedef struct {
    verb verb;
    const char *const *options; /* names and values by turns */
    const char *kind;
    lw_model *model;
    uint64_t alone;
} job;

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static lw_error err;
static lw_array *pictures, *classes, *targets;
static lw_layers *layers;
static lw_molecules *molecules;
static lw_molecule_model *molecule_model;

static bool needs_labels(const char *kind) {
    return strstr("mlp cnn rnn ridge", kind) != NULL;
}

/* All threads save under one name, and load whichever model stands there. */
static lw_status train(const job *j, const lw_options *options, lw_result **result,
                       lw_error *fault) {
    lw_model *model = NULL, *loaded = NULL;
    lw_status status = lw_model_train(j->kind, pictures, needs_labels(j->kind) ? classes : NULL,
                                      options, &model, NULL, fault);
    if (status == LW_OK) status = lw_model_save(model, "model", fault);
    if (status == LW_OK) status = lw_model_load("model", &loaded, fault);
    if (status == LW_OK) status = lw_model_inspect(model, NULL, result, fault);
    lw_model_free(loaded);
    lw_model_free(model);
    return status;
}

static lw_status call(const job *j, const lw_options *options, lw_result **result,
                      lw_error *fault) {
    switch (j->verb) {
    case ANALYZE: return lw_analyze(layers, classes, options, result, fault);
    case COMPARE: return lw_compare(layers, NULL, options, result, fault);
    case RELIABILITY: return lw_reliability(layers, targets, layers, options, result, fault);
    case CV: return lw_molecules_cv(molecules, options, result, fault);
    case TRAIN: return train(j, options, result, fault);
    case ENCODE: return lw_model_encode(j->model, pictures, options, result, fault);
    case PREDICT: return lw_model_predict(j->model, pictures, options, result, fault);
    case SCORE:
        return lw_model_score(j->model, pictures, needs_labels(j->kind) ? classes : NULL, options,
                              result, fault);
    case SAMPLE: return lw_model_sample(j->model, options, result, fault);
    default: return lw_molecules_predict(molecule_model, molecules, options, result, fault);
    }
}

static lw_options *options_of(const char *const *pairs) {
    lw_options *options = lw_options_create();
    if (lw_options_set_all(options, OPTIONS("threads", "1"), NULL) != LW_OK ||
        (pairs && lw_options_set_all(options, pairs, NULL) != LW_OK))
        abort();
    return options;
}

/* Of the result's JSON and numeric arrays. */
static lw_status checksum(const job *j, uint64_t *sum, lw_error *fault) {
    lw_options *options = options_of(j->options);
    lw_result *result = NULL;
    char *json = NULL;
    lw_status status = call(j, options, &result, fault);
    if (status == LW_OK) json_object_del(result->json, "seconds");
    if (status == LW_OK) status = lw_result_render(result, "json", &json, fault);
    *sum = json ? crc32_z(0, (const Bytef *)json, strlen(json)) : 0;
    for (int64_t i = 0; status == LW_OK && i < result->arrays->count; i++) {
        lw_layers one = {.items = &result->arrays->items[i], .count = 1};
        uint32_t part = 0;
        if (one.items->array->type != LW_TEXT) status = lw_safetensors_checksum(&one, &part, fault);
        *sum ^= part;
    }
    lw_text_free(json);
    lw_result_free(result);
    lw_options_free(options);
    return status;
}

typedef struct {
    const job *jobs;
    int count, ahead;
    pthread_barrier_t *start;
    lw_error fault;
} worker;

static void *work(void *data) {
    worker *w = data;
    for (int i = 0; i < ROUNDS * w->count; i++) {
        const job *j = &w->jobs[(i + w->ahead) % w->count];
        uint64_t sum;
        pthread_barrier_wait(w->start);
        if (checksum(j, &sum, &w->fault) == LW_OK && sum != j->alone)
            lw_error_set(&w->fault, LW_ERR_NUMERIC, NULL, 0, "job %d differs", (int)(j - w->jobs));
    }
    return NULL;
}

/* Two threads start each job together; the second is `ahead` of the first in the list. */
static void run_together(job *jobs, int count, int ahead) {
    for (int i = 0; i < count; i++) assert_ok(checksum(&jobs[i], &jobs[i].alone, &err));
    pthread_barrier_t start;
    pthread_t other;
    worker first = {jobs, count, 0, &start}, second = {jobs, count, ahead, &start};
    pthread_barrier_init(&start, NULL, 2);
    assert_int_equal(pthread_create(&other, NULL, work, &second), 0);
    work(&first);
    pthread_join(other, NULL);
    pthread_barrier_destroy(&start);
    assert_string_equal(first.fault.cause, "");
    assert_string_equal(second.fault.cause, "");
}

TEST(different_jobs_on_shared_data) {
    job jobs[] = {
        {ANALYZE,
         OPTIONS("rank", "8", "measures", "all", "samples", "48", "repeats", "2", "threads", "2")},
        {TRAIN, OPTIONS("hidden", "8", "steps", "20", "batch", "8"), "mlp"},
        {COMPARE, OPTIONS("threads", "3")},
        {TRAIN, OPTIONS("hidden", "8,4", "steps", "20", "batch", "8", "threads", "2"), "dbm"},
        {RELIABILITY, OPTIONS("method", "gp")},
        {ANALYZE, OPTIONS("rank", "8", "solver", "nystrom", "landmarks", "32")},
        {CV, OPTIONS("target", "energy", "folds", "2", "curve-points", "0")},
    };
    run_together(jobs, LW_COUNT(jobs), 1);
}

TEST(one_model_of_each_kind) {
    enum { E = 1 << ENCODE, P = 1 << PREDICT, S = 1 << SCORE, DRAWS = 1 << SAMPLE };
    const char *const *one = OPTIONS("hidden", "4", "steps", "3", "batch", "8");
    const char *const *two = OPTIONS("hidden", "4,3", "steps", "3", "batch", "8");
    const struct {
        const char *kind, *const *options;
        int verbs;
    } kinds[] = {{"mlp", two, E | P | S},
                 {"cnn", one, E | P | S},
                 {"rnn", one, E | P | S},
                 {"autoencoder", two, E | S},
                 {"rbm", one, E | S | DRAWS},
                 {"stacked-rbm", two, E | S | DRAWS},
                 {"dbm", two, E | S | DRAWS},
                 {"gaussian-rbm", one, E | S | DRAWS},
                 {"mcrbm", one, E | DRAWS},
                 {"mpot", one, E | DRAWS},
                 {"ssrbm", one, E | S | DRAWS},
                 {"sparse-coding", one, E | S},
                 {"pca", OPTIONS("hidden", "4"), E | S},
                 {"ica", OPTIONS("hidden", "4", "iterations", "3"), E},
                 {"kpca", OPTIONS("hidden", "4"), E},
                 {"ridge", NULL, P | S}};
    const char *const *scoring = OPTIONS("runs", "4", "steps", "4");
    const char *const *sampling = OPTIONS("count", "8", "steps", "4");
    job jobs[MOST_JOBS] = {{ENERGIES, OPTIONS("error-bars", "true")}};
    lw_model *models[LW_COUNT(kinds)];
    int count = 1;
    for (int i = 0; i < LW_COUNT(kinds); i++) {
        const char *kind = kinds[i].kind;
        lw_options *options = options_of(kinds[i].options);
        assert_ok(lw_model_train(kind, pictures, needs_labels(kind) ? classes : NULL, options,
                                 &models[i], NULL, &err));
        lw_options_free(options);
        for (verb v = ENCODE; v <= SAMPLE; v++) {
            bool anneals = v == SCORE && (kinds[i].verbs & DRAWS);
            if (kinds[i].verbs & 1 << v)
                jobs[count++] = (job){v,
                                      v == SAMPLE ? sampling
                                      : anneals   ? scoring
                                                  : NULL,
                                      kind, models[i]};
        }
    }
    run_together(jobs, count, 0);
    for (int i = 0; i < LW_COUNT(kinds); i++) lw_model_free(models[i]);
}

static void make_molecules(lw_random *random) {
    static int64_t sizes[MOLECULES], elements[MOLECULES][2];
    static double positions[MOLECULES][2][3], energies[MOLECULES];
    for (int i = 0; i < MOLECULES; i++) {
        sizes[i] = 2;
        elements[i][0] = 1;
        elements[i][1] = 8 + i % 2;
        energies[i] = 1 / (positions[i][1][0] = 1 + lw_random_uniform(random));
    }
    lw_array *given[4];
    lw_result *result;
    assert_ok(lw_array_wrap(sizes, LW_INT64, 1, (int64_t[]){MOLECULES}, NULL, &given[0], &err));
    assert_ok(
        lw_array_wrap(elements, LW_INT64, 1, (int64_t[]){2 * MOLECULES}, NULL, &given[1], &err));
    assert_ok(lw_array_wrap(positions, LW_FLOAT64, 2, (int64_t[]){2 * MOLECULES, 3}, NULL,
                            &given[2], &err));
    assert_ok(
        lw_array_wrap(energies, LW_FLOAT64, 1, (int64_t[]){MOLECULES}, NULL, &given[3], &err));
    assert_ok(lw_molecules_create(given[0], given[1], given[2], NULL, &molecules, &err));
    assert_ok(lw_molecules_set(molecules, "energy", given[3], &err));
    lw_options *options = options_of(OPTIONS("target", "energy"));
    assert_ok(lw_molecules_train(molecules, options, &molecule_model, &result, &err));
    lw_options_free(options);
    lw_result_free(result);
    for (int i = 0; i < LW_COUNT(given); i++) lw_array_free(given[i]);
}

static int set_up(__attribute__((unused)) void **state) {
    static float values[ROWS][SIDE * SIDE], numbers[ROWS];
    static int32_t labels[ROWS];
    lw_random random = lw_random_stream(0, "threads", 0);
    for (int i = 0; i < ROWS; i++) {
        labels[i] = i % 2;
        numbers[i] = labels[i] + lw_random_uniform(&random);
        for (int j = 0; j < SIDE * SIDE; j++)
            values[i][j] = lw_random_uniform(&random) < (j % 2 == labels[i] ? 0.8 : 0.2);
    }
    assert_ok(
        lw_array_wrap(values, LW_FLOAT32, 3, (int64_t[]){ROWS, SIDE, SIDE}, NULL, &pictures, &err));
    assert_ok(lw_array_wrap(labels, LW_INT32, 1, (int64_t[]){ROWS}, NULL, &classes, &err));
    assert_ok(lw_array_wrap(numbers, LW_FLOAT32, 1, (int64_t[]){ROWS}, NULL, &targets, &err));
    layers = lw_layers_create();
    assert_ok(lw_layers_add(layers, "pictures", pictures, &err));
    assert_ok(lw_layers_add(layers, "numbers", targets, &err));
    make_molecules(&random);
    return 0;
}

static int tear_down(__attribute__((unused)) void **state) {
    lw_molecule_model_free(molecule_model);
    lw_molecules_free(molecules);
    lw_layers_free(layers);
    lw_array_free(pictures);
    lw_array_free(classes);
    lw_array_free(targets);
    remove("model");
    return 0;
}

int main(void) {
    char folder[] = "test-threads-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(different_jobs_on_shared_data),
        cmocka_unit_test(one_model_of_each_kind),
    };
    int failures = cmocka_run_group_tests(tests, set_up, tear_down);
    return chdir("..") != 0 || rmdir(folder) != 0 || failures;
}
