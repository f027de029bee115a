/* The similarity map of an analysis: `compare` with its defaults, on part of the first subsample.
 */
#include "analysis/measures/measure.h"
#include "base/error.h"
#include "base/random.h"
#include "compare/comparison.h"

enum { MOST_ROWS = 1000 };

static lw_status measure(const lw_run_input *input, lw_error *err) {
    lw_result *result = input->result;
    const lw_subsample *drawn = input->subsample;
    const lw_layers *layers = input->subsample->data->layers;
    if (layers->count < 2) return LW_OK;
    int64_t n = LW_MIN(drawn->rows.count, MOST_ROWS),
            *rows = LW_NEW(input->pool, int64_t, drawn->rows.count);
    if (!rows) return lw_fail_memory(err);
    lw_random random = lw_random_stream(input->method->job->seed, "similarity", 0);
    lw_random_permutation(&random, rows, drawn->rows.count);
    for (int64_t i = 0; i < n; i++) rows[i] = drawn->rows.at[rows[i]];

    lw_comparison comparison = {
        .layers = layers,
        .sample = lw_method_sample(input->method, NULL, NULL, (lw_items){rows, n}),
        .rank = lw_comparison_rank(n),
        .quantile = 0.1,
        .settings = {LW_SOLVER_EXACT, LW_UNSET},
        .job = input->method->job};
    lw_status status = lw_comparison_begin(&comparison, 1, err);
    if (status == LW_OK) status = lw_comparison_add(&comparison, rows, err);
    if (status == LW_OK) {
        json_t *similarity = lw_result_set(result, "similarity", json_object());
        lw_json_set(similarity, "samples", json_integer(n), &result->failed);
        lw_json_set(similarity, "rank", json_integer(comparison.rank), &result->failed);
        lw_comparison_write(&comparison, similarity, &result->failed);
        lw_comparison_findings(&comparison, result);
    }
    lw_comparison_free(&comparison);
    return status;
}

const lw_measure lw_measure_similarity = {.in_report = true, .of_run = measure};
