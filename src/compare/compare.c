/* lw_compare: checks the two lists of layers as one, draws the subsamples, and writes the result.
 */
#include <inttypes.h>

#include <layerwise/analysis.h>

#include "base/error.h"
#include "compare/comparison.h"
#include "compare/settings.h"
#include "data/rows/averaging.h"
#include "data/rows/subsample.h"
#include "kernel/distances.h"
#include "kernel/settings.h"
#include "kernel/spectra/widths.h"

enum { FEWEST_ROWS = 4, DEFAULT_REPEATS = 5 };

typedef struct {
    int64_t samples, repeats, rank;
    double quantile;
    int kernel, precision;
    bool standardize, center_kernel;
    const lw_array *groups;
    lw_solver_settings solver;
    lw_dataset_settings data;
} compare_settings;

#define AT(member) offsetof(compare_settings, member)

const lw_setting lw_compare_table[] = {
    {"samples", LW_SET_INTEGER, AT(samples), "N|all", "2000",
     "rows to compare, the same for every layer", FEWEST_ROWS, INFINITY},
    {"repeats", LW_SET_INTEGER, AT(repeats), "N", NULL,
     "subsamples to average (default: 5, or 1 if all rows are used)", 1, 10000},
    {"rank", LW_SET_INTEGER, AT(rank), "N|all", NULL,
     "components to compare (default: a tenth of the samples, at most 100)", 1, INFINITY},
    {"quantiles", LW_SET_REAL, AT(quantile), "Q", "0.1",
     "the kernel's width, as a quantile of the distances", 0, 1},
    LW_KERNEL_SETTINGS(compare_settings),
    {"groups", LW_SET_ARRAY, AT(groups), "ARRAY", NULL,
     "each row's stimulus; its repeats are averaged"},
    LW_GROUP(compare_settings, solver, lw_solver_table),
    LW_GROUP(compare_settings, data, lw_missing_table),
    {0},
};

typedef struct {
    compare_settings settings;
    lw_job job;
    const lw_layers *layers, *with;
    lw_layers *joined;
    lw_dataset data;
    lw_sampling sampling;
    lw_comparison comparison;
    lw_pool pool;
} compare_run;

/* Two models often name their layers alike; messages then tell the second's by a suffix. */
static lw_status join(compare_run *r, const lw_layers *more, lw_error *err) {
    lw_notes_extend(&r->joined->notes, more->notes);
    for (int64_t i = 0; i < more->count; i++) {
        const char *name = more->items[i].name;
        while (name && lw_layers_find(r->joined, name) >= 0)
            name = lw_pool_format(&r->pool, "%s (--with)", name);
        if (!name) return lw_fail_memory(err);
        LW_TRY(lw_layers_add(r->joined, name, more->items[i].array, err));
    }
    return LW_OK;
}

static lw_status average_groups(compare_run *r, bool kernels, lw_error *err) {
    lw_partition groups = lw_partition_rows(&r->data.groups, NULL, r->data.rows, &r->pool);
    if (r->pool.failed) return lw_fail_memory(err);
    lw_dataset rows = r->data;
    lw_status status = lw_dataset_average(&rows, &groups, kernels, &r->pool, &r->data, err);
    if (status == LW_OK) {
        lw_notes_extend(&r->data.layers->notes, rows.layers->notes);
        lw_note(&r->data.layers->notes,
                "the %" PRId64 " rows were averaged into %" PRId64 ", one for each group",
                rows.rows, groups.count);
    }
    lw_dataset_free(&rows);
    return status;
}

static lw_status prepare(compare_run *r, lw_error *err) {
    const compare_settings *s = &r->settings;
    bool kernels = s->kernel == LW_KERNEL_PRECOMPUTED;
    if (!r->layers || r->layers->count == 0 || (r->with && r->with->count == 0))
        return lw_fail(err, LW_ERR_DATA, "there is no layer to compare");
    if (kernels && s->standardize)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--standardize needs features, which a precomputed kernel does not have");
    r->joined = lw_layers_create();
    if (!r->joined) return lw_fail_memory(err);
    LW_TRY(join(r, r->layers, err));
    if (r->with) LW_TRY(join(r, r->with, err));
    LW_TRY(lw_dataset_prepare(r->joined, NULL, s->groups, &s->data, &r->data, err));
    for (const lw_layer *layer = r->data.layers->items;
         kernels && layer < r->data.layers->items + r->data.layers->count; layer++)
        LW_TRY(lw_precomputed_check(layer->array, layer->name, err));
    return s->groups ? average_groups(r, kernels, err) : LW_OK;
}

