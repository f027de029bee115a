#include "analysis/summary.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/measures/table.h"
#include "analysis/verdict/findings.h"
#include "analysis/verdict/models.h"
#include "analysis/verdict/warnings.h"
#include "data/moments.h"
#include "kernel/spectra/widths.h"

/* A layer's object in the making. */
typedef struct {
    const lw_verdict *verdict;
    int64_t layer;
    lw_outcome first;
    json_t *object;
    bool *failed;
} entry;

/* Over the repeats, of the number that lies at `number` in the first outcome. */
static lw_moments moments_of(const entry *e, const double *number) {
    lw_moments moments = {0};
    for (int64_t repeat = 0; repeat < e->verdict->repeats; repeat++)
        lw_moments_add(&moments, lw_outcome_of(e->verdict->outcomes, e->layer, repeat)
                                     .numbers[number - e->first.numbers]);
    return moments;
}

static void set_both(const entry *e, const char *key, json_t *mean, json_t *spread) {
    char spread_key[64];
    snprintf(spread_key, sizeof spread_key, "%s_sd", key);
    lw_json_set(e->object, key, mean, e->failed);
    lw_json_set(e->object, spread_key, spread, e->failed);
}

/* The mean and the spread of one number, or of a list of `length`. */
static void add_numbers(const entry *e, const char *key, const double *numbers, int64_t length) {
    lw_moments moments = moments_of(e, numbers);
    if (length == 0) {
        set_both(e, key, lw_json_real(moments.mean), lw_json_real(lw_moments_deviation(&moments)));
        return;
    }
    json_t *means = json_array(), *spreads = moments.count > 1 ? json_array() : json_null();
    for (int64_t k = 0; k < length; k++) {
        moments = moments_of(e, numbers + k);
        lw_json_add(means, lw_json_real(moments.mean), e->failed);
        if (moments.count > 1)
            lw_json_add(spreads, lw_json_real(lw_moments_deviation(&moments)), e->failed);
    }
    set_both(e, key, means, spreads);
}

static void add_measure(void *context, const char *key, int64_t place, int64_t length) {
    const entry *e = context;
    add_numbers(e, key, e->first.measures + place, length);
}

static void add_width(const entry *e, int index, json_t *object) {
    const lw_analysis_method *method = e->verdict->method;
    const lw_figures *width = &e->first.widths[index];
    bool is_double = moments_of(e, &width->is_double).mean > 0;
    lw_json_set(
        object, "quantile",
        lw_json_real(lw_kernel_has_width(method->kernel) ? method->quantiles.values[index] : NAN),
        e->failed);
    lw_json_set(object, "precision", json_string(is_double ? "float64" : "float32"), e->failed);
    lw_json_set(object, "dimension", lw_json_real(moments_of(e, &width->dimension).mean),
                e->failed);
    lw_json_set(object, "noise", lw_json_real(moments_of(e, &width->noise).mean), e->failed);
    lw_json_set(object, "estimated_error",
                lw_json_real(moments_of(e, &width->estimated_error).mean), e->failed);
}

/* The largest over the repeats; NaN where the spectrum is exact, or was not taken. */
static double approximation_error(const lw_verdict *verdict, int64_t layer) {
    double error = NAN;
    for (int64_t repeat = 0; verdict->method->spectrum && repeat < verdict->repeats; repeat++)
        error = fmax(error,
                     lw_outcome_of(verdict->outcomes, layer, repeat).figures->approximation_error);
    return error;
}

/* Without signal there is nothing to explain; a figure that was not taken, or would flatter, is
 * null. */
