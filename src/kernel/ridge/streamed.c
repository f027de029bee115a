#include "kernel/ridge/streamed.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

/* Added to the landmarks' kernel, so that float32 can factorise it; raised until it can. */
static const double JITTER = 1e-3;

typedef struct {
    const lw_streamed_ridge *ridge;
    lw_landmarks *landmarks;
    int64_t *rows;                      /* of the block at hand */
    lw_matrix factor, features, labels; /* the last two for a block */
    lw_matrix products;                 /* room for [f f', f y'], in the landmarks' precision */
    lw_matrix sums; /* a row for each fold: for each feature, its part of f f' and then of f y' */
} stream;

static int64_t packed_size(int64_t features, int64_t columns) {
    return features * (features + 1) / 2 + features * columns;
}

double lw_ridge_stream_memory(int64_t landmarks, int64_t columns, int64_t folds) {
    double m = (double)landmarks, c = (double)columns;
    return 8 *
           ((double)folds * (m * m / 2 + m * c) + 3 * m * (m + c) + LW_LANDMARK_BLOCK * (m + c));
}

static lw_status factorise(stream *s, lw_error *err) {
    const lw_distances *distances = &s->landmarks->distances;
    for (int tries = 0; tries < 6; tries++) {
        lw_kernel_matrix(distances, s->ridge->width, s->factor);
        for (int64_t i = 0; i < s->factor.rows; i++)
            lw_matrix_set(s->factor, i, i,
                          lw_matrix_get(s->factor, i, i) + JITTER * pow(10, tries));
        if (lw_cholesky(s->factor)) return LW_OK;
    }
    return lw_fail(err, LW_ERR_NUMERIC, "the kernel of layer '%s' is far from positive definite",
                   s->landmarks->sample.name);
}

/* Calls `visit` with [k(x, landmarks) 1] in s->features, for this member's share of a fold. */
static lw_status for_blocks(stream *s, int64_t fold, void (*visit)(stream *, int64_t, lw_items),
                            lw_error *err) {
    const lw_partition *folds = s->ridge->folds;
    int64_t first, end, m = s->factor.rows;
    lw_team_share(s->ridge->team, lw_group_size(folds, fold), &first, &end);
    for (; first < end; first += LW_LANDMARK_BLOCK) {
        lw_items positions =
            lw_items_part((lw_items){lw_group_members(folds, fold), end}, first, LW_LANDMARK_BLOCK);
        s->features.rows = s->labels.rows = positions.count;
        for (int64_t i = 0; i < positions.count; i++) {
            s->rows[i] = s->ridge->rows[positions.at[i]];
            lw_matrix_set(s->features, i, m, 1);
        }
        LW_TRY(lw_landmarks_compare(s->landmarks, s->rows, positions.count, s->ridge->job, err));
        lw_landmarks_kernel(s->landmarks, s->ridge->width, lw_matrix_columns(s->features, 0, m));
        visit(s, fold, positions);
    }
    return LW_OK;
}

static void add_block(stream *s, int64_t fold, lw_items positions) {
    int64_t size = s->features.columns, columns = s->labels.columns;
    s->ridge->fill_labels(s->ridge->context, positions, s->labels);
    lw_solve_rows(s->factor, lw_matrix_columns(s->features, 0, size - 1));
    lw_multiply_self(1, s->features, LW_TRANSPOSED, 0, lw_matrix_columns(s->products, 0, size));
    lw_multiply(1, s->features, LW_TRANSPOSED, s->labels, LW_PLAIN, 0,
                lw_matrix_columns(s->products, size, columns));
#pragma omp parallel for schedule(static, 8)
    for (int64_t i = 0; i < size; i++) {
        double *sum = (double *)lw_matrix_row(s->sums, fold) + packed_size(i, columns);
        for (int64_t j = 0; j <= i; j++) *sum++ += lw_matrix_get(s->products, i, j);
        for (int64_t j = 0; j < columns; j++) *sum++ += lw_matrix_get(s->products, i, size + j);
    }
}

/* Leaves the weights of [k(x, landmarks) 1] where s->products had f y'. `system` is room for the
 * normal equations in float64. */
static lw_status fit_without(stream *s, int64_t fold, lw_matrix system, lw_error *err) {
    int64_t size = system.rows, columns = s->labels.columns;
    lw_matrix_clear(system);
    for (int64_t other = 0; other < s->sums.rows; other++) {
        const double *sum = lw_matrix_row(s->sums, other);
        for (int64_t i = 0; other != fold && i < size; i++) {
            double *row = lw_matrix_row(system, i);
            for (int64_t j = 0; j <= i; j++) row[j] += *sum++;
            for (int64_t j = 0; j < columns; j++) row[size + j] += *sum++;
        }
    }
    for (int64_t i = 0; i < size; i++) ((double *)lw_matrix_row(system, i))[i] += s->ridge->penalty;
    lw_matrix normal = lw_matrix_columns(system, 0, size),
              solution = lw_matrix_columns(system, size, columns),
              weights = lw_matrix_columns(s->products, size, columns);
    if (!lw_cholesky(normal))
        return lw_fail(err, LW_ERR_NUMERIC,
                       "the score of layer '%s' is past float32; give --precision double",
                       s->landmarks->sample.name);
    lw_cholesky_solve(normal, solution);
    lw_matrix_copy(weights, solution);
    lw_solve_lower_transposed(s->factor, lw_matrix_rows(weights, 0, size - 1));
    return LW_OK;
}

static void predict_block(stream *s, int64_t fold, lw_items positions) {
    (void)fold;
    lw_multiply(1, s->features, LW_PLAIN,
                lw_matrix_columns(s->products, s->features.columns, s->labels.columns), LW_PLAIN, 0,
                s->labels);
    s->ridge->take_predictions(s->ridge->context, positions, s->labels);
}

static lw_status run(const lw_streamed_ridge *ridge, lw_landmarks *landmarks, lw_pool *pool,
                     lw_error *err) {
    lw_type type = landmarks->distances.pairs.type;
    int64_t m = landmarks->sample.count, columns = ridge->columns, folds = ridge->folds->count;
    stream s = {ridge,
                landmarks,
                LW_NEW(pool, int64_t, LW_LANDMARK_BLOCK),
                lw_matrix_raw(pool, type, m, m),
                lw_matrix_raw(pool, type, LW_LANDMARK_BLOCK, m + 1),
                lw_matrix_new(pool, type, LW_LANDMARK_BLOCK, columns),
                lw_matrix_raw(pool, type, m + 1, m + 1 + columns),
                lw_matrix_new(pool, LW_FLOAT64, folds, packed_size(m + 1, columns))};
    lw_matrix system = lw_matrix_raw(pool, LW_FLOAT64, m + 1, m + 1 + columns);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(factorise(&s, err));
    for (int64_t fold = 0; fold < folds; fold++) LW_TRY(for_blocks(&s, fold, add_block, err));
    lw_team_sum(ridge->team, s.sums.data, folds * s.sums.stride);
    for (int64_t fold = 0; fold < folds; fold++) {
        LW_TRY(fit_without(&s, fold, system, err));
        LW_TRY(for_blocks(&s, fold, predict_block, err));
    }
    return LW_OK;
}

lw_status lw_ridge_stream(const lw_streamed_ridge *ridge, lw_landmarks *landmarks, lw_error *err) {
    LW_LOCAL_POOL(pool);
    return run(ridge, landmarks, &pool, err);
}
