/* Small trials get a core each; a large one, and those that are left over, get all cores. */
#include "analysis/schedule.h"

#include <math.h>
#include <pthread.h>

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
} layer_state;

typedef enum { OF_ANOTHER_PROCESS, ON_ALL_CORES, ON_ONE_CORE } placement;

typedef struct {
    const lw_trial_list *schedule;
    const lw_layers *layers;
    layer_state *states;
    placement *places;
    atomic_int_least64_t next;
    atomic_int status;
    lw_error *err;
} queue;

static lw_status open_layer(const lw_trial *trial, const lw_layer *layer, lw_cells *cells,
                            lw_error *err) {
    const lw_array *array = layer->array;
    if (cells->data) return LW_OK;
    LW_TRY(lw_cells_open(cells, array, err));
    if (trial->score_only || trial->parts->repeat->scored.rows.count == array->rows ||
        array->rows * array->columns > SEARCHED_WHOLE)
        return LW_OK;
    return lw_missing_refuse_layer(cells, NULL, array->rows, layer->name, err);
}

/* Runs the trial for those of its tasks that the checkpoint does not hold. */
static lw_status restore_or_run(const lw_trial_list *schedule, const lw_trial *trial,
                                const lw_cells *cells, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_checkpoint *checkpoint = schedule->checkpoint;
    lw_trial rest = {LW_NEW(&pool, lw_trial_part, trial->count), 0, trial->layer,
                     trial->score_only};
    uint64_t *keys = LW_NEW(&pool, uint64_t, trial->count);
    if (pool.failed) return lw_fail_memory(err);
    for (const lw_trial_part *part = trial->parts; part < trial->parts + trial->count; part++) {
        keys[rest.count] = lw_checkpoint_key(checkpoint, cells, part, trial->score_only);
        if (!lw_checkpoint_restore(checkpoint, keys[rest.count], part))
            rest.parts[rest.count++] = *part;
    }
    if (rest.count == 0)
        return lw_job_advance(trial->parts->method->job, lw_trial_work(trial))
                   ? LW_OK
                   : lw_fail_cancelled(err);
    LW_TRY(lw_trial_run(&rest, cells, err));
    for (int64_t k = 0; k < rest.count; k++)
        LW_TRY(lw_checkpoint_keep(checkpoint, keys[k], &rest.parts[k].outcome, err));
    return LW_OK;
}

static lw_status run_trial(queue *q, const lw_trial *trial, lw_error *err) {
    layer_state *state = &q->states[trial->layer];
    pthread_mutex_lock(&state->lock);
    lw_status status = open_layer(trial, &q->layers->items[trial->layer], &state->cells, err);
    pthread_mutex_unlock(&state->lock);
    if (status == LW_OK) status = restore_or_run(q->schedule, trial, &state->cells, err);
    pthread_mutex_lock(&state->lock);
    if (--state->trials_left == 0) lw_cells_close(&state->cells);
    pthread_mutex_unlock(&state->lock);
    return status;
}

/* Takes trials of one placement until none is left. Any number of threads may do so at once. */
static void take_trials(queue *q, placement place) {
    for (int64_t i;
         q->status == LW_OK && (i = atomic_fetch_add(&q->next, 1)) < q->schedule->count;) {
        if (q->places[i] != place) continue;
        lw_error err;
        int expected = LW_OK, status = run_trial(q, &q->schedule->trials[i], &err);
        if (status != LW_OK && atomic_compare_exchange_strong(&q->status, &expected, status) &&
            q->err)
            *q->err = err;
    }
}

/* Places the trials, and returns the number of threads for those that run side by side. Trials are
 * dealt out to the processes in turn, so that each gets its part of every layer. */
static int place_trials(queue *q) {
    const lw_trial_list *schedule = q->schedule;
    const lw_trial *first = schedule->trials;
    const lw_team *team = &first->parts->method->job->team;
    int64_t n = first->parts->repeat->scored.rows.count, small = 0;
    for (int64_t i = 0; i < schedule->count; i++) {
        if (lw_team_is_shared(team) && !first->parts->method->team &&
            i % team->members != team->member)
            continue;
        /* In a wide layer the distances are most of the work, and BLAS shares those out well. */
        bool wide = q->layers->items[schedule->trials[i].layer].array->columns > 8 * n;
        bool alone = lw_is_small_problem(n) && !wide && !first->parts->method->solver.landmarks;
        q->places[i] = alone ? ON_ONE_CORE : ON_ALL_CORES;
        small += alone;
    }
    /* An idle thread can take over a width of a spectrum, but no part of a score. */
    int widths = first->parts->method->spectrum && !first->score_only
                     ? first->parts->method->quantiles.count
                     : 1;
    int threads = (int)fmin(fmin(lw_threads(), schedule->fitting), (double)(small * widths));
    int64_t left_over = small == 1 || (widths == 1 && threads > 1 && small % threads == 1);
    for (int64_t i = schedule->count - 1; left_over; i--)
        if (q->places[i] == ON_ONE_CORE) q->places[i] = ON_ALL_CORES, left_over = 0;
    return small > 1 ? threads : 0;
}

static lw_status run_ours(queue *q) {
    const lw_trial_list *schedule = q->schedule;
    int threads = place_trials(q);
    int64_t work = 0;
    for (int64_t i = 0; i < schedule->count; i++) {
        if (q->places[i] == OF_ANOTHER_PROCESS) continue;
        q->states[schedule->trials[i].layer].trials_left++;
        work += lw_trial_work(&schedule->trials[i]);
    }
    for (int64_t i = 0; i < q->layers->count; i++) pthread_mutex_init(&q->states[i].lock, NULL);
    lw_job_stage(schedule->trials->parts->method->job, schedule->stage, work);
    if (threads > 0) {
#pragma omp parallel num_threads(threads)
        take_trials(q, ON_ONE_CORE);
    }
    q->next = 0;
    take_trials(q, ON_ALL_CORES);
    for (int64_t i = 0; i < q->layers->count; i++) {
        lw_cells_close(&q->states[i].cells);
        pthread_mutex_destroy(&q->states[i].lock);
    }
    return q->status;
}

/* Each trial has one owner, so a sum with the others' zeros hands it to all. */
static void gather(const lw_trial_list *schedule) {
    const lw_analysis_method *method = schedule->trials->parts->method;
    for (const lw_trial *trial = schedule->trials;
         !method->team && trial < schedule->trials + schedule->count; trial++)
        for (const lw_trial_part *part = trial->parts; part < trial->parts + trial->count; part++)
            lw_team_sum(&method->job->team, part->outcome.numbers, part->outcome.size);
}

lw_status lw_schedule_run(const lw_trial_list *schedule, lw_error *err) {
    LW_LOCAL_POOL(pool);
    const lw_layers *layers = schedule->trials->parts->repeat->scored.data->layers;
    queue q = {schedule, layers, LW_NEW(&pool, layer_state, layers->count),
               LW_NEW(&pool, placement, schedule->count), .err = err};
    lw_status status = pool.failed ? lw_fail_memory(err) : run_ours(&q);
    if (status == LW_OK) gather(schedule);
    return status;
}
