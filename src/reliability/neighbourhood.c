#include "reliability/neighbourhood.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sort.h"
#include "kernel/pairwise.h"
#include "linalg/blas.h"
#include "simd/real/pairs.h"

enum {
    CACHED_TABLE = 4096,   /* rows whose table stays near the processor */
    LARGEST_TABLE = 22000, /* rows whose table takes 1 GB */
    CHEAP_FEATURES = 128,  /* so few cost less to multiply than a pair does to fetch from memory */
    STRIP = 256,
    GROWTH = 4,
    MOST_STEPS = 100,
    BINS = 128, /* of the squared weights, four to each factor of e */
};

/* The share of the squared weights that the core may leave out. */
static const double TAIL = 1e-4;

/* Relative steps of the rate at which the search stops: while the core grows, and in the end. */
static const double ROUGH = 0.1, FINE = 1e-4;

static int64_t padded(int64_t count) {
    return lw_round_up(count, LW_PAD);
}

static bool is_tabulated(int64_t rows, int64_t features) {
    return rows <= (features > CHEAP_FEATURES ? LARGEST_TABLE : CACHED_TABLE);
}

lw_status lw_pair_source_create(lw_matrix x, lw_job *job, lw_pool *pool, lw_pair_source *source,
                                lw_error *err) {
    *source = (lw_pair_source){.x = x};
    if (!is_tabulated(x.rows, x.columns)) return LW_OK;
    LW_LOCAL_POOL(own);
    source->table = lw_pool_raw(pool, lw_triangle_start(x.rows), sizeof(float));
    lw_matrix strip = lw_matrix_raw(&own, LW_FLOAT64, STRIP, x.rows);
    if (pool->failed || own.failed) return lw_fail_memory(err);
    lw_job_stage(job, "measuring pairs", x.rows * x.rows / 2);
    for (int64_t top = 0; top < x.rows; top += STRIP) {
        int64_t end = LW_MIN(top + STRIP, x.rows);
        LW_TRY(lw_pairwise(LW_SQUARED_EUCLIDEAN, lw_matrix_rows(x, top, end - top),
                           lw_matrix_rows(x, 0, end), LW_PAIRS_SET, strip, err));
        for (int64_t i = top; i < end; i++)
            lw_matrix_copy(lw_matrix_over(source->table + lw_triangle_start(i), LW_FLOAT32, 1, i),
                           lw_matrix_block(strip, i - top, 0, 1, i));
        if (!lw_job_advance(job, (end - top) * (top + end) / 2)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

double lw_neighbourhood_memory(int64_t rows, int64_t features, int64_t limit, int threads) {
    double square = 4 * pow((double)padded(limit), 2);
    if (is_tabulated(rows, features)) return 2 * pow((double)rows, 2) + threads * square;
    return threads * (2 * square + 4.0 * (double)limit * (double)features);
}

static lw_neighbours new_neighbours(int64_t size, lw_pool *pool) {
    return (lw_neighbours){.rows = LW_NEW(pool, int32_t, size + 1),
                           .distances = LW_NEW(pool, float, size + 1),
                           .weights = LW_NEW(pool, float, size)};
}

lw_neighbourhood lw_neighbourhood_new(const lw_pair_source *source, int64_t limit, lw_pool *pool) {
    int64_t size = padded(limit), computed = source->table ? 0 : limit;
    return (lw_neighbourhood){
        .source = source,
        .loops = lw_simd_local(),
        .limit = limit,
        .all = new_neighbours(size, pool),
        .core = new_neighbours(size, pool),
        .pairs = lw_pool_raw(pool, lw_triangle_start(size), sizeof(float)),
        .kernel = lw_pool_raw(pool, lw_triangle_start(size), sizeof(float)),
        .diagonal = LW_NEW(pool, float, size),
        .scratch = LW_NEW(pool, double, LW_MAX(source->x.rows, source->x.columns)),
        .offsets = lw_matrix_raw(pool, LW_FLOAT32, computed, source->x.columns),
        .products = lw_matrix_raw(pool, LW_FLOAT32, computed, computed),
    };
}

static void pad(float *distances, int64_t from, int64_t to) {
    for (int64_t j = from; j < to; j++) distances[j] = INFINITY;
}

/* Where to cut the `count` values in `scratch` so as to keep the least `wanted`. */
typedef struct {
    double edge;
    int64_t ties; /* how many values equal to the edge are kept */
} cutoff;

static cutoff find_cutoff(double *scratch, int64_t count, int64_t wanted) {
    if (wanted >= count) return (cutoff){INFINITY, 0};
    cutoff found = {lw_select(scratch, count, wanted - 1), wanted};
    for (int64_t j = 0; j < wanted; j++) found.ties -= scratch[j] < found.edge;
    return found;
}

static bool passes(cutoff *at, double value) {
    return value == at->edge ? at->ties-- > 0 : value < at->edge;
}

void lw_neighbourhood_open(lw_neighbourhood *around, const double *distances, double nearest) {
    lw_neighbours *all = &around->all;
    int64_t rows = around->source->x.rows, count = 0;
    memcpy(around->scratch, distances, rows * sizeof *distances);
    cutoff at = find_cutoff(around->scratch, rows, around->limit);
    if (isinf(at.edge)) at.ties = 0; /* those rows are left out */
    for (int64_t j = 0; j < rows; j++) {
        all->rows[count] = (int32_t)j;
        all->distances[count] = (float)(distances[j] - nearest);
        count += passes(&at, distances[j]);
    }
    pad(all->distances, count, padded(count));
    all->count = count;
    around->nearest = nearest;
}

static void look_up_pairs(lw_neighbourhood *around) {
    const int32_t *rows = around->core.rows;
    for (int64_t i = 1; i < around->core.count; i++) {
        const float *from = around->source->table + lw_triangle_start(rows[i]);
        float *to = around->pairs + lw_triangle_start(i);
#pragma GCC unroll 8
        for (int64_t j = 0; j < i; j++) to[j] = from[rows[j]];
    }
}

/* Measured from the nearest row, small distances survive in float. */
static void compute_pairs(lw_neighbourhood *around) {
    const lw_neighbours *core = &around->core;
    const lw_pair_loops *loops = lw_simd_pairs(LW_FLOAT32);
    lw_matrix x = around->source->x, offsets = lw_matrix_rows(around->offsets, 0, core->count);
    lw_matrix products = lw_matrix_block(around->products, 0, 0, core->count, core->count);
    int64_t nearest = 0;
    while (core->distances[nearest] > 0) nearest++;
    const double *origin = lw_matrix_row(x, core->rows[nearest]);
    for (int64_t i = 0; i < core->count; i++) {
        const double *from = lw_matrix_row(x, core->rows[i]);
        float *to = lw_matrix_row(offsets, i);
        for (int64_t j = 0; j < x.columns; j++) to[j] = (float)(from[j] - origin[j]);
    }
    lw_multiply_self(1, offsets, LW_PLAIN, 0, products);
    float *norms = around->diagonal;
    for (int64_t i = 0; i < core->count; i++) {
        float *to = around->pairs + lw_triangle_start(i);
        norms[i] = (float)lw_matrix_get(products, i, i);
        memcpy(to, lw_matrix_row(products, i), i * sizeof *to);
        loops->to_distances(to, i, norms[i], norms, 0);
    }
}

/* Makes the nearest `wanted` rows the core, or a few more where padding has room for them. */
static void set_core(lw_neighbourhood *around, int64_t wanted) {
    lw_neighbours *all = &around->all, *core = &around->core;
    for (int64_t j = 0; j < all->count; j++) around->scratch[j] = all->distances[j];
    cutoff at = find_cutoff(around->scratch, all->count, padded(wanted));
    int64_t count = 0;
    for (int64_t j = 0; j < all->count; j++) {
        core->rows[count] = all->rows[j];
        core->distances[count] = all->distances[j];
        count += passes(&at, all->distances[j]);
    }
    core->count = count;
    around->size = padded(count);
    pad(core->distances, count, around->size);
    (around->source->table ? look_up_pairs : compute_pairs)(around);
    for (int64_t i = 0; i < around->size; i++)
        pad(around->pairs + lw_triangle_start(i), i < count ? i : 0, lw_triangle_length(i));
}

static float rate_in_float(const lw_neighbourhood *around) {
    return (float)fmin(fmax(around->rate, 1e-37), 1e37);
}

static void weigh(const lw_neighbourhood *around, const lw_neighbours *which) {
    around->loops->weigh(which->distances, padded(which->count), rate_in_float(around),
                         which->weights);
}

/* How many of the nearest rows hold all but the TAIL of the squared weights. */
static int64_t count_significant(const lw_neighbourhood *around) {
    const lw_neighbours *all = &around->all;
    float masses[BINS] = {0}, factor = 8 * rate_in_float(around);
    int64_t counts[BINS] = {0}, count = 0;
    weigh(around, all);
    for (int64_t j = 0; j < all->count; j++) {
        float place = all->distances[j] * factor;
        if (place >= BINS) continue;
        masses[(int)place] += all->weights[j] * all->weights[j];
        counts[(int)place]++;
    }
    double allowed = 0;
    for (int bin = 0; bin < BINS; bin++) allowed += TAIL * masses[bin], count += counts[bin];
    for (int bin = BINS - 1; (allowed -= masses[bin]) >= 0; bin--) count -= counts[bin];
    return count;
}

static void localise(lw_neighbourhood *around, double sums[3]) {
    around->loops->localise(around->pairs, around->core.distances, around->size,
                            rate_in_float(around), around->kernel, around->diagonal, sums);
}

/* Fills the matrix, and returns Halley's step towards the rate at which it sums to `locality`, as a
 * share of the rate. The logarithm of the sum is convex and falls with the rate. */
static double step_towards(lw_neighbourhood *around, double locality) {
    double sums[3], shared = 2 * around->rate * around->nearest;
    localise(around, sums);
    double mean = sums[1] / sums[0], bend = sums[2] / sums[0] - mean * mean, slope = mean + shared;
    double newton = (log(sums[0] / locality) - shared) / slope;
    return newton / fmax(1 - newton * bend / (2 * slope), 0.5);
}

/* The rate moves only while the step exceeds `enough`, so the matrix is that of the final rate.
 * Returns the step that was not taken. */
static double solve_for_rate(lw_neighbourhood *around, double locality, double enough) {
    double low = 0, high = INFINITY, step = step_towards(around, locality);
    for (int i = 0; i < MOST_STEPS && fabs(step) > enough; i++) {
        *(step > 0 ? &low : &high) = around->rate;
        double next = around->rate * fmin(fmax(1 + step, 0.1), 1e3);
        around->rate = next > low && next < high ? next : sqrt(low * high);
        step = step_towards(around, locality);
    }
    return step;
}

static void weigh_copies_alone(lw_neighbourhood *around) {
    around->rate = INFINITY;
    around->core.count = 0;
    for (int64_t j = 0; j < around->all.count; j++)
        around->all.weights[j] = (float)(around->all.distances[j] == 0);
}

static bool are_copies_enough(const lw_neighbourhood *around, double locality) {
    double copies = 0;
    for (int64_t j = 0; around->nearest == 0 && j < around->all.count; j++)
        copies += around->all.distances[j] == 0;
    return copies * copies >= locality;
}

/* A part of the matrix reaches the sum at a lower rate than the whole, where more rows have weight.
 * So a core that holds all the significant rows at its own rate is large enough, and smaller ones,
 * which are cheap, bring the rate close. */
void lw_neighbourhood_at_locality(lw_neighbourhood *around, double locality) {
    if (are_copies_enough(around, locality)) {
        weigh_copies_alone(around);
        return;
    }
    set_core(around, (int64_t)(3 * sqrt(locality)) + LW_PAD);
    double farthest = 0;
    for (int64_t j = 0; j < around->core.count; j++)
        farthest = fmax(farthest, around->core.distances[j]);
    around->rate = 1 / (around->nearest + farthest);
    while (true) {
        around->rate *= 1 + fmax(solve_for_rate(around, locality, ROUGH), -ROUGH);
        int64_t needed = count_significant(around), held = around->core.count;
        if (needed <= held) break;
        set_core(around, needed <= 2 * GROWTH * held ? needed : GROWTH * held);
    }
    solve_for_rate(around, locality, FINE);
    weigh(around, &around->all);
    weigh(around, &around->core);
}

void lw_neighbourhood_at_rate(lw_neighbourhood *around, double rate) {
    double sums[3];
    around->rate = rate;
    set_core(around, count_significant(around));
    localise(around, sums);
    weigh(around, &around->core);
}
