#include "analysis/unlabelled.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/measures/similarity.h"
#include "base/error.h"
#include "base/sort.h"
#include "kernel/gram.h"

enum { FEWEST_ROWS = 4 };
static const double KEPT_RATIOS = 0.9;

/* Two nearest neighbours (Facco, d'Errico, Rodriguez and Laio 2017). In d dimensions the ratio m of
 * the second distance to the first has 1 - F(m) = m^-d, so d is the slope of a line through the
 * origin; the largest tenth of the ratios is left out. Rows that coincide count once. */
static double intrinsic_dimension(const lw_distances *distances, lw_pool *pool) {
    int64_t n = distances->pairs.rows, count = 0;
    double *ratios = LW_NEW(pool, double, n), along = 0, squares = 0;
    bool *repeated = LW_NEW(pool, bool, n);
    if (pool->failed) return NAN;
    for (int64_t i = 1; i < n; i++)
        for (int64_t j = 0; j < i; j++) repeated[i] |= lw_distance(distances, i, j) == 0;
    for (int64_t i = 0; i < n; i++) {
        double first = INFINITY, second = INFINITY;
        for (int64_t j = 0; !repeated[i] && j < n; j++) {
            double distance = j == i || repeated[j] ? INFINITY : lw_distance(distances, i, j);
            second = LW_MIN(second, LW_MAX(first, distance));
            first = LW_MIN(first, distance);
        }
        if (isfinite(second)) ratios[count++] = log(second / first) / 2;
    }
    lw_sort_ascending(ratios, count);
    for (int64_t i = 0; i < (int64_t)(KEPT_RATIOS * (double)count); i++) {
        along -= ratios[i] * log1p(-(double)i / (double)count);
        squares += ratios[i] * ratios[i];
    }
    return along / squares;
}

/* The exponential of the entropy of the centred rows' singular values, as shares of their sum (Roy
 * and Vetterli 2007). Overwrites the distances. */
static lw_status effective_rank(lw_matrix pairs, lw_job *job, lw_pool *pool, double *rank,
                                lw_error *err) {
    double *means = LW_NEW(pool, double, pairs.rows), sum = 0, weighted = 0;
    if (!means) return lw_fail_memory(err);
    lw_centred_products(pairs, pairs, means);
    lw_spectrum spectrum;
    lw_spectrum_request request = {
        pairs.rows, {.type = pairs.type, .rows = pairs.rows}, .job = job};
    lw_status status = lw_spectrum_solve(pairs, &request, &spectrum, err);
    for (int64_t k = 0;
         status == LW_OK && k < spectrum.count &&
         spectrum.values[k] > spectrum.values[0] * lw_null_level(pairs.rows, pairs.type);
         k++) {
        double singular = sqrt(spectrum.values[k]);
        sum += singular;
        weighted += singular * log(singular);
    }
    lw_spectrum_free(&spectrum);
    *rank = sum > 0 ? sum * exp(-weighted / sum) : 0;
    return status;
}

static lw_status describe_layer(const lw_analysis_method *method, const lw_layer *layer,
                                lw_items rows, json_t *entry, bool *failed, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_cells cells;
    lw_distances distances;
    double dimension = NAN, rank = 0;
    LW_TRY(lw_cells_open(&cells, layer->array, err));
    lw_sample sample = lw_method_sample(method, &cells, layer->name, rows);
    lw_status status = lw_distances_compute(&sample, LW_FLOAT64, method->job, &distances, err);
    if (status == LW_OK && distances.scaling.features.varying > 0) {
        dimension = intrinsic_dimension(&distances, &pool);
        status = effective_rank(distances.pairs, method->job, &pool, &rank, err);
    }
    lw_distances_free(&distances);
    lw_cells_close(&cells);
    *failed |= pool.failed;
    lw_json_set(entry, "name", lw_json_string(layer->name), failed);
    lw_json_set(entry, "features", json_integer(layer->array->columns), failed);
    lw_json_set(entry, "effective_rank", lw_json_real(rank), failed);
    lw_json_set(entry, "intrinsic_dimension", lw_json_real(dimension), failed);
    lw_json_set(entry, "warnings", json_array(), failed);
    return status;
}

