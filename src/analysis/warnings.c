/* The situations in which the figures mislead, each with its remedy. A rule returns a sentence, or
 * JSON null where it does not apply. */
#include <inttypes.h>
#include <math.h>

#include "analysis/study.h"

typedef struct {
    const lw_study *study;
    const lw_array *array;
    const lw_trial *trial;
    const int64_t *rows;
} subject;

static bool is_constant(const subject *it) {
    return it->trial->facts.scaling.features.varying == 0;
}

static json_t *constant_layer(const subject *it) {
    if (!is_constant(it)) return json_null();
    return json_string(
        "the layer is constant: all rows are the same, so it says nothing of the labels");
}

static json_t *repeated_rows(const subject *it) {
    int64_t repeated = it->trial->facts.repeated, n = it->trial->facts.pairs.rows;
    /* In very few dimensions, some rows coincide by chance. */
    if (is_constant(it) || repeated <= (it->array->columns < 4 ? n / 100 : 0)) return json_null();
    const char *rows = it->trial->landmarks ? "landmark rows" : "rows";
    if (it->study->settings.unique)
        return lw_json_format("%" PRId64 " of %" PRId64
                              " %s differ as samples, but coincide with another in this layer, as "
                              "when units saturate",
                              repeated, n, rows);
    return lw_json_format(
        "%" PRId64 " of %" PRId64
        " %s are duplicates of another row, to rounding. If samples were repeated along with "
        "their labels, the noise looks lower than it is; --unique keeps each once, and --groups "
        "averages them",
        repeated, n, rows);
}

static json_t *zero_width(const subject *it) {
    if (is_constant(it) || !it->trial->skipped_zeros) return json_null();
    return json_string(
        "so many distances are zero that a kernel width was taken from the others alone");
}

static json_t *huge_unit(const subject *it) {
    const lw_feature_summary *facts = &it->trial->facts.scaling.features;
    double share = facts->largest_variance / facts->total_variance;
    if (facts->varying < 2 || share < 0.25 ||
        share * (double)(facts->varying - 1) < 100 * (1 - share))
        return json_null();
    return lw_json_format(
        "the unit in %s, counted from 1, holds %.0f%% of the variance and drowns the others; "
        "--standardize evens them out",
        lw_array_column_title(it->array, facts->largest).text, 100 * share);
}

static json_t *huge_row(const subject *it) {
    const lw_distances *facts = &it->trial->facts;
    /* A far row drags the mean along, by 1 / n of its distance; take that out of the others. */
    double n = (double)facts->pairs.rows, far = facts->farthest_square * pow(n / (n - 1), 2);
    double others = (facts->mean_square * n - far * (n - 1) / n) / (n - 1);
    if (is_constant(it) || far <= 400 * others || facts->repeated > facts->pairs.rows / 2)
        return json_null();
    return lw_json_format("row %" PRId64 ", counted from 1, lies over 20 times as far from the "
                          "mean as the others; check that sample",
                          lw_study_origin(it->study, it->rows[facts->farthest]) + 1);
}

static json_t *small_classes(const subject *it) {
    const lw_sampling *plan = &it->study->sampling;
    const lw_labels *labels = &it->study->data.labels;
    if (!labels->classes) return json_null();
    if (plan->whole_classes)
        return lw_json_format(
            "there are too many classes (%" PRId64 ") for %" PRId64
            " samples, so each repeat draws whole classes, about %" PRId64
            " of them, and the figures are for that smaller task; raise --samples to keep them "
            "all%s",
            plan->classes, plan->size, it->study->repeats[0].targets.y.columns,
            plan->available < LW_ROWS_PER_CLASS * plan->classes
                ? ". With so few rows in a class, the noise looks higher than it is"
                : "");
    if (plan->rarest_rows >= LW_ROWS_PER_CLASS) return json_null();
    if (plan->size < LW_ROWS_PER_CLASS * plan->classes)
        return lw_json_format(
            "the %" PRId64
            " classes average under %d rows each, so the noise looks higher than it is; "
            "add rows or merge classes",
            plan->classes, LW_ROWS_PER_CLASS);
    return lw_json_format("the rare class '%s' has %" PRId64 " of the %" PRId64
                          " rows, under %d, so the figures hardly "
                          "depend on it; --balance draws the classes equally",
                          labels->names[plan->rarest], plan->rarest_rows, plan->size,
                          LW_ROWS_PER_CLASS);
}

void lw_layer_warnings(const lw_study *study, int64_t layer, json_t *warnings, bool *failed) {
    json_t *(*const rules[])(const subject *) = {constant_layer, repeated_rows, zero_width,
                                                 huge_unit,      huge_row,      small_classes};
    for (int64_t rule = 0; rule < LW_COUNT(rules); rule++) {
        json_t *sentence = json_null();
        for (int64_t repeat = 0; json_is_null(sentence) && repeat < study->settings.repeats;
             repeat++)
            sentence = rules[rule](&(subject){study, study->data.layers->items[layer].array,
                                              lw_study_trial(study, layer, repeat),
                                              study->repeats[repeat].rows});
        if (!json_is_null(sentence)) lw_json_add(warnings, sentence, failed);
    }
}
