#include "compare/comparison.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "compare/profile.h"
#include "compare/rsa.h"
#include "data/finding.h"
#include "linalg/blas.h"

enum {
    MOST_SAMPLES = 90000, /* the pairs are numbered in 32 bits */
    CHUNK = 4096,         /* pairs that are summed in float32 */
    FEWEST_ALTERNATIONS = 2,
};
static const double ALTERNATION_MARGIN = 0.02;

static int64_t paired_rows(const lw_comparison *c) {
    return c->solver.landmarks ? c->solver.landmarks : c->sample.count;
}

static double memory_per_thread(const lw_comparison *c) {
    int64_t n = c->sample.count;
    return lw_widths_memory(n, c->rank, n, 2, 1, LW_FLOAT64);
}

static lw_status choose_solver(lw_comparison *c, double points, lw_error *err) {
    double n = (double)c->sample.count, count = (double)c->layers->count,
           vectors = 4 * n * (double)c->rank;
    double per_pair = count * (c->in_full ? 8 : 4);
    char title[96];
    snprintf(title, sizeof title, "comparing %.0f layers on %.0f samples", count, n);
    lw_solver_problem problem = {title,
                                 c->layers,
                                 c->sample.count,
                                 c->rank,
                                 .widths = 1,
                                 .type = LW_FLOAT64,
                                 .exact_bytes = count * vectors + per_pair * n * n / 2 +
                                                memory_per_thread(c) + 160 * points,
                                 .approximate_bytes = (count + 2) * vectors + 160 * points,
                                 .bytes_per_landmark_pair = per_pair + 16};
    LW_TRY(lw_solver_choose(&c->settings, &problem, c->job, &c->solver, err));
    c->solver.fallback = 0; /* float64 is allowed for */
    if (c->solver.landmarks || n <= MOST_SAMPLES) return LW_OK;
    return lw_fail(err, LW_ERR_DATA,
                   "an exact comparison takes at most %d samples; use --solver nystrom",
                   MOST_SAMPLES);
}

lw_status lw_comparison_begin(lw_comparison *c, int64_t repeats, lw_error *err) {
    int64_t n = c->sample.count, count = c->layers->count, work = 0;
    c->rows = c->split ? c->split : count;
    c->columns = count - c->split;
    c->straying = NAN;
    double points = (double)c->rows * (double)c->columns * (double)(c->rank + 1);
    LW_TRY(choose_solver(c, points, err));
    int64_t paired = paired_rows(c);
    c->curves = LW_NEW(&c->pool, lw_moments, (int64_t)points);
    c->cka = LW_NEW(&c->pool, lw_moments, c->rows * c->columns);
    c->rsa = LW_NEW(&c->pool, lw_moments, c->rows * c->columns);
    c->constant = LW_NEW(&c->pool, bool, count);
    c->centred = lw_matrix_raw(&c->pool, LW_FLOAT32, count, paired * (paired - 1) / 2);
    if (c->in_full) c->ranks = lw_matrix_raw(&c->pool, LW_FLOAT32, count, c->centred.columns);
    c->norms = LW_NEW(&c->pool, double, count);
    c->variances = LW_NEW(&c->pool, double, c->rows *(c->columns + 1));
    for (int64_t i = 0; i < count; i++)
        work += lw_widths_work(n, c->layers->items[i].array->columns, 1);
    lw_job_stage(c->job, "comparing", repeats * work);
    return c->pool.failed ? lw_fail_memory(err) : LW_OK;
}

void lw_comparison_free(lw_comparison *comparison) {
    lw_pool_free(&comparison->pool);
}

static lw_status profile_layer(lw_comparison *c, int64_t layer, const int64_t *rows,
                               lw_profile *profile, lw_error *err) {
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, c->layers->items[layer].array, err));
    lw_widths widths = {c->sample, &(lw_list){1, {c->quantile}}, c->rank, c->always_double, c->job,
                        c->solver};
    widths.sample.cells = &cells;
    widths.sample.name = c->layers->items[layer].name;
    widths.sample.rows = rows;
    lw_profile_request request = {
        c->is_rdm && c->is_rdm[layer], c->correlation, lw_matrix_row(c->centred, layer),
        c->in_full ? lw_matrix_row(c->ranks, layer) : NULL, &c->norms[layer]};
    if (request.is_rdm && !lw_kernel_has_width(widths.sample.kernel))
        widths.sample.kernel = LW_KERNEL_LINEAR;
    lw_status status = lw_profile_compute(&widths, request, profile, err);
    c->constant[layer] |= profile->constant;
    if (c->solver.landmarks) c->straying = fmax(c->straying, widths.straying);
    lw_widths_free(&widths);
    lw_cells_close(&cells);
    return status;
}

