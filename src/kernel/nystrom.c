#include "kernel/nystrom.h"

#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

/* The features divide by the root of an eigenvalue, so float32 reaches less far than usual. */
static const double FLOAT32_REACH = 1e-5, FLOAT32_FLOOR = 3e-7;

/* For one map, in float64: [F 1]'[F 1] and beside it [F 1]'y, so that a team adds them at once. */
typedef struct {
    lw_matrix all, products, projections;
} sums;

/* Components past these hardly move the leading `rank`, and each costs a product with every row. */
static int64_t components_for(int64_t rank, int64_t landmarks) {
    return LW_MIN(landmarks, 3 * rank + 100);
}

int64_t lw_nystrom_landmarks(int64_t rank) {
    return LW_MAX(2000, 8 * rank);
}

double lw_nystrom_memory(int64_t landmarks, int64_t rank, int64_t features, int64_t columns,
                         int widths, lw_type type) {
    double m = (double)landmarks, r = (double)components_for(rank, landmarks), c = (double)columns,
           size = type == LW_FLOAT32 ? 4 : 8;
    double maps = widths * r * (1.5 * m * size + LW_GRADES * 16 * (r + c)),
           blocks = LW_LANDMARK_BLOCK * (m + r + c) * size;
    return lw_landmarks_memory(landmarks, features, type) + maps + blocks + 4 * m * m * size;
}

double lw_nystrom_operations(int64_t n, int64_t landmarks, int64_t rank, int64_t features,
                             int widths) {
    double m = (double)landmarks, r = (double)components_for(rank, landmarks);
    return (double)n * (2 * m * (double)features + widths * (2.5 * m + 1.25 * r) * r) +
           widths * 8 * (m * m * m + 4 * r * r * r);
}

void lw_nystrom_free(lw_nystrom *nystrom) {
    for (int width = 0; width < LW_LIST_LIMIT; width++)
        for (int grade = 0; grade < LW_GRADES; grade++)
            lw_spectrum_free(&nystrom->maps[width][grade].spectrum);
    lw_landmarks_free(&nystrom->landmarks);
    lw_pool_free(&nystrom->pool);
}

/* `gram` is room for the landmarks' kernel. Clears `*resolved` where float32 is not enough. */
static lw_status make_map(lw_nystrom *nystrom, lw_matrix gram, double *values, lw_grade grade,
                          lw_nystrom_map *map, bool *resolved, lw_error *err) {
    const lw_distances *distances = &nystrom->landmarks.distances;
    int64_t size = grade == LW_FINE ? gram.rows : gram.rows / 2, rank = nystrom->request.rank,
            count = 0;
    lw_kernel_matrix(distances, map->width, gram);
    gram = lw_matrix_block(gram, 0, 0, size, size);
    LW_TRY(lw_eigen_dense(gram, values, err));
    double rounding = fmax(1, distances->mean_square / map->width) * values[0];
    if (gram.type == LW_FLOAT32 && grade == LW_FINE)
        *resolved = values[LW_MIN(rank, size) - 1] > FLOAT32_REACH * rounding;
    double floor = gram.type == LW_FLOAT32 ? FLOAT32_FLOOR * rounding
                                           : lw_null_level(size, gram.type) * values[0];
    int64_t most = components_for(rank, distances->pairs.rows) / (grade == LW_FINE ? 1 : 2);
    while (count < most && values[count] > floor) count++;

    map->weights = lw_matrix_new(&nystrom->pool, gram.type, count, size);
    if (!map->weights.data) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < size; j++)
            lw_matrix_set(map->weights, i, j, lw_matrix_get(gram, i, j) / sqrt(values[i]));
    return lw_job_advance(nystrom->request.job, 0) ? LW_OK : lw_fail_cancelled(err);
}

