#include "simd/real/chase.h"

#include "simd/reflection.h"

enum {
    B = LW_BAND,
    PARTS = B / LANES,
    STEP = LW_CHASE_COLUMN - 1 /* to the same row, one column on */
};

#define EACH_PART LW_UNROLL for (int part = 0; part < PARTS; part++)

/* A column of a block, as vectors and as numbers. */
typedef union {
    vec parts[PARTS];
    real at[B];
} column;

LW_INLINE real dot(const column *a, const real *b) {
    vec sum = a->parts[0] * load(b);
    LW_UNROLL for (int part = 1; part < PARTS; part++) sum +=
        a->parts[part] * load(b + part * LANES);
    return vec_sum(sum);
}

#if defined(__AVX512F__)
#ifdef LW_SIMD_DOUBLE
#define SELECT _mm512_permutex2var_pd
#else
#define SELECT _mm512_permutex2var_ps
#endif

/* out = block' v. A vector of AVX-512 takes long to sum by itself, so the columns' products
 * are halved together: each step adds the even lanes of two vectors to their odd lanes. */
LW_INLINE void transposed_times(const real *block, const column *v, column *out) {
    vec sums[B];
    vec_mask even;
    LW_UNROLL for (int lane = 0; lane < LANES; lane++) even[lane] = 2 * lane;
    LW_UNROLL for (int j = 0; j < B; j++) {
        sums[j] = v->parts[0] * load(block + j * STEP);
        if (PARTS > 1) sums[j] += v->parts[PARTS - 1] * load(block + j * STEP + LANES);
    }
    LW_UNROLL for (int step = 1; step <= __builtin_ctz(LANES); step++) {
        LW_UNROLL for (int j = 0; j < B >> step; j++) {
            vec a = sums[2 * j], b = sums[2 * j + 1];
            sums[j] = SELECT(a, (__m512i)even, b) + SELECT(a, (__m512i)(even + 1), b);
        }
    }
    EACH_PART out->parts[part] = sums[part];
}
#endif

/* out = factor * block v. */
LW_INLINE void times(const real *block, const column *v, real factor, column *out) {
    enum { CHAINS = PARTS >= 4 ? 1 : 4 / PARTS };
    vec sum[CHAINS][PARTS] = {0};
    LW_UNROLL for (int j = 0; j < B; j++) {
        EACH_PART sum[j % CHAINS][part] += load(block + j * STEP + part * LANES) * v->at[j];
    }
    EACH_PART {
        LW_UNROLL for (int chain = 1; chain < CHAINS; chain++) sum[0][part] += sum[chain][part];
        out->parts[part] = sum[0][part] * factor;
    }
}

/* block -= a b' + c d'. */
LW_INLINE void subtract(real *block, const column *a, const column *b, const column *c,
                        const column *d) {
    column first = *a, second = *c;
#pragma GCC unroll 4
    for (int j = 0; j < B; j++) {
        vec by_first = splat(b->at[j]), by_second = splat(d->at[j]);
        EACH_PART {
            real *at = block + j * STEP + part * LANES;
            store(at, load(at) - first.parts[part] * by_first - second.parts[part] * by_second);
        }
    }
}

/* Turns the column into the v of its reflection. */
LW_INLINE reflection make_reflection(column *v) {
    const vec_mask first = {-1};
    real pivot = v->parts[0][0];
    v->parts[0] = choose(first, splat(0), v->parts[0]);
    reflection h = reflection_of(pivot, dot(v, v->at));
    EACH_PART v->parts[part] *= h.scale;
    v->parts[0] = choose(first, splat(1), v->parts[0]);
    return h;
}

LW_INLINE void keep_only(real *entries, real first) {
    EACH_PART store(entries + part * LANES, part ? splat(0) : (vec){first});
}

/* The blocks move down by one in each sweep. Only the row that is new to a block lacks its mirror
 * image, except in the first sweep. */
LW_INLINE void mirror(real *block, bool whole) {
    for (int i = whole ? 1 : B - 1; i < B; i++)
        for (int j = 0; j < i; j++) block[i * STEP + j] = block[j * STEP + i];
}

LW_INLINE void reflect_diagonal_block(real *block, const column *v, real tau) {
    column w;
    times(block, v, tau, &w);
    real correction = tau / 2 * dot(&w, v->at);
    EACH_PART w.parts[part] -= v->parts[part] * correction;
    subtract(block, v, &w, &w, v);
}

/* Applies v from the right, which fills the block; then clears its first column from the left by a
 * new reflection, which is written to `next` and whose tau is returned. */