static lw_status profile_layers(lw_comparison *c, const int64_t *rows, lw_profile *profiles,
                                lw_error *err) {
    double fitting = fmax(1, c->solver.memory / 2 / memory_per_thread(c));
    int threads = (int)fmin(fmin(lw_threads(), fitting), (double)c->layers->count);
    bool side_by_side = lw_is_small_problem(c->sample.count) && threads > 1 && !c->solver.landmarks;
    atomic_int status = LW_OK;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (side_by_side)
    for (int64_t i = 0; i < c->layers->count; i++) {
        lw_error own;
        int expected = LW_OK,
            found = status == LW_OK ? profile_layer(c, i, rows, &profiles[i], &own) : LW_OK;
        if (found != LW_OK && atomic_compare_exchange_strong(&status, &expected, found) && err)
            *err = own;
    }
    return status;
}

static lw_status add_curves(lw_comparison *c, const lw_profile *profiles, lw_pool *pool,
                            lw_error *err) {
    int64_t length = c->rank + 1;
    double *curve = LW_NEW(pool, double, length);
    if (!curve) return lw_fail_memory(err);
    for (int64_t i = 0; i < c->rows; i++)
        for (int64_t j = c->split ? 0 : i; j < c->columns; j++) {
            LW_TRY(
                lw_profile_similarity(&profiles[i], &profiles[c->split + j], c->rank, curve, err));
            lw_moments *moments = c->curves + (i * c->columns + j) * length;
            bool defined = !c->constant[i] && !c->constant[c->split + j];
            for (int64_t d = 0; d < length; d++) {
                lw_moments_add(&moments[d], defined ? curve[d] : NAN);
                if (!c->split) c->curves[(j * c->columns + i) * length + d] = moments[d];
            }
            if (!lw_job_advance(c->job, 0)) return lw_fail_cancelled(err);
        }
    return LW_OK;
}

/* The cosines between the rows of `vectors`; one with a row of zeros is NaN. Of U-centred
 * distances they are the debiased linear CKA, and of centred ranks Spearman's correlation (RSA). */
static void add_cosines(const lw_comparison *c, lw_matrix vectors, lw_pool *pool,
                        lw_moments *cosines) {
    lw_matrix part = lw_matrix_new(pool, LW_FLOAT32, vectors.rows, vectors.rows);
    lw_matrix sums = lw_matrix_new(pool, LW_FLOAT64, vectors.rows, vectors.rows);
    if (pool->failed) return;
    for (int64_t left = 0; left < vectors.columns; left += CHUNK) {
        lw_multiply_self(1, lw_matrix_columns(vectors, left, LW_MIN(CHUNK, vectors.columns - left)),
                         LW_PLAIN, 0, part);
        for (int64_t i = 0; i < sums.rows; i++)
            for (int64_t j = 0; j <= i; j++)
                lw_matrix_set(sums, i, j, lw_matrix_get(sums, i, j) + lw_matrix_get(part, i, j));
    }
    lw_matrix_mirror(sums);
    for (int64_t i = 0; i < c->rows; i++)
        for (int64_t j = c->split; j < sums.rows; j++)
            lw_moments_add(cosines++, lw_matrix_get(sums, i, j) / sqrt(lw_matrix_get(sums, i, i) *
                                                                       lw_matrix_get(sums, j, j)));
}

/* A subject with more sessions than another counts no more. */
static double column_weight(const lw_comparison *c, int64_t j) {
    return 1 / (double)(c->subjects->count * lw_group_size(c->subjects, c->subjects->of[j]));
}

static lw_status measure_variances(lw_comparison *c, lw_pool *pool, lw_error *err) {
    int64_t n = paired_rows(c), columns = c->columns;
    double *correlations = LW_NEW(pool, double, c->rows *columns);
    double *weights = LW_NEW(pool, double, columns);
    lw_matrix work = lw_matrix_new(pool, LW_FLOAT64, c->rows, 2 * n);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < c->rows * columns; k++) correlations[k] = c->rsa[k].mean;
    for (int64_t j = 0; c->subjects && j < columns; j++) weights[j] = column_weight(c, j);