/* The coarse grade has a width of its own, so that the error in the width is judged too. */
static lw_distances first_half(lw_distances distances) {
    distances.pairs.rows = distances.pairs.columns = distances.pairs.rows / 2;
    distances.zero_pairs = 0;
    for (int64_t i = 1; i < distances.pairs.rows; i++)
        for (int64_t j = 0; j < i; j++) distances.zero_pairs += lw_distance(&distances, i, j) == 0;
    return distances;
}

static lw_status open_as(lw_nystrom *nystrom, lw_type type, lw_pool *pool, bool *resolved,
                         lw_error *err) {
    const lw_nystrom_request *request = &nystrom->request;
    int64_t count = LW_MIN(request->landmarks, request->sample.count);
    LW_TRY(lw_landmarks_draw(&request->sample, count, type, request->job->seed, &nystrom->landmarks,
                             err));
    lw_matrix gram = lw_matrix_raw(pool, type, count, count);
    double *values = LW_NEW(pool, double, count);
    nystrom->kernel = lw_matrix_raw(&nystrom->pool, type, LW_LANDMARK_BLOCK, count);
    if (pool->failed || nystrom->pool.failed) return lw_fail_memory(err);
    *resolved = true;
    const lw_distances distances[LW_GRADES] = {nystrom->landmarks.distances,
                                               first_half(nystrom->landmarks.distances)};
    for (int width = 0; *resolved && width < request->quantiles->count; width++) {
        lw_nystrom_map *maps = nystrom->maps[width];
        for (int grade = 0; *resolved && grade < LW_GRADES; grade++) {
            LW_TRY(lw_width(&distances[grade], request->quantiles->values[width],
                            &maps[grade].width, &maps[grade].skipped_zeros, err));
            LW_TRY(make_map(nystrom, gram, values, grade, &maps[grade], resolved, err));
        }
    }
    return LW_OK;
}

/* Members must use the very same features. Their processors may round differently, and may give an
 * eigenvector the other sign, so all take those of the first. */