static void add_figures(const entry *e) {
    const lw_layer_verdict *v = &e->verdict->layers[e->layer];
    const lw_analysis_method *method = e->verdict->method;
    const lw_figures *f = e->first.figures;
    const struct {
        const char *key;
        const double *number;
        double without_signal;
    } figures[] = {{"dimension", &f->dimension, 0},
                   {"components", &f->components, 0},
                   {"noise", &f->noise, 1},
                   {"estimated_error", &f->estimated_error, 1},
                   {"auc", &f->auc, NAN}};
    for (int64_t k = 0; k < LW_COUNT(figures); k++) {
        if (method->spectrum && !v->signal && !isnan(figures[k].without_signal))
            set_both(e, figures[k].key, json_real(figures[k].without_signal),
                     lw_json_real(e->verdict->repeats > 1 ? 0 : NAN));
        else if (v->has_figures)
            add_numbers(e, figures[k].key, figures[k].number, 0);
        else
            set_both(e, figures[k].key, json_null(), json_null());
    }
    lw_json_set(e->object, "dimension_at_least",
                json_boolean(v->signal && v->has_figures && moments_of(e, &f->at_edge).mean > 0),
                e->failed);
    lw_json_set(e->object, "approximation_error",
                lw_json_real(approximation_error(e->verdict, e->layer)), e->failed);
    json_t *widths = lw_json_set(e->object, "widths", json_array(), e->failed);
    for (int i = 0; v->has_figures && i < method->quantiles.count; i++)
        add_width(e, i, lw_json_add(widths, json_object(), e->failed));
    if (v->has_figures)
        add_numbers(e, "curve", e->first.curve, method->rank + 1);
    else
        set_both(e, "curve", json_null(), json_null());
}

static void set_estimate(const entry *e, const char *key, lw_estimate estimate) {
    char error_key[64];
    snprintf(error_key, sizeof error_key, "%s_se", key);
    lw_json_set(e->object, key, lw_json_real(estimate.mean), e->failed);
    lw_json_set(e->object, error_key, lw_json_real(estimate.error), e->failed);
}

static void add_score(const entry *e, const lw_test_set *test) {
    const lw_verdict *verdict = e->verdict;
    const lw_layer_verdict *v = &verdict->layers[e->layer];
    set_estimate(e, "score", v->score);
    lw_json_set(e->object, "p_value", lw_json_real(v->p_value), e->failed);
    lw_json_set(e->object, "signal", json_boolean(v->signal), e->failed);
    lw_json_set(e->object, "subsamples", json_integer(verdict->outcomes->counts[e->layer]),
                e->failed);
    if (test) set_estimate(e, "test_score", test->scores[e->layer]);
    if (!verdict->baselines) return;
    int64_t baseline = verdict->baselines[e->layer];
    set_estimate(e, "gain",
                 baseline < 0 ? (lw_estimate){NAN, NAN}
                              : lw_outcomes_difference(verdict->outcomes, e->layer, baseline,
                                                       verdict->first->scored.groups.count));
}

/* Each numeric target's score and penalty in each layer, and its best layer: as keys, and for
 * several targets also as arrays with a row for each. */
static void add_targets(const lw_outcomes *outcomes, lw_result *result, json_t **entries) {
    LW_LOCAL_POOL(pool);
    int64_t count = outcomes->targets, layers = outcomes->layers;
    lw_matrix scores = lw_matrix_new(&pool, LW_FLOAT64, layers, count);
    result->failed |= pool.failed;
    for (int64_t i = 0; !pool.failed && i < layers; i++) {
        double *mean = lw_matrix_row(scores, i);
        for (int64_t repeat = 0; repeat < outcomes->counts[i]; repeat++)
            for (int64_t j = 0; j < count; j++)
                mean[j] += lw_outcome_of(outcomes, i, repeat).target_scores[j] /
                           (double)outcomes->counts[i];
        lw_json_set(entries[i], "target_scores", lw_json_reals(mean, count), &result->failed);
        lw_json_set(entries[i], "target_penalties",
                    lw_json_reals(lw_outcome_of(outcomes, i, 0).target_penalties, count),
                    &result->failed);
    }
    if (count < 2 || pool.failed) return;
    json_t *list = lw_result_set(result, "target_best", json_array());
    lw_array *arrays[] = {
        lw_result_add_array(result, "target_best", LW_INT64, count, 1),
        lw_result_add_array(result, "target_scores", LW_FLOAT64, count, layers),
        lw_result_add_array(result, "target_penalties", LW_FLOAT64, count, layers)};
    for (int64_t j = 0; !result->failed && j < count; j++) {
        int64_t best = 0;
        for (int64_t i = 0; i < layers; i++) {
            if (lw_matrix_get(scores, i, j) > lw_matrix_get(scores, best, j)) best = i;
            ((double *)arrays[1]->data)[j * layers + i] = lw_matrix_get(scores, i, j);
            ((double *)arrays[2]->data)[j * layers + i] =
                lw_outcome_of(outcomes, i, 0).target_penalties[j];
        }
        ((int64_t *)arrays[0]->data)[j] = isnan(lw_matrix_get(scores, best, j)) ? -1 : best;
        lw_json_add(list, isnan(lw_matrix_get(scores, best, j)) ? json_null() : json_integer(best),
                    &result->failed);
    }
}

