/* lw_compare: checks the two lists of layers as one, draws the subsamples, and writes the result.
 */
#include <inttypes.h>
#include <string.h>

#include <layerwise/analysis.h>

#include "base/error.h"
#include "compare/comparison.h"
#include "compare/inputs.h"
#include "compare/settings.h"
#include "data/names/match.h"
#include "data/rows/subsample.h"
#include "kernel/settings.h"
#include "kernel/spectra/widths.h"

enum { FEWEST_ROWS = 4, DEFAULT_REPEATS = 5 };
enum { EUCLIDEAN, CORRELATION };

typedef struct {
    int64_t samples, repeats, rank;
    double quantile;
    int kernel, precision, distance;
    const char *rdms, *subjects;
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
    {"distance", LW_SET_CHOICE, AT(distance), "euclidean|correlation", "euclidean",
     "between rows of features, for RSA"},
    {"rdms", LW_SET_STRING, AT(rdms), "PATTERN|none", NULL,
     "the layers that are dissimilarity matrices (default: told from their values)"},
    {"subjects", LW_SET_STRING, AT(subjects), "NAME,...|each|none", NULL,
     "each column's subject, for the noise ceiling"},
    LW_GROUP(compare_settings, solver, lw_solver_table),
    LW_GROUP(compare_settings, data, lw_missing_table),
    {0},
};

typedef struct {
    compare_settings settings;
    lw_job job;
    lw_compare_inputs inputs;
    lw_partition subjects; /* none where there is no noise ceiling */
    lw_sampling sampling;
    lw_comparison comparison;
    lw_pool pool;
} compare_run;

static lw_status prepare(compare_run *r, lw_error *err) {
    compare_settings *s = &r->settings;
    lw_compare_inputs *in = &r->inputs;
    in->groups = s->groups, in->rdms = s->rdms, in->missing = s->data;
    in->kernels = s->kernel == LW_KERNEL_PRECOMPUTED;
    if (in->kernels && (s->standardize || s->distance == CORRELATION))
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "%s needs features, which a precomputed kernel does not have",
                       s->standardize ? "--standardize" : "--distance correlation");
    LW_TRY(lw_compare_inputs_prepare(in, err));
    if (in->rdm_count && s->solver.kind == LW_SOLVER_NYSTROM)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--solver nystrom needs features, which a dissimilarity matrix does not "
                       "have; lower --samples instead");
    return LW_OK;
}

/* Unless told, each column of --with is a subject, as is each of a list of RDMs alone. */
static lw_status find_subjects(compare_run *r, lw_error *err) {
    const char *given = r->settings.subjects;
    int64_t count = r->inputs.data.layers->count, columns = count - r->inputs.split;
    bool each = given ? strcmp(given, "each") == 0 : r->inputs.with || r->inputs.rdm_count == count;
    if (!each && (!given || strcmp(given, "none") == 0)) return LW_OK;
    lw_match twins = {0};
    if (!each) {
        lw_string_list list = lw_split_list(given, &r->pool);
        lw_names names = {(const char *const *)list.items, list.count};
        if (r->pool.failed || !lw_match_names(names, names, (lw_name_rule){0}, &r->pool, &twins))
            return lw_fail_memory(err);
        if (list.count != columns)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "--subjects needs a name for each of the %" PRId64
                           " columns, and has %" PRId64,
                           columns, list.count);
    }
    r->subjects = lw_partition_by_id(twins.partner, NULL, columns, &r->pool);
    if (r->pool.failed) return lw_fail_memory(err);
    if (given && r->subjects.count < 2)
        return lw_fail(err, LW_ERR_ARGUMENT, "a noise ceiling needs at least two subjects");
    return LW_OK;
}

static lw_status resolve_sizes(compare_run *r, lw_error *err) {
    compare_settings *s = &r->settings;
    const lw_compare_inputs *in = &r->inputs;
    r->sampling = (lw_sampling){in->data.rows, s->samples};
    LW_TRY(lw_sampling_plan(&r->sampling, &r->pool, err));
    int64_t n = s->samples = r->sampling.size;
    if (n < FEWEST_ROWS)
        return lw_fail_in(err, LW_ERR_DATA, in->layers->items[0].array->file,
                          "a comparison needs at least %d rows, and there are %" PRId64,
                          FEWEST_ROWS, n);
    s->repeats = n == in->data.rows ? 1 : s->repeats == LW_UNSET ? DEFAULT_REPEATS : s->repeats;
    s->rank = s->rank == LW_UNSET ? lw_comparison_rank(n) : LW_MIN(s->rank, n);
    r->comparison = (lw_comparison){
        .layers = in->data.layers,
        .split = in->split,
        .sample = {.count = n, s->standardize, s->kernel, s->center_kernel},
        .rank = s->rank,
        .quantile = s->quantile,
        .always_double = s->precision == LW_PRECISION_DOUBLE,
        .in_full = true,
        .is_rdm = in->is_rdm,
        .correlation = s->distance == CORRELATION,
        .subjects = r->subjects.count > 1 ? &r->subjects : NULL,
        .available = in->data.rows,
        .settings = s->solver,
        .job = &r->job,
    };
    if (in->rdm_count) r->comparison.settings.kind = LW_SOLVER_EXACT;
    return lw_comparison_begin(&r->comparison, s->repeats, err);
}

static void set_layers(const lw_compare_inputs *in, const char *key, const char *rdm_key,
                       int64_t first, int64_t end, lw_result *result) {
    lw_result_set(result, key, lw_result_strings(result, in->names + first, end - first));
    json_t *flags = lw_result_set(result, rdm_key, json_array());
    for (int64_t i = first; i < end; i++)
        lw_json_add(flags, json_boolean(in->is_rdm[i]), &result->failed);
}

static void write_result(const compare_run *r, lw_result *result) {
    const lw_compare_inputs *in = &r->inputs;
    const lw_layers *all = in->data.layers;
    lw_result_notes(result, all->notes);
    for (int64_t i = 0; i < all->count; i++)
        if (r->comparison.constant[i])
            lw_result_note(result, "layer '%s' is constant, so its likeness to others is undefined",
                           all->items[i].name);
    lw_result_set(result, "samples", json_integer(r->settings.samples));
    lw_result_set(result, "available", json_integer(in->data.rows));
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
    lw_result_set(result, "between", json_boolean(in->with));
    set_layers(in, "rows", "row_is_rdm", 0, in->with ? in->split : all->count, result);
    set_layers(in, "columns", "column_is_rdm", in->split, all->count, result);
    lw_result_set(result, "findings", json_array());
    lw_comparison_findings(&r->comparison, result);
    lw_comparison_write(&r->comparison, result->json, &result->failed);
}

static lw_status run_comparison(compare_run *r, lw_result **result, lw_error *err) {
    LW_TRY(prepare(r, err));
    LW_TRY(find_subjects(r, err));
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
    compare_run r = {.inputs = {layers, with}};
    *result = NULL;
    LW_TRY(lw_job_begin(&r.job, options, lw_compare_table, &r.settings, err));
    lw_status status = run_comparison(&r, result, err);
    lw_comparison_free(&r.comparison);
    lw_compare_inputs_free(&r.inputs);
    lw_pool_free(&r.pool);
    lw_job_end(&r.job);
    return lw_result_finish(result, status, err);
}
