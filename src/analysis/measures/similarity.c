#include "analysis/measures/similarity.h"

#include "analysis/measures/measure.h"
#include "base/error.h"
#include "base/random.h"
#include "compare/comparison.h"

enum { MOST_ROWS = 1000 };

lw_status lw_similarity_add(const lw_analysis_method *method, const lw_layers *layers,
                            lw_items drawn, lw_result *result, double *to_previous, lw_error *err) {
    LW_LOCAL_POOL(pool);
    if (layers->count < 2) return LW_OK;
    int64_t n = LW_MIN(drawn.count, MOST_ROWS), *rows = LW_NEW(&pool, int64_t, drawn.count);
    if (!rows) return lw_fail_memory(err);
    lw_random random = lw_random_stream(method->job->seed, "similarity", 0);
    lw_random_permutation(&random, rows, drawn.count);
    for (int64_t i = 0; i < n; i++) rows[i] = drawn.at[rows[i]];

    lw_comparison comparison = {.layers = layers,
                                .sample = lw_method_sample(method, NULL, NULL, (lw_items){rows, n}),
                                .rank = lw_comparison_rank(n),
                                .quantile = 0.1,
                                .settings = {LW_SOLVER_EXACT, LW_UNSET},
                                .job = method->job};
    lw_status status = lw_comparison_begin(&comparison, 1, err);
    if (status == LW_OK) status = lw_comparison_add(&comparison, rows, err);
    if (status == LW_OK) {
        json_t *similarity = lw_result_set(result, "similarity", json_object());
        lw_json_set(similarity, "samples", json_integer(n), &result->failed);
        lw_json_set(similarity, "rank", json_integer(comparison.rank), &result->failed);
        lw_comparison_write(&comparison, similarity, &result->failed);
        lw_comparison_findings(&comparison, result);
        for (int64_t i = 1; to_previous && i < layers->count; i++)
            to_previous[i] = comparison.cka[i * layers->count + i - 1].mean;
    }
    lw_comparison_free(&comparison);
    return status;
}

static lw_status measure(const lw_run_input *input, lw_error *err) {
    return lw_similarity_add(input->method, input->subsample->data->layers, input->subsample->rows,
                             input->result, NULL, err);
}

const lw_measure lw_measure_similarity = {.in_report = true, .of_run = measure};