static lw_status adopt_first_members(const lw_team *team, lw_nystrom *nystrom, lw_nystrom_map *map,
                                     lw_error *err) {
    double about[] = {team->member ? 0 : (double)map->weights.rows, team->member ? 0 : map->width};
    lw_team_sum(team, about, LW_COUNT(about));
    LW_LOCAL_POOL(pool);
    lw_matrix sent = lw_matrix_new(&pool, LW_FLOAT64, (int64_t)about[0], map->weights.columns);
    if (sent.data && team->member == 0) lw_matrix_copy(sent, map->weights);
    if (sent.data) lw_team_sum(team, sent.data, sent.rows * sent.stride);
    if (sent.rows != map->weights.rows)
        map->weights = lw_matrix_new(&nystrom->pool, map->weights.type, sent.rows, sent.columns);
    bool failed = !sent.data || !map->weights.data;
    if (!failed) lw_matrix_copy(map->weights, sent);
    map->width = about[1];
    return failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_nystrom_open(const lw_nystrom_request *request, lw_nystrom *nystrom, lw_error *err) {
    bool resolved = false,
         single = !request->always_double && lw_kernel_has_width(request->sample.kernel);
    *nystrom = (lw_nystrom){0};
    for (lw_type type = single ? LW_FLOAT32 : LW_FLOAT64; !resolved; type = LW_FLOAT64) {
        LW_LOCAL_POOL(pool);
        lw_nystrom_free(nystrom);
        *nystrom = (lw_nystrom){.request = *request};
        lw_status status = open_as(nystrom, type, &pool, &resolved, err);
        LW_TRY(status);
        resolved = !lw_team_any(request->team, !resolved);
    }
    for (int i = 0; lw_team_is_shared(request->team) && i < request->quantiles->count * LW_GRADES;
         i++)
        LW_TRY(adopt_first_members(request->team, nystrom,
                                   &nystrom->maps[i / LW_GRADES][i % LW_GRADES], err));
    return LW_OK;
}

/* [F 1] of the rows that were last compared with the landmarks, in the corner of `room`. */
static lw_matrix features_of(const lw_nystrom *nystrom, const lw_nystrom_map *map, lw_matrix room) {
    int64_t rows = nystrom->landmarks.pairs.rows, count = map->weights.rows;
    lw_matrix kernel = lw_matrix_block(nystrom->kernel, 0, 0, rows, map->weights.columns);
    lw_landmarks_kernel(&nystrom->landmarks, map->width, kernel);
    lw_multiply(1, kernel, LW_PLAIN, map->weights, LW_TRANSPOSED, 0,
                lw_matrix_block(room, 0, 0, rows, count));
    for (int64_t i = 0; i < rows; i++) lw_matrix_set(room, i, count, 1);
    return lw_matrix_block(room, 0, 0, rows, count + 1);
}

/* `part` is room for one block's sums, which are then carried on in float64. */
static void add_block(lw_matrix features, lw_matrix y, lw_matrix part, const sums *total) {
    int64_t count = features.columns;
    lw_multiply_self(1, features, LW_TRANSPOSED, 0, lw_matrix_block(part, 0, 0, count, count));
    lw_multiply(1, features, LW_TRANSPOSED, y, LW_PLAIN, 0,
                lw_matrix_block(part, 0, count, count, y.columns));
#pragma omp parallel for schedule(static, 8)
    for (int64_t i = 0; i < count; i++) {
        double *row = lw_matrix_row(total->all, i);
        for (int64_t j = 0; j <= i; j++) row[j] += lw_matrix_get(part, i, j);
        for (int64_t j = count; j < count + y.columns; j++) row[j] += lw_matrix_get(part, i, j);
    }
}

static lw_status stream(lw_nystrom *nystrom, const lw_columns *columns, int64_t work, lw_pool *pool,
                        const sums *totals, lw_error *err) {
    const lw_nystrom_request *request = &nystrom->request;
    lw_type type = nystrom->kernel.type;
    int64_t most = components_for(request->rank, nystrom->kernel.columns) + 1, first, end,
            counted = 0;
    lw_matrix room = lw_matrix_new(pool, type, LW_LANDMARK_BLOCK, most),
              y = lw_matrix_new(pool, type, LW_LANDMARK_BLOCK, columns->count);
    lw_matrix part = lw_matrix_new(pool, type, most, most + columns->count);
    if (pool->failed) return lw_fail_memory(err);
    lw_team_share(request->team, request->sample.count, &first, &end);
    for (int64_t top = first; top < end; top += y.rows) {
        y.rows = LW_MIN(LW_LANDMARK_BLOCK, end - top);
        LW_TRY(lw_landmarks_compare(&nystrom->landmarks, request->sample.rows + top, y.rows,
                                    request->job, err));
        if (columns->count > 0) columns->fill(columns->context, top, y);
        for (int width = 0; width < request->quantiles->count; width++) {
            for (int grade = 0; grade < LW_GRADES; grade++)
                add_block(features_of(nystrom, &nystrom->maps[width][grade], room), y, part,
                          &totals[width * LW_GRADES + grade]);
        }
        int64_t done =
            (int64_t)((double)work * (double)(top + y.rows - first) / (double)(end - first));
        if (!lw_job_advance(request->job, done - counted)) return lw_fail_cancelled(err);
        counted = done;
    }
    return LW_OK;
}

/* With F'F = R' L R, the eigenvectors of F F' are U = F R' / sqrt(L). */
static lw_status decompose(const sums *total, bool centred, lw_type type, lw_spectrum *spectrum,
                           lw_error *err) {
    int64_t size = total->products.rows - 1, count = 0;
    const double *column_sums = lw_matrix_row(total->products, size), n = column_sums[size];
    lw_matrix r = lw_matrix_block(total->products, 0, 0, size, size);
    double largest = lw_matrix_get(total->products, 0, 0);
    for (int64_t i = 0; centred && i < size; i++)
        for (int64_t j = 0; j <= i; j++)
            lw_matrix_set(r, i, j, lw_matrix_get(r, i, j) - column_sums[i] * column_sums[j] / n);
    spectrum->values = LW_NEW(&spectrum->pool, double, size + 1);
    if (!spectrum->values) return lw_fail_memory(err);
    LW_TRY(lw_eigen_dense(r, spectrum->values, err));
    while (count < size && spectrum->values[count] > largest * lw_null_level(size, type)) count++;

    lw_matrix vectors = lw_matrix_new(&spectrum->pool, LW_FLOAT64, count, size + 1);
    lw_matrix projections =
        lw_matrix_new(&spectrum->pool, LW_FLOAT64, count, total->projections.columns);
    if (spectrum->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) {
        double *vector = lw_matrix_row(vectors, i), root = sqrt(spectrum->values[i]);
        for (int64_t j = 0; j < size; j++) vector[j] = lw_matrix_get(r, i, j) / root;
        for (int64_t j = 0; centred && j < size; j++)
            vector[size] -= vector[j] * column_sums[j] / n;
    }
    lw_multiply(1, vectors, LW_PLAIN, total->projections, LW_PLAIN, 0, projections);
    spectrum->count = count;
    spectrum->vectors = vectors;
    spectrum->projections = projections;
    return LW_OK;
}

static lw_status solve(lw_nystrom *nystrom, const lw_columns *y, int64_t work, lw_pool *pool,
                       lw_error *err) {
    const lw_nystrom_request *request = &nystrom->request;
    int count = request->quantiles->count * LW_GRADES;
    sums *totals = LW_NEW(pool, sums, count);
    for (int i = 0; !pool->failed && i < count; i++) {
        int64_t size = nystrom->maps[i / LW_GRADES][i % LW_GRADES].weights.rows + 1;
        lw_matrix all = lw_matrix_new(pool, LW_FLOAT64, size, size + y->count);
        if (all.data)
            totals[i] = (sums){all, lw_matrix_columns(all, 0, size),
                               lw_matrix_columns(all, size, y->count)};
    }
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(stream(nystrom, y, work, pool, totals, err));
    for (int i = 0; i < count; i++) {
        lw_spectrum *spectrum = &nystrom->maps[i / LW_GRADES][i % LW_GRADES].spectrum;
        lw_spectrum_free(spectrum);
        lw_team_sum(request->team, totals[i].all.data, totals[i].all.rows * totals[i].all.stride);
        LW_TRY(decompose(&totals[i], request->sample.centred, nystrom->kernel.type, spectrum, err));
    }
    return LW_OK;
}

lw_status lw_nystrom_solve(lw_nystrom *nystrom, const lw_columns *y, int64_t work, lw_error *err) {
    LW_LOCAL_POOL(pool);
    return solve(nystrom, y, work, &pool, err);
}

static lw_status vectors_of(const lw_nystrom *nystrom, const lw_nystrom_map *map, lw_matrix u,
                            lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t count = LW_MIN(u.columns, map->spectrum.count), size = map->weights.rows + 1;
    lw_matrix room = lw_matrix_raw(&pool, u.type, u.rows, size),
              vectors = lw_matrix_new(&pool, u.type, u.columns, size);
    bool failed = pool.failed;
    if (!failed) {
        lw_matrix_copy(vectors, lw_matrix_rows(map->spectrum.vectors, 0, count));
        lw_multiply(1, features_of(nystrom, map, room), LW_PLAIN, vectors, LW_TRANSPOSED, 0, u);
    }
    return failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_nystrom_vectors(lw_nystrom *nystrom, int width, int64_t first,
                             const lw_matrix u[LW_GRADES], lw_error *err) {
    const lw_nystrom_map *maps = nystrom->maps[width];
    LW_TRY(lw_landmarks_compare(&nystrom->landmarks, nystrom->request.sample.rows + first, u->rows,
                                nystrom->request.job, err));

    for (int grade = 0; grade < LW_GRADES; grade++)
        LW_TRY(vectors_of(nystrom, &maps[grade], u[grade], err));
    return LW_OK;
}