static lw_status resolve_sizes(compare_run *r, lw_error *err) {
    compare_settings *s = &r->settings;
    r->sampling = (lw_sampling){r->data.rows, s->samples};
    LW_TRY(lw_sampling_plan(&r->sampling, &r->pool, err));
    int64_t n = s->samples = r->sampling.size;
    if (n < FEWEST_ROWS)
        return lw_fail_in(err, LW_ERR_DATA, r->layers->items[0].array->file,
                          "a comparison needs at least %d rows, and there are %" PRId64,
                          FEWEST_ROWS, n);
    s->repeats = n == r->data.rows ? 1 : s->repeats == LW_UNSET ? DEFAULT_REPEATS : s->repeats;
    s->rank = s->rank == LW_UNSET ? lw_comparison_rank(n) : LW_MIN(s->rank, n);
    r->comparison = (lw_comparison){
        .layers = r->data.layers,
        .split = r->with ? r->layers->count : 0,
        .sample = {.count = n, s->standardize, s->kernel, s->center_kernel},
        .rank = s->rank,
        .quantile = s->quantile,
        .always_double = s->precision == LW_PRECISION_DOUBLE,
        .in_full = true,
        .settings = s->solver,
        .job = &r->job,
    };
    return lw_comparison_begin(&r->comparison, s->repeats, err);
}

static void set_names(lw_result *result, const char *key, const lw_layers *layers) {
    json_t *names = lw_result_set(result, key, json_array());
    for (int64_t i = 0; i < layers->count; i++)
        lw_json_add(names, lw_json_string(layers->items[i].name), &result->failed);
}

static void write_result(const compare_run *r, lw_result *result) {
    const lw_layers *all = r->data.layers;
    lw_result_notes(result, all->notes);
    for (int64_t i = 0; i < all->count; i++)
        if (r->comparison.constant[i])
            lw_result_note(result, "layer '%s' is constant, so its likeness to others is undefined",
                           all->items[i].name);
    lw_result_set(result, "samples", json_integer(r->settings.samples));
    lw_result_set(result, "available", json_integer(r->data.rows));
    lw_solver_record(r->comparison.solver.landmarks, result);
    lw_result_set(result, "approximation_error", lw_json_real(r->comparison.straying));
    if (r->comparison.solver.landmarks)
        lw_result_note(result,
                       "solved by Nyström's approximation, from %" PRId64
                       " landmarks; the error in an overlap is about %.3f. "
                       "CKA and RSA are those of the landmarks",
                       r->comparison.solver.landmarks, r->comparison.straying);
    else if (!lw_is_small_problem(r->settings.samples))
        lw_result_note(result, "solved exactly");
    lw_result_set(result, "between", json_boolean(r->with));
    set_names(result, "rows", r->layers);
    set_names(result, "columns", r->with ? r->with : r->layers);
    lw_result_set(result, "findings", json_array());
    lw_comparison_findings(&r->comparison, result);
    lw_comparison_write(&r->comparison, result->json, &result->failed);
}

static lw_status run_comparison(compare_run *r, lw_result **result, lw_error *err) {
    LW_TRY(prepare(r, err));
    LW_TRY(resolve_sizes(r, err));
    int64_t *rows = LW_NEW(&r->pool, int64_t, r->settings.samples);
    if (!rows) return lw_fail_memory(err);
    for (int64_t repeat = 0; repeat < r->settings.repeats; repeat++) {
        LW_TRY(lw_sampling_draw(&r->sampling, r->job.seed, repeat, rows, err));
        LW_TRY(lw_comparison_add(&r->comparison, rows, err));
    }
    LW_TRY(lw_result_create("comparison", &r->job, result, err));
    write_result(r, *result);
    return LW_OK;
}

lw_status lw_compare(const lw_layers *layers, const lw_layers *with, const lw_options *options,
                     lw_result **result, lw_error *err) {
    compare_run r = {.layers = layers, .with = with};
    *result = NULL;
    LW_TRY(lw_job_begin(&r.job, options, lw_compare_table, &r.settings, err));
    lw_status status = run_comparison(&r, result, err);
    lw_comparison_free(&r.comparison);
    lw_dataset_free(&r.data);
    lw_layers_free(r.joined);
    lw_pool_free(&r.pool);
    lw_job_end(&r.job);
    return lw_result_finish(result, status, err);
}
