/* Sharing the cores among the trials: one trial on each where they are small and many, else all
 * cores on one trial after another. */
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>

#include "analysis/study.h"
#include "analysis/widths.h"
#include "core/error.h"
#include "core/missing.h"

/* A layer up to this size is searched for missing values whole; a larger one where it is used. */
static const int64_t SEARCHED_WHOLE = INT64_C(1) << 28;

/* A layer is open from its first trial to its last. */
typedef struct {
    lw_cells cells;
    pthread_mutex_t lock;
    int64_t trials_left;
    bool side_by_side;
} layer_state;

typedef struct {
    lw_study *study;
    layer_state *layers;
    atomic_int_least64_t next;
    atomic_int status;
    lw_error *err;
} schedule;

static double memory_needed(const lw_study *study, int at_once, lw_type type) {
    const lw_analysis_settings *settings = &study->settings;
    int64_t columns = LW_MIN(study->data.labels.columns,
                             study->data.labels.classes ? settings->samples : INT64_MAX);
    /* Eigenvectors take LAPACK's workspace, and a copy. */
    bool vectors = lw_study_is_grouped(study) ||
                   study->measures & (LW_MEASURE_RIDGE | LW_MEASURE_LOO | LW_MEASURE_LOGISTIC);
    double squares = vectors ? 4 * pow((double)settings->samples, 2) : 0;
    return lw_widths_memory(settings->samples, settings->rank, columns, settings->quantiles.count,
                            at_once, type) +
           squares * (type == LW_FLOAT32 ? 4 : 8);
}

lw_status lw_study_check_memory(const lw_study *study, lw_error *err) {
    char job[64];
    snprintf(job, sizeof job, "analysing %" PRId64 " samples", study->settings.samples);
    bool is_double = study->settings.precision == LW_PRECISION_DOUBLE ||
                     !lw_kernel_has_width(study->settings.kernel);
    return lw_memory_check(memory_needed(study, 1, is_double ? LW_FLOAT64 : LW_FLOAT32), job,
                           "lower --samples", err);
}

static lw_status open_layer(const lw_study *study, int64_t index, layer_state *state,
                            lw_error *err) {
    const lw_layer *layer = &study->data.layers->items[index];
    const lw_array *array = layer->array;
    if (state->cells.data) return LW_OK;
    LW_TRY(lw_cells_open(&state->cells, array, err));
    if (study->settings.samples == array->rows || array->rows * array->columns > SEARCHED_WHOLE)
        return LW_OK;
    return lw_missing_refuse_layer(&state->cells, NULL, array->rows, layer->name, err);
}

static lw_status run_trial(lw_study *study, layer_state *state, int64_t layer, int64_t repeat,
                           lw_error *err) {
    pthread_mutex_lock(&state->lock);
    lw_status status = open_layer(study, layer, state, err);
    pthread_mutex_unlock(&state->lock);
    if (status == LW_OK) status = lw_trial_run(study, &state->cells, layer, repeat, err);
    pthread_mutex_lock(&state->lock);
    if (--state->trials_left == 0) lw_cells_close(&state->cells);
    pthread_mutex_unlock(&state->lock);
    return status;
}

/* Takes trials of one kind until none is left. Any number of threads may do so at once. */
static void take_trials(schedule *plan, bool side_by_side) {
    int64_t repeats = plan->study->settings.repeats,
            count = plan->study->data.layers->count * repeats;
    for (int64_t trial;
         plan->status == LW_OK && (trial = atomic_fetch_add(&plan->next, 1)) < count;) {
        layer_state *state = &plan->layers[trial / repeats];
        if (state->side_by_side != side_by_side) continue;
        lw_error err;
        int expected = LW_OK,
            status = run_trial(plan->study, state, trial / repeats, trial % repeats, &err);
        if (status != LW_OK && atomic_compare_exchange_strong(&plan->status, &expected, status) &&
            plan->err)
            *plan->err = err;
    }
}

/* Marks the layers whose trials run side by side, and returns how many threads they get. */
static int choose_side_by_side(const lw_study *study, layer_state *layers) {
    const lw_analysis_settings *settings = &study->settings;
    int64_t trials = 0, count = study->data.layers->count;
    for (int64_t i = 0; i < count; i++) {
        /* In a wide layer the distances are most of the work, and BLAS shares those out well. */
        bool wide = study->data.layers->items[i].array->columns > 8 * settings->samples;
        layers[i].side_by_side = lw_is_small_problem(settings->samples) && !wide;
        trials += layers[i].side_by_side * settings->repeats;
    }
    for (int64_t i = 0; trials == 1 && i < count; i++) layers[i].side_by_side = false;
    double fitting = fmax(1, lw_memory_available() / 2 / memory_needed(study, 1, LW_FLOAT64));
    return trials > 1 ? (int)fmin(fmin(lw_threads(), fitting),
                                  (double)(trials * settings->quantiles.count))
                      : 0;
}

lw_status lw_study_run(lw_study *study, lw_error *err) {
    const lw_analysis_settings *settings = &study->settings;
    const lw_layers *layers = study->data.layers;
    schedule plan = {
        .study = study, .layers = LW_NEW(&study->pool, layer_state, layers->count), .err = err};
    if (!plan.layers) return lw_fail_memory(err);
    int64_t work = 0;
    for (int64_t i = 0; i < layers->count; i++) {
        pthread_mutex_init(&plan.layers[i].lock, NULL);
        plan.layers[i].trials_left = settings->repeats;
        work +=
            settings->repeats * lw_widths_work(settings->samples, layers->items[i].array->columns,
                                               settings->quantiles.count);
    }
    lw_job_stage(&study->job, "analysing", work);

    int threads = choose_side_by_side(study, plan.layers);
    if (threads > 0) {
#pragma omp parallel num_threads(threads)
        take_trials(&plan, true);
    }
    plan.next = 0;
    take_trials(&plan, false);

    for (int64_t i = 0; i < layers->count; i++) {
        lw_cells_close(&plan.layers[i].cells);
        pthread_mutex_destroy(&plan.layers[i].lock);
    }
    return plan.status;
}