/* These figures describe the geometry as it is, so features are not capped. */
static lw_status describe(const lw_dataset *data, lw_analysis_settings *settings, lw_job *job,
                          lw_result **result, lw_error *err) {
    LW_LOCAL_POOL(pool);
    const lw_layers *layers = data->layers;
    lw_analysis_method method = {settings->kernel == LW_KERNEL_PRECOMPUTED ? LW_KERNEL_PRECOMPUTED
                                                                           : LW_KERNEL_GAUSSIAN,
                                 settings->standardize ? LW_STANDARDIZED : LW_UNSCALED, .job = job};
    lw_sampling sampling = {data->rows, settings->rows.samples};
    LW_TRY(lw_sampling_plan(&sampling, &pool, err));
    int64_t n = settings->rows.samples = sampling.size, work = 0;
    if (n < FEWEST_ROWS)
        return lw_fail_in(err, LW_ERR_DATA, layers->items[0].array->file,
                          "the analysis needs at least %d rows, and there are %" PRId64,
                          FEWEST_ROWS, n);
    LW_TRY(lw_memory_check(8 * pow((double)n, 2), "describing layers without labels",
                           "lower --samples", err));
    int64_t *rows = LW_NEW(&pool, int64_t, n);
    double *likeness = LW_NEW(&pool, double, layers->count);
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_sampling_draw(&sampling, job->seed, 0, rows, err));
    LW_TRY(lw_result_create("analysis", job, result, err));
    bool *failed = &(*result)->failed;
    lw_result_notes(*result, layers->notes);
    lw_result_set(*result, "samples", json_integer(n));
    lw_result_set(*result, "rows", json_integer(data->rows));
    lw_result_set(*result, "best", json_null());
    lw_result_set(*result, "tied", json_array());
    lw_result_set(*result, "findings", json_array());
    json_t *entries = lw_result_set(*result, "layers", json_array());
    LW_TRY(lw_similarity_add(&method, layers, (lw_items){rows, n}, *result, likeness, err));
    for (int64_t i = 0; i < layers->count; i++) work += layers->items[i].array->columns;
    lw_job_stage(job, "describing", work);
    for (int64_t i = 0; i < layers->count; i++) {
        json_t *entry = lw_json_add(entries, json_object(), failed);
        LW_TRY(describe_layer(&method, &layers->items[i], (lw_items){rows, n}, entry, failed, err));
        lw_json_set(entry, "similarity_to_previous", lw_json_real(i ? likeness[i] : NAN), failed);
    }
    return LW_OK;
}

lw_status lw_describe_unlabelled(const lw_layers *layers, lw_analysis_settings *settings,
                                 lw_job *job, lw_result **result, lw_error *err) {
    const char *needy = settings->groups                    ? "groups"
                        : settings->baseline                ? "baseline"
                        : settings->score_only              ? "score-only"
                        : settings->refine                  ? "refine"
                        : settings->metric >= 0             ? "metric"
                        : settings->coordinates != LW_UNSET ? "coordinates"
                                                            : NULL;
    if (needy) return lw_fail(err, LW_ERR_ARGUMENT, "--%s needs --labels", needy);
    lw_dataset data;
    lw_dataset_settings rules = settings->data;
    rules.any_order = true;
    rules.numbers_only = settings->kernel == LW_KERNEL_PRECOMPUTED;
    lw_status status = lw_dataset_prepare(layers, NULL, NULL, &rules, &data, err);
    if (status == LW_OK) status = describe(&data, settings, job, result, err);
    lw_dataset_free(&data);
    return status;
}
