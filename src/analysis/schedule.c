/* Sharing the cores among the trials: one trial on each where they are small and many, else all
 * cores on one trial after another. */

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "analysis/checkpoint.h"
#include "base/error.h"
#include "data/missing.h"
#include "kernel/spectra/widths.h"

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
    lw_checkpoint *checkpoint;
    atomic_int_least64_t next;
    atomic_int status;
    lw_error *err;
} schedule;

/* Trials are dealt out in turn, so that each process gets its part of every layer. */
static bool is_ours(const lw_study *study, int64_t trial) {
    const lw_team *team = &study->job.team;
    return !lw_team_is_shared(team) || study->shares_rows || trial % team->members == team->member;
}

static int64_t work_of(const lw_study *study, int64_t layer) {
    return lw_widths_work(study->settings.samples, study->data.layers->items[layer].array->columns,
                          study->settings.quantiles.count);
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

static lw_status restore_or_run(schedule *plan, const lw_cells *cells, int64_t layer,
                                int64_t repeat, lw_error *err) {
    lw_study *study = plan->study;
    lw_trial *trial = lw_study_trial(study, layer, repeat);
    uint64_t key = lw_checkpoint_key(plan->checkpoint, cells, repeat);
    if (lw_checkpoint_restore(plan->checkpoint, key, trial))
        return lw_job_advance(&study->job, work_of(study, layer)) ? LW_OK : lw_fail_cancelled(err);
    LW_TRY(lw_trial_run(study, cells, layer, repeat, err));
    return lw_checkpoint_keep(plan->checkpoint, key, trial, err);
}

static lw_status run_trial(schedule *plan, layer_state *state, int64_t layer, int64_t repeat,
                           lw_error *err) {
    pthread_mutex_lock(&state->lock);
    lw_status status = open_layer(plan->study, layer, state, err);
    pthread_mutex_unlock(&state->lock);
    if (status == LW_OK) status = restore_or_run(plan, &state->cells, layer, repeat, err);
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
        if (state->side_by_side != side_by_side || !is_ours(plan->study, trial)) continue;
        lw_error err;
        int expected = LW_OK,
            status = run_trial(plan, state, trial / repeats, trial % repeats, &err);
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
        layers[i].side_by_side =
            lw_is_small_problem(settings->samples) && !wide && !study->solver.landmarks;
        trials += layers[i].side_by_side * layers[i].trials_left;
    }
    for (int64_t i = 0; trials == 1 && i < count; i++) layers[i].side_by_side = false;
    double fitting = lw_study_trials_that_fit(study);
    return trials > 1 ? (int)fmin(fmin(lw_threads(), fitting),
                                  (double)(trials * settings->quantiles.count))
                      : 0;
}

static lw_status run_ours(schedule *plan) {
    lw_study *study = plan->study;
    int64_t count = study->data.layers->count, repeats = study->settings.repeats, work = 0;
    for (int64_t i = 0; i < count; i++) {
        pthread_mutex_init(&plan->layers[i].lock, NULL);
        for (int64_t repeat = 0; repeat < repeats; repeat++)
            plan->layers[i].trials_left += is_ours(study, i * repeats + repeat);
        work += plan->layers[i].trials_left * work_of(study, i);
    }
    lw_job_stage(&study->job, "analysing", work);

    int threads = choose_side_by_side(study, plan->layers);
    if (threads > 0) {
#pragma omp parallel num_threads(threads)
        take_trials(plan, true);
    }
    plan->next = 0;
    take_trials(plan, false);

    for (int64_t i = 0; i < count; i++) {
        lw_cells_close(&plan->layers[i].cells);
        pthread_mutex_destroy(&plan->layers[i].lock);
    }
    return plan->status;
}

/* Each trial has one owner, so a sum with the others' zeros hands it to all. */
static lw_status gather(lw_study *study, lw_error *err) {
    if (!lw_team_is_shared(&study->job.team) || study->shares_rows) return LW_OK;
    int64_t count = study->data.layers->count * study->settings.repeats, size = study->trial_size;
    double *numbers = calloc(count, size * sizeof *numbers);
    if (!numbers) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        if (is_ours(study, i)) lw_trial_pack(study, &study->trials[i], numbers + i * size);
    lw_team_sum(&study->job.team, numbers, count * size);
    for (int64_t i = 0; i < count; i++)
        lw_trial_unpack(study, numbers + i * size, &study->trials[i]);
    free(numbers);
    return LW_OK;
}

lw_status lw_study_run(lw_study *study, lw_checkpoint *checkpoint, lw_error *err) {
    schedule plan = {study, LW_NEW(&study->pool, layer_state, study->data.layers->count),
                     checkpoint, .err = err};
    if (!plan.layers) return lw_fail_memory(err);
    LW_TRY(run_ours(&plan));
    return gather(study, err);
}
