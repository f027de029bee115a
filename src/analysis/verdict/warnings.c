/* A rule returns a sentence, or JSON null where it does not apply. */
#include "analysis/verdict/warnings.h"

#include <inttypes.h>

typedef struct {
    const lw_row_plan *plan;
    const lw_analysis_method *method;
    const lw_layer_verdict *verdict;
    const lw_array *array;
    lw_outcome outcome;
} subject;

static bool is_constant(const subject *it) {
    return it->outcome.diagnostics->varying == 0;
}

static json_t *constant_layer(const subject *it) {
    if (!is_constant(it)) return json_null();
    return json_string(
        "the layer is constant: all rows are the same, so it says nothing of the labels");
}

static json_t *flattered_spectrum(const subject *it) {
    if (it->verdict->has_figures || !it->method->spectrum || !it->verdict->signal)
        return json_null();
    return lw_json_format(
        "noise and components are left out: no row is held out for them, and %s flatter them here",
        it->plan->repeats->spectral.groups.largest > 1 ? "related rows" : "rare classes");
}

static json_t *zero_width(const subject *it) {
    if (is_constant(it) || !it->outcome.figures->skipped_zeros) return json_null();
    return json_string(
        "so many distances are zero that a kernel width was taken from the others alone");
}

static json_t *huge_unit(const subject *it) {
    const lw_diagnostics *found = it->outcome.diagnostics;
    double share = found->largest_share;
    if (it->method->scaling != LW_UNSCALED || found->varying < 2 || share < 0.25 ||
        share * (found->varying - 1) < 100 * (1 - share))
        return json_null();
    return lw_json_format("the unit in %s, counted from 1, holds %.0f%% of the variance and drowns "
                          "the others; without --unscaled it is capped",
                          lw_array_column_title(it->array, (int64_t)found->largest).text,
                          100 * share);
}

static json_t *huge_row(const subject *it) {
    const lw_diagnostics *found = it->outcome.diagnostics;
    if (is_constant(it) || found->farthest_ratio <= 400) return json_null();
    return lw_json_format("row %" PRId64 ", counted from 1, lies over 20 times as far from the "
                          "mean as the others; check that sample",
                          lw_array_stored_row(it->array, (int64_t)found->farthest) + 1);
}

static json_t *small_classes(const subject *it) {
    const lw_sampling *sampling = &it->plan->source.sampling;
    const lw_labels *labels = &it->plan->data->labels;
    if (!labels->classes) return json_null();
    if (sampling->kind == LW_DRAW_CLASSES)
        return lw_json_format("there are too many classes (%" PRId64 ") for %" PRId64
                              " samples, so a subsample draws whole classes, about %" PRId64
                              " of them, and the figures are for that smaller task; raise "
                              "--samples to keep them all",
                              sampling->classes, sampling->size,
                              it->plan->repeats->scored.y.columns);
    if (it->method->spectrum && sampling->classes > LW_MAX(sampling->size / LW_ROWS_PER_CLASS, 2))
        return lw_json_format("with %" PRId64 " classes in %" PRId64
                              " samples, the noise looks higher than it is",
                              sampling->classes, sampling->size);
    if (it->method->metric != LW_BALANCED_ACCURACY || sampling->rarest_rows >= LW_ROWS_PER_CLASS)
        return json_null();
    return lw_json_format("the class '%s' has only %" PRId64 " row%s, and weighs as much as any",
                          labels->names[sampling->rarest], sampling->rarest_rows,
                          sampling->rarest_rows == 1 ? "" : "s");
}

void lw_warnings_add(const lw_row_plan *plan, const lw_verdict *verdict, int64_t layer,
                     json_t *warnings, bool *failed) {
    json_t *(*const rules[])(const subject *) = {constant_layer, flattered_spectrum, zero_width,
                                                 huge_unit,      huge_row,           small_classes};
    for (int64_t rule = 0; rule < LW_COUNT(rules); rule++) {
        json_t *sentence = json_null();
        for (int64_t repeat = 0; json_is_null(sentence) && repeat < verdict->repeats; repeat++)
            sentence = rules[rule](&(subject){plan, verdict->method, &verdict->layers[layer],
                                              plan->data->layers->items[layer].array,
                                              lw_outcome_of(verdict->outcomes, layer, repeat)});
        if (!json_is_null(sentence)) lw_json_add(warnings, sentence, failed);
    }
}