#pragma omp parallel for schedule(dynamic)
    for (int64_t i = 0; i < c->rows; i++) {
        const float *own = lw_matrix_row(c->ranks, i);
        for (int64_t j = c->split ? 0 : i; j < columns && lw_job_advance(c->job, 0); j++) {
            double variance = lw_rsa_variance(own, lw_matrix_rows(c->ranks, c->split + j, 1),
                                              correlations + i * columns + j, &(double){1}, n,
                                              lw_matrix_row(work, i));
            c->variances[i * (columns + 1) + j] = variance;
            if (!c->split) c->variances[j * (columns + 1) + i] = variance;
        }
        if (c->subjects && c->split)
            c->variances[i * (columns + 1) + columns] =
                lw_rsa_variance(own, lw_matrix_rows(c->ranks, c->split, columns),
                                correlations + i * columns, weights, n, lw_matrix_row(work, i));
    }
    return lw_job_advance(c->job, 0) ? LW_OK : lw_fail_cancelled(err);
}

/* The first subsample is enough for the width of the intervals, and for the ceiling. */
static lw_status add_rsa(lw_comparison *c, lw_pool *pool, lw_error *err) {
    add_cosines(c, c->ranks, pool, c->rsa);
    if (c->rsa->count != 1) return LW_OK;
    LW_TRY(measure_variances(c, pool, err));
    if (!c->subjects) return LW_OK;
    return lw_rsa_noise_ceiling(lw_matrix_rows(c->ranks, c->split, c->columns), c->norms + c->split,
                                c->subjects, c->ceiling, err);
}

lw_status lw_comparison_add(lw_comparison *c, const int64_t *rows, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_profile *profiles = LW_NEW(&pool, lw_profile, c->layers->count);
    lw_status status = profiles ? profile_layers(c, rows, profiles, err) : lw_fail_memory(err);
    if (status == LW_OK) status = add_curves(c, profiles, &pool, err);
    if (status == LW_OK) add_cosines(c, c->centred, &pool, c->cka);
    if (status == LW_OK && c->in_full) status = add_rsa(c, &pool, err);
    if (status == LW_OK && pool.failed) status = lw_fail_memory(err);
    for (int64_t i = 0; profiles && i < c->layers->count; i++) lw_pool_free(&profiles[i].pool);
    return status;
}

/* A matrix whose cells lie `step` moments apart, each a number or a list of `length`. */
typedef struct {
    const char *key;
    const lw_moments *moments;
    int64_t step, length;
    double factor;
} matrix_source;

static json_t *cell_of(const matrix_source *m, int64_t index, bool spread, bool *failed) {
    json_t *list = m->length ? json_array() : NULL;
    for (int64_t d = 0; d < LW_MAX(m->length, 1); d++) {
        const lw_moments *moments = &m->moments[index * m->step + d];
        json_t *value =
            lw_json_real(m->factor * (spread ? lw_moments_deviation(moments) : moments->mean));
        if (!m->length) return value;
        lw_json_add(list, value, failed);
    }
    return list;
}

static json_t *matrix_of(const lw_comparison *c, const matrix_source *m, bool spread,
                         bool *failed) {
    if (spread && m->moments->count < 2) return json_null();
    json_t *matrix = json_array();
    for (int64_t i = 0; i < c->rows; i++) {
        json_t *row = lw_json_add(matrix, json_array(), failed);
        for (int64_t j = 0; j < c->columns; j++)
            lw_json_add(row, cell_of(m, i * c->columns + j, spread, failed), failed);
    }
    return matrix;
}

/* An end of the interval of a cell's RSA, or with a `side` of 0 the RSA itself. The column after
 * the last stands for the mean over the subjects. */
static json_t *rsa_at(const lw_comparison *c, int64_t i, int64_t j, int side) {
    const lw_moments *row = c->rsa + i * c->columns;
    double value = j < c->columns ? row[j].mean : 0;
    for (int64_t k = 0; j == c->columns && k < c->columns; k++)
        value += column_weight(c, k) * row[k].mean;
    /* Repeats average away the drawing of subsamples, but not that of the rows at hand. */
    double share = (double)paired_rows(c) / (double)c->available;
    double variance =
        c->variances[i * (c->columns + 1) + j] * (share + (1 - share) / (double)row->count);
    return lw_json_real(side ? lw_rsa_bound(value, variance, paired_rows(c), side) : value);
}

