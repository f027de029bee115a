/* Every layer gets the first subsamples; further ones go to those that still tie. A layer whose
 * early score comes to lead catches up first, so the best is never known by fewer rows. */
#include "analysis/rounds.h"

#include <math.h>

#include "analysis/schedule.h"
#include "base/error.h"

/* Tasks that run together, and for each the subsamples that each layer is to have. */
typedef struct {
    lw_task_run **tasks;
    int64_t count, layers;
    int64_t *wanted;
} cohort;

/* Whether the two will draw the same rows of the same arrays, every time. */
static bool draw_alike(const lw_task_run *a, const lw_task_run *b) {
    const lw_sampling *one = &a->plan.source.sampling, *other = &b->plan.source.sampling;
    const lw_array *array = a->data.layers->items->array, *twin = b->data.layers->items->array;
    bool alike = one->kind == other->kind && one->kind <= LW_DRAW_GROUPS &&
                 array->rows == twin->rows && one->available == other->available &&
                 !a->method.solver.landmarks && !b->method.solver.landmarks &&
                 a->method.rank == b->method.rank;
    for (int64_t i = 0; alike && i < array->rows; i++)
        alike = lw_array_stored_row(array, i) == lw_array_stored_row(twin, i) &&
                (i >= one->available || one->rows[i] == other->rows[i]);
    return alike;
}

/* Asks for what the best layer and its ties lack. If they lack nothing and more rows could part
 * them, draws another subsample. */
static lw_status choose_contenders(lw_task_run *task, int64_t *wanted, lw_error *err) {
    const lw_verdict *verdict = &task->verdict;
    bool open = false, behind = false;
    for (int64_t i = 0; i < task->outcomes.layers; i++) {
        bool tied = verdict->layers[i].tied;
        behind |= (tied || i == verdict->best) && wanted[i] < task->plan.count;
        open |= tied && lw_outcomes_difference(&task->outcomes, verdict->best, i, 2).error > 0;
    }
    if (open && !behind && task->plan.spare > 0) LW_TRY(lw_plan_extend(&task->plan, err));
    for (int64_t i = 0; i < task->outcomes.layers; i++)
        if (i == verdict->best || verdict->layers[i].tied) wanted[i] = task->plan.count;
    return LW_OK;
}

/* Lists a trial for each layer and subsample that some task lacks. `parts` is room for them all. */
static void list_trials(const cohort *c, lw_trial_part *parts, lw_trial_list *list) {
    list->count = 0;
    for (int64_t layer = 0; layer < c->layers; layer++) {
        for (int64_t repeat = 0, more = true; more; repeat++) {
            lw_trial trial = {parts, 0, layer, repeat >= c->tasks[0]->verdict.repeats};
            more = false;
            for (int64_t k = 0; k < c->count; k++) {
                lw_task_run *task = c->tasks[k];
                int64_t *scored = &task->outcomes.counts[layer],
                        wanted = c->wanted[k * c->layers + layer];
                more |= repeat < wanted;
                if (repeat != *scored || repeat >= wanted) continue;
                parts[trial.count++] =
                    (lw_trial_part){&task->method, &task->plan.repeats[repeat],
                                    lw_outcome_of(&task->outcomes, layer, (*scored)++)};
            }
            parts += trial.count;
            if (trial.count > 0) list->trials[list->count++] = trial;
        }
    }
}

static lw_status run_cohort(cohort *c, lw_checkpoint *checkpoint, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t most = 0;
    lw_trial_list list = {.fitting = INFINITY, .stage = "analysing", .checkpoint = checkpoint};
    for (int64_t k = 0; k < c->count; k++) {
        most += c->layers * c->tasks[k]->outcomes.repeats;
        list.fitting = fmin(list.fitting, c->tasks[k]->fitting);
    }
    lw_trial_part *parts = LW_NEW(&pool, lw_trial_part, most);
    list.trials = LW_NEW(&pool, lw_trial, most);
    c->wanted = LW_NEW(&pool, int64_t, c->count * c->layers);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < c->count * c->layers; i++) c->wanted[i] = c->tasks[0]->plan.count;
    for (list_trials(c, parts, &list); list.count > 0; list_trials(c, parts, &list)) {
        LW_TRY(lw_schedule_run(&list, err));
        list.stage = "breaking ties";
        for (int64_t k = 0; k < c->count; k++) {
            lw_verdict_reach(&c->tasks[k]->verdict);
            LW_TRY(choose_contenders(c->tasks[k], c->wanted + k * c->layers, err));
        }
    }
    return LW_OK;
}

lw_status lw_rounds_run(lw_task_run *tasks, int64_t count, lw_checkpoint *checkpoint,
                        lw_error *err) {
    LW_LOCAL_POOL(pool);
    bool *done = LW_NEW(&pool, bool, count);
    cohort c = {lw_pool_zeroed(&pool, count, sizeof(void *)), .layers = tasks->outcomes.layers};
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t first = 0; first < count; first++) {
        if (done[first]) continue;
        c.count = 0;
        for (int64_t k = first; k < count; k++)
            if (k == first || (!done[k] && draw_alike(&tasks[first], &tasks[k])))
                done[k] = true, c.tasks[c.count++] = &tasks[k];
        LW_TRY(run_cohort(&c, checkpoint, err));
    }
    return LW_OK;
}