/* Columns without names are numbered from 1. */
static bool has_names(const lw_labels *labels) {
    for (int64_t j = 0; j < labels->columns; j++)
        if (lw_parse_real(labels->names[j], NULL) != (double)(j + 1)) return true;
    return false;
}

static bool ranks_before(const lw_verdict *verdict, int64_t layer, int64_t other) {
    return other != verdict->best &&
           (layer == verdict->best ||
            verdict->layers[layer].score.mean > verdict->layers[other].score.mean);
}

/* Each model with its best layer, the best first. */
static void add_models(const lw_layers *layers, const lw_verdict *verdict, lw_result *result) {
    LW_LOCAL_POOL(pool);
    lw_partition models = lw_models_of(layers, &pool);
    int64_t *ranking = LW_NEW(&pool, int64_t, models.count);
    bool *failed = &result->failed;
    *failed |= pool.failed;
    if (pool.failed || models.count < 2) return;
    for (int64_t model = 0; model < models.count; model++) {
        const int64_t *members = lw_group_members(&models, model);
        int64_t best = *members, place = model;
        for (int64_t k = 1; k < lw_group_size(&models, model); k++)
            if (ranks_before(verdict, members[k], best)) best = members[k];
        for (; place > 0 && ranks_before(verdict, best, ranking[place - 1]); place--)
            ranking[place] = ranking[place - 1];
        ranking[place] = best;
    }
    json_t *list = lw_result_set(result, "models", json_array());
    for (const int64_t *best = ranking; best < ranking + models.count; best++) {
        const char *name = layers->items[*best].name;
        json_t *model = lw_json_add(list, json_object(), failed);
        lw_json_set(model, "name", lw_json_format("%.*s", lw_model_name_length(name), name),
                    failed);
        lw_json_set(model, "best", lw_json_string(name), failed);
        lw_json_set(model, "score", lw_json_real(verdict->layers[*best].score.mean), failed);
    }
}

static void add_solver(const lw_verdict *verdict, lw_result *result) {
    const lw_solver *solver = &verdict->method->solver;
    double error = NAN;
    for (int64_t i = 0; i < verdict->outcomes->layers; i++)
        error = fmax(error, approximation_error(verdict, i));
    int64_t landmarks = solver->landmarks ? solver->landmarks : isnan(error) ? 0 : solver->fallback;
    char accuracy[64] = "";
    if (!isnan(error))
        snprintf(accuracy, sizeof accuracy, "; the error in e(d) is about %.4f", error);
    lw_solver_record(landmarks, result);
    if (landmarks)
        lw_result_note(result, "solved by Nyström's approximation, from %" PRId64 " landmarks%s%s",
                       landmarks, solver->landmarks ? "" : ", where float64 did not fit", accuracy);
    else if (!lw_is_small_problem(verdict->first->scored.rows.count))
        lw_result_note(result, "solved exactly");
}

/* Sorted rows and a drifting recording look alike, and only the second may be taken on trust. */
static void note_reversal(const lw_row_plan *plan, const lw_verdict *verdict, lw_result *result) {
    bool below = plan->dependence.kind == LW_HOLD_OUT_STRETCHES && plan->data->labels.classes;
    for (int64_t i = 0; below && i < plan->data->layers->count; i++)
        below = verdict->layers[i].score.mean + verdict->layers[i].score.error < verdict->chance;
    if (below)
        lw_result_note(result, "every layer is below guessing, as what holds in one stretch is "
                               "reversed in others; if the rows are only sorted, and were not "
                               "recorded in this order, give --held-out rows");
}

static void add_verdict(const lw_row_plan *plan, const lw_verdict *verdict, lw_result *result) {
    const lw_layers *layers = plan->data->layers;
    int64_t further = 0;
    lw_result_set(result, "best", lw_json_string(lw_layers_name(layers, verdict->best)));
    json_t *tied = lw_result_set(result, "tied", json_array());
    for (int64_t i = 0; i < layers->count; i++) {
        further += verdict->outcomes->counts[i] > verdict->repeats;
        if (verdict->layers[i].tied)
            lw_json_add(tied, lw_json_string(layers->items[i].name), &result->failed);
    }
    if (further)
        lw_result_note(result,
                       "%" PRId64
                       " layers were close, so their scores are means over up to %" PRId64
                       " subsamples",
                       further, plan->count);
}