static void write_rsa(const lw_comparison *c, json_t *object, bool *failed) {
    static const char *const means[] = {"rsa_mean_low", "rsa_mean", "rsa_mean_high"};
    for (int side = -1; side <= 1; side += 2) {
        json_t *matrix =
            lw_json_set(object, side < 0 ? "rsa_low" : "rsa_high", json_array(), failed);
        for (int64_t i = 0; i < c->rows; i++) {
            json_t *row = lw_json_add(matrix, json_array(), failed);
            for (int64_t j = 0; j < c->columns; j++)
                lw_json_add(row, rsa_at(c, i, j, side), failed);
        }
    }
    bool averaged = c->subjects && c->split;
    for (int side = -1; side <= 1; side++) {
        json_t *list =
            lw_json_set(object, means[side + 1], averaged ? json_array() : json_null(), failed);
        for (int64_t i = 0; averaged && i < c->rows; i++)
            lw_json_add(list, rsa_at(c, i, c->columns, side), failed);
    }
    json_t *ceiling =
        lw_json_set(object, "noise_ceiling", c->subjects ? json_object() : json_null(), failed);
    if (!c->subjects) return;
    lw_json_set(ceiling, "lower", lw_json_real(c->ceiling[0]), failed);
    lw_json_set(ceiling, "upper", lw_json_real(c->ceiling[1]), failed);
    lw_json_set(ceiling, "subjects", json_integer(c->subjects->count), failed);
}

void lw_comparison_write(const lw_comparison *c, json_t *object, bool *failed) {
    double share = (double)c->rank / (double)c->sample.count;
    int64_t length = c->rank + 1;
    const matrix_source measures[] = {{"similarity", c->curves + c->rank, length, 0, 1},
                                      {"overlap", c->curves + c->rank, length, 0, 1 / share},
                                      {"cka", c->cka, 1, 0, 1},
                                      {"rsa", c->rsa, 1, 0, 1},
                                      {"curves", c->curves, length, length, 1}};
    const double chances[] = {share * share, share, 0, 0};
    json_t *chance = lw_json_set(object, "chance", json_object(), failed);
    for (int i = 0; i < (c->in_full ? LW_COUNT(measures) : 3); i++) {
        char key[32];
        snprintf(key, sizeof key, "%s_sd", measures[i].key);
        lw_json_set(object, measures[i].key, matrix_of(c, &measures[i], false, failed), failed);
        lw_json_set(object, key, matrix_of(c, &measures[i], true, failed), failed);
        if (i < LW_COUNT(chances))
            lw_json_set(chance, measures[i].key, json_real(chances[i]), failed);
    }
    if (c->in_full) write_rsa(c, object, failed);
}

static double overlap(const lw_comparison *c, int64_t i, int64_t j) {
    return c->curves[(i * c->columns + j) * (c->rank + 1) + c->rank].mean *
           (double)c->sample.count / (double)c->rank;
}

void lw_comparison_findings(const lw_comparison *c, lw_result *result) {
    int64_t longest = 0, end = 0;
    for (int64_t i = 2, run = 0; !c->split && i < c->rows; i++) {
        bool in_sequence = !c->is_rdm || !c->is_rdm[i]; /* subjects and models have no order */
        bool skips = overlap(c, i - 2, i) > overlap(c, i - 2, i - 1) + ALTERNATION_MARGIN;
        run = in_sequence && skips ? run + 1 : 0;
        if (run > longest) longest = run, end = i;
    }
    if (longest < FEWEST_ALTERNATIONS) return;
    int64_t first = end - longest - 1, count = longest + 2;
    int64_t *which = LW_NEW(&result->arrays->pool, int64_t, count);
    result->failed |= !which;
    if (!which) return;
    for (int64_t i = 0; i < count; i++) which[i] = first + i;
    lw_finding_add(result, "alternation", c->layers, which, count,
                   lw_json_format("The representation alternates: from %s to %s, a layer is more "
                                  "like the next but one than like the next.",
                                  c->layers->items[first].name, c->layers->items[end].name));
}