LW_INLINE real reflect_block_below(real *block, const column *v, real tau, column *next) {
    column x, z;
    times(block, v, tau, &x);
    EACH_PART next->parts[part] = load(block + part * LANES) - x.parts[part];
    reflection h = make_reflection(next);
    real shared = dot(next, x.at);
#if defined(__AVX512F__)
    transposed_times(block, next, &z);
    EACH_PART z.parts[part] = h.tau * (z.parts[part] - shared * v->parts[part]);
#else
    LW_UNROLL for (int j = 0; j < B; j++) z.at[j] =
        h.tau * (dot(next, block + j * STEP) - shared * v->at[j]);
#endif
    subtract(block, &x, v, next, &z);
    keep_only(block, h.beta);
    return h.tau;
}

LW_INLINE void reflect_rows(real *rows, int64_t stride, int64_t columns, const column *v,
                            real tau) {
    for (real *at = rows; at < rows + columns; at += LANES) {
        vec sum[4] = {0};
        LW_UNROLL for (int i = 0; i < B; i++) sum[i % 4] += load(at + i * stride) * v->at[i];
        vec factor = (sum[0] + sum[1] + (sum[2] + sum[3])) * tau;
        LW_UNROLL for (int i = 0; i < B; i++)
            store(at + i * stride, load(at + i * stride) - factor * v->at[i]);
    }
}

static void sweep(void *band, int64_t first, lw_matrix y) {
    column pair[2], *v = pair, *next = pair + 1;
    real *entries = (real *)band + lw_chase_position(first + 1, first);
    memcpy(v, entries, sizeof *v);
    reflection h = make_reflection(v);
    keep_only(entries, h.beta);
    real tau = h.tau;
    for (int64_t top = first + 1; top < y.rows; top += B) {
        real *block = (real *)band + lw_chase_position(top, top);
        mirror(block, first == 0);
        real next_tau = reflect_block_below(block + B, v, tau, next);
        reflect_rows(lw_matrix_row(y, top), y.stride, y.columns, v, tau);
        reflect_diagonal_block(block, v, tau);
        column *spare = v;
        v = next;
        next = spare;
        tau = next_tau;
    }
}

LW_INLINE void rotate_rows(real *upper, real *lower, int64_t columns, real cosine, real sine) {
    for (int64_t j = 0; j < columns; j += LANES) {
        vec a = load(upper + j), b = load(lower + j);
        store(lower + j, a * sine + b * cosine);
        store(upper + j, a * cosine - b * sine);
    }
}

/* One step with Wilkinson's shift on rows low ... high. The recurrence is arranged so that each
 * rotation waits for the last one's division alone, while the square root runs beside it. */
static void ql_step(double *d, double *e, int64_t low, int64_t high, lw_matrix y) {
    double ratio = (d[low + 1] - d[low]) / (2 * e[low]);
    double g = d[high] - d[low] + e[low] / (ratio + copysign(hypot(ratio, 1), ratio));
    double sine = 1, cosine = 1, sine_squared = 1, p = 0;
    real *rows = y.data;
    for (int64_t i = high - 1; i >= low; i--) {
        double f = sine * e[i], b = cosine * e[i], f_squared = sine_squared * (e[i] * e[i]);
        double square = f_squared + g * g;
        if (square < DBL_MIN / DBL_EPSILON) { /* the matrix has split here */
            d[i + 1] -= p;
            e[i + 1] = e[high] = 0;
            return;
        }
        double inverse = 1 / square, radius = sqrt(square), shifted = d[i + 1] - p;
        double t = (d[i] - shifted) * f + 2 * g * b;
        sine = f * inverse * radius;
        cosine = g * inverse * radius;
        sine_squared = f_squared * inverse;
        p = f * t * inverse;
        g = g * t * inverse - b;
        d[i + 1] = shifted + p;
        e[i + 1] = radius;
        rotate_rows(rows + i * y.stride, rows + (i + 1) * y.stride, y.columns, (real)cosine,
                    (real)sine);
    }
    d[low] -= p;
    e[low] = g;
    e[high] = 0;
}

static bool diagonalise(double *d, double *e, lw_matrix y) {
    enum { STEPS_PER_VALUE = 30 };
    int64_t n = y.rows, steps = 0;
    double largest = 0;
    for (int64_t i = 0; i < n; i++) largest = fmax(largest, fabs(d[i]) + fabs(e[i]));
    double negligible = largest * REAL_EPSILON * REAL_EPSILON;
    for (int64_t low = 0; low < n;) {
        int64_t high = low;
        while (high < n - 1 &&
               fabs(e[high]) > REAL_EPSILON * (fabs(d[high]) + fabs(d[high + 1])) + negligible)
            high++;
        if (high == low)
            low++;
        else if (++steps > STEPS_PER_VALUE * n)
            return false;
        else
            ql_step(d, e, low, high, y);
    }
    return isfinite(largest);
}

const lw_chase_loops LW_SIMD_TABLE(chase) = {sweep, diagonalise};
