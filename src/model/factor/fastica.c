#include "model/factor/fastica.h"

#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "simd/factors.h"

/* Samples to a block. Blocks have a row for each component, so that few still fill the vectors. */
enum { BLOCK = 496 };

typedef struct {
    lw_matrix sources, product; /* of one block */
    lw_matrix sums;             /* of g(y) z', and in a last column of g(y)^2 */
} newton_sums;

typedef struct {
    int64_t size, rows, blocks;
    lw_matrix whitened; /* the blocks, one below another; the last is filled up with zeros */
    lw_matrix rotation; /* in float32 */
    lw_matrix next, vectors, turned;
    double *values;
    newton_sums *partials;
    int threads;
    lw_pool pool;
} fastica;

static lw_matrix block_of(const fastica *s, int64_t index) {
    return lw_matrix_rows(s->whitened, index * s->size, s->size);
}

static lw_status allocate(fastica *s, lw_error *err) {
    int64_t k = s->size;
    LW_TRY(lw_memory_check(4.0 * (double)k * ((double)s->rows + (8 + 3 * s->threads) * (double)k),
                           "independent component analysis", "lower --hidden", err));
    s->whitened = lw_matrix_new(&s->pool, LW_FLOAT32, lw_product(s->blocks, k), BLOCK);
    s->rotation = lw_matrix_new(&s->pool, LW_FLOAT32, k, k);
    s->next = lw_matrix_new(&s->pool, LW_FLOAT64, k, k);
    s->vectors = lw_matrix_new(&s->pool, LW_FLOAT64, k, k);
    s->turned = lw_matrix_new(&s->pool, LW_FLOAT64, k, k);
    s->values = LW_NEW(&s->pool, double, k);
    s->partials = LW_NEW(&s->pool, newton_sums, s->threads);
    for (int t = 0; s->partials && t < s->threads; t++) {
        s->partials[t].sources = lw_matrix_new(&s->pool, LW_FLOAT32, k, BLOCK);
        s->partials[t].product = lw_matrix_new(&s->pool, LW_FLOAT32, k, k);
        s->partials[t].sums = lw_matrix_new(&s->pool, LW_FLOAT64, k, k + 1);
    }
    return !s->partials || s->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status whiten(fastica *s, const lw_row_source *source, const lw_principal *principal,
                        lw_job *job, lw_error *err) {
    int64_t d = source->columns, k = s->size;
    lw_matrix scaled = lw_matrix_new(&s->pool, LW_FLOAT64, k, d);
    lw_matrix inputs = lw_matrix_raw(&s->pool, LW_FLOAT64, s->threads * LW_MIN(BLOCK, s->rows), d);
    lw_matrix outputs = lw_matrix_raw(&s->pool, LW_FLOAT64, s->threads * k, BLOCK);
    if (s->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < k; i++) {
        double deviation = sqrt(lw_matrix_get(principal->variances, 0, i));
        for (int64_t j = 0; j < d; j++)
            lw_matrix_set(scaled, i, j, lw_matrix_get(principal->axes, i, j) / deviation);
    }

    lw_job_stage(job, "whitening", s->blocks);
#pragma omp parallel for schedule(static) if (s->threads > 1)
    for (int t = 0; t < s->threads; t++)
        for (int64_t b = t; b < s->blocks && lw_job_advance(job, 1); b += s->threads) {
            int64_t count = LW_MIN(BLOCK, s->rows - b * BLOCK);
            lw_matrix x = lw_matrix_rows(inputs, t * (inputs.rows / s->threads), count);
            lw_matrix z = lw_matrix_block(outputs, t * k, 0, k, count);
            source->read(source, b * BLOCK, x);
            lw_subtract_row(x, principal->mean);
            lw_multiply(1, scaled, LW_PLAIN, x, LW_TRANSPOSED, 0, z);
            lw_matrix_copy(block_of(s, b), z);
        }
    return lw_job_advance(job, 0) ? LW_OK : lw_fail_cancelled(err);
}

static void add_block(const fastica *s, const lw_factor_loops *loops, lw_matrix z,
                      newton_sums *own) {
    lw_multiply(1, s->rotation, LW_PLAIN, z, LW_PLAIN, 0, own->sources);
    for (int64_t i = 0; i < s->size; i++) {
        double *sums = lw_matrix_row(own->sums, i);
        sums[s->size] += loops->contrast(lw_matrix_row(own->sources, i), BLOCK);
    }
    lw_multiply(1, own->sources, LW_PLAIN, z, LW_TRANSPOSED, 0, own->product);
    for (int64_t i = 0; i < s->size; i++) {
        const float *product = lw_matrix_row(own->product, i);
        double *sums = lw_matrix_row(own->sums, i);
        for (int64_t j = 0; j < s->size; j++) sums[j] += product[j];
    }
}

/* next = E[g(y) z'] - E[g'(y)] rotation, where y = rotation z, g = tanh and g' = 1 - g^2. */
static void newton_step(fastica *s, lw_matrix rotation) {
    const lw_factor_loops *loops = lw_simd_factors();
    lw_matrix_copy(s->rotation, rotation);
#pragma omp parallel for schedule(static) if (s->threads > 1)
    for (int t = 0; t < s->threads; t++) {
        lw_matrix_clear(s->partials[t].sums);
        for (int64_t b = t; b < s->blocks; b += s->threads)
            add_block(s, loops, block_of(s, b), &s->partials[t]);
    }
    for (int64_t i = 0; i < s->size; i++) {
        double *next = lw_matrix_row(s->next, i);
        const double *now = lw_matrix_row(rotation, i);
        for (int64_t j = 0; j < s->size; j++) next[j] = -now[j];
        for (int t = 0; t < s->threads; t++) {
            const double *sums = lw_matrix_row(s->partials[t].sums, i);
            for (int64_t j = 0; j < s->size; j++)
                next[j] += (sums[j] + sums[s->size] * now[j]) / (double)s->rows;
        }
    }
}

/* next = (next next')^(-1/2) next, the nearest orthogonal matrix. */
static lw_status orthogonalise(fastica *s, lw_error *err) {
    lw_multiply_self(1, s->next, LW_PLAIN, 0, s->vectors);
    LW_TRY(lw_eigen_dense(s->vectors, s->values, err));
    if (!(s->values[s->size - 1] > 0))
        return lw_fail(err, LW_ERR_NUMERIC,
                       "the components cannot be told apart; lower --hidden, or add rows");
    lw_multiply(1, s->vectors, LW_PLAIN, s->next, LW_PLAIN, 0, s->turned);
    for (int64_t i = 0; i < s->size; i++) {
        double *row = lw_matrix_row(s->turned, i), factor = 1 / sqrt(s->values[i]);
        for (int64_t j = 0; j < s->size; j++) row[j] *= factor;
    }
    lw_multiply(1, s->vectors, LW_TRANSPOSED, s->turned, LW_PLAIN, 0, s->next);
    return LW_OK;
}

static double largest_turn(lw_matrix before, lw_matrix after) {
    double largest = 0;
    for (int64_t i = 0; i < before.rows; i++) {
        const double *a = lw_matrix_row(before, i), *b = lw_matrix_row(after, i);
        double cosine = 0;
        for (int64_t j = 0; j < before.columns; j++) cosine += a[j] * b[j];
        largest = fmax(largest, 1 - fabs(cosine));
    }
    return largest;
}

static lw_status iterate(fastica *s, lw_fastica_settings *plan, lw_job *job, lw_matrix rotation,
                         lw_error *err) {
    lw_random random = lw_random_stream(plan->seed, "ica", 0);
    for (int64_t i = 0; i < s->size; i++)
        for (int64_t j = 0; j < s->size; j++)
            lw_matrix_set(s->next, i, j, lw_random_normal(&random));
    LW_TRY(orthogonalise(s, err));
    lw_matrix_copy(rotation, s->next);

    int64_t made = 0;
    lw_job_stage(job, "separating", plan->iterations);
    for (plan->turn = 1; made < plan->iterations && plan->turn >= plan->tolerance; made++) {
        newton_step(s, rotation);
        LW_TRY(orthogonalise(s, err));
        plan->turn = largest_turn(rotation, s->next);
        lw_matrix_copy(rotation, s->next);
        if (!lw_job_advance(job, 1)) return lw_fail_cancelled(err);
    }
    plan->iterations = made;
    return LW_OK;
}

lw_status lw_fastica(const lw_row_source *source, const lw_principal *principal,
                     lw_fastica_settings *plan, lw_job *job, lw_matrix rotation, lw_error *err) {
    fastica s = {rotation.rows, source->rows, (source->rows + BLOCK - 1) / BLOCK};
    s.threads = (int)LW_MIN(lw_threads(), s.blocks);
    lw_status status = allocate(&s, err);
    if (status == LW_OK) status = whiten(&s, source, principal, job, err);
    if (status == LW_OK) status = iterate(&s, plan, job, rotation, err);
    lw_pool_free(&s.pool);
    return status;
}