static void add_refinement(const lw_layers *layers, const lw_refinement *refinement,
                           lw_result *result) {
    bool *failed = &result->failed;
    json_t *refined =
        lw_result_set(result, "refined", refinement->probe ? json_object() : json_null());
    if (!refinement->probe) {
        lw_result_note(result, "fewer than two layers have signal, so there is nothing to refine");
        return;
    }
    lw_json_set(refined, "probe", json_string(refinement->probe), failed);
    lw_json_set(refined, "samples", json_integer(refinement->samples), failed);
    json_t *list = lw_json_set(refined, "layers", json_array(), failed);
    for (int i = 0; i < 2; i++) {
        json_t *layer = lw_json_add(list, json_object(), failed);
        lw_json_set(layer, "name", lw_json_string(layers->items[refinement->layers[i]].name),
                    failed);
        lw_json_set(layer, "error", lw_json_real(refinement->errors[i]), failed);
    }
}

void lw_summarise(const lw_conclusions *all, lw_result *result, json_t **entries) {
    const lw_row_plan *plan = all->plan;
    const lw_verdict *verdict = all->verdict;
    static const char *const held_out[] = {"rows", "groups", "stretches"};
    const lw_dataset *data = plan->data;
    bool *failed = &result->failed;
    lw_result_notes(result, data->layers->notes);
    lw_result_set(result, "samples", json_integer(plan->source.sampling.size));
    lw_result_set(result, "rows", json_integer(plan->source.sampling.available));
    lw_result_set(result, "spectrum_samples",
                  verdict->method->spectrum ? json_integer(plan->repeats->spectral.rows.count)
                                            : json_null());
    lw_result_set(result, "task", json_string(lw_task_name(data->labels.task)));
    lw_result_set(result, "labels_read_as", lw_json_string(data->labels.description));
    lw_result_set(result, "metric", json_string(lw_metric_key(verdict->method->metric)));
    lw_result_set(result, "chance", lw_json_real(verdict->chance));
    lw_result_set(result, "held_out", json_string(held_out[plan->dependence.kind]));
    lw_result_set(result, "held_out_count", json_integer(plan->dependence.groups.count));
    add_solver(verdict, result);
    add_verdict(plan, verdict, result);
    note_reversal(plan, verdict, result);
    add_models(data->layers, verdict, result);
    if (all->baseline) lw_result_set(result, "baseline", lw_json_string(all->baseline));
    if (all->refinement) add_refinement(data->layers, all->refinement, result);
    if (all->test) {
        for (const char *note = NULL; (note = lw_notes_next(all->test->data.layers->notes, note));)
            lw_result_note(result, "in the test set: %s", note);
        lw_result_set(result, "test_samples", json_integer(all->test->data.rows));
        lw_result_set(result, "test_chance", lw_json_real(all->test->chance));
    }
    lw_result_set(result, "findings", json_array());
    lw_findings_add(verdict, result);
    json_t *layers = lw_result_set(result, "layers", json_array());
    for (int64_t i = 0; i < data->layers->count; i++) {
        const lw_layer *named = &data->layers->items[i];
        entries[i] = lw_json_add(layers, json_object(), failed);
        entry e = {verdict, i, lw_outcome_of(verdict->outcomes, i, 0), entries[i], failed};
        lw_json_set(e.object, "name", lw_json_string(named->name), failed);
        lw_json_set(e.object, "features", json_integer(named->array->columns), failed);
        add_score(&e, all->test);
        add_figures(&e);
        lw_measures_list(verdict->method, add_measure, &e);
        lw_warnings_add(plan, verdict, i, lw_json_set(e.object, "warnings", json_array(), failed),
                        failed);
    }
    if (verdict->outcomes->targets) add_targets(verdict->outcomes, result, entries);
    if (verdict->outcomes->targets > 1 && has_names(&data->labels))
        lw_result_set(result, "target_names",
                      lw_result_strings(result, data->labels.names, data->labels.columns));
}
