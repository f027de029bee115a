#include "simd/flow.h"

#include "simd/tile.h"

enum { PANEL_DEPTH = 128, NARROW = 256, CLASHING_STRIDE = 64 };

static const float WIDE = 1.5F;

LW_INLINE void finish_tile(int rows, int vectors, vec sum[][TILE_VECTORS], bool add, float *c,
                           int64_t c_row, int64_t last) {
    if (last == LANES) {
        LW_UNROLL for (int i = 0; i < rows; i++) {
            LW_UNROLL for (int j = 0; j < vectors; j++) {
                float *out = c + i * c_row + j * LANES;
                store(out, add ? load(out) + sum[i][j] : sum[i][j]);
            }
        }
        return;
    }
    float spilled[TILE_ROWS][TILE_COLUMNS] = {{0}};
    LW_UNROLL for (int i = 0; i < rows; i++) {
        LW_UNROLL for (int j = 0; j < vectors; j++) store(spilled[i] + j * LANES, sum[i][j]);
    }
    for (int i = 0; i < rows; i++, c += c_row)
        for (int64_t j = 0; j < (vectors - 1) * LANES + last; j++)
            c[j] = add ? c[j] + spilled[i][j] : spilled[i][j];
}

LW_INLINE void tile(int rows, int vectors, const lw_flow_product *p, int64_t row, int64_t column) {
    vec sum[TILE_ROWS][TILE_VECTORS];
    LW_UNROLL for (int j = 0; j < vectors; j++) {
        vec start = p->bias ? load(p->bias + column + j * LANES) : splat(0);
        LW_UNROLL for (int i = 0; i < rows; i++) sum[i][j] = start;
    }
    const int64_t a_row = p->a_row, a_step = p->a_step, b_step = p->b_step;
    float *c = p->c + row * p->c_row + column;
    LW_UNROLL for (int i = 0; i < rows; i++) __builtin_prefetch(c + i * p->c_row, 1);
    for (int64_t s = 0; s < p->segments; s++) {
        const float *a = p->a + row * a_row + s * p->a_segment,
                    *b = p->b + column + s * p->b_segment;
        _Pragma("GCC unroll 2") for (int64_t k = p->depth; k > 0; k--, a += a_step, b += b_step) {
            vec right[TILE_VECTORS];
            LW_UNROLL for (int j = 0; j < vectors; j++) right[j] = load(b + j * LANES);
            LW_UNROLL for (int i = 0; i < rows; i++) {
                vec left = splat(a[i * a_row]);
                LW_UNROLL for (int j = 0; j < vectors; j++) sum[i][j] += left * right[j];
            }
        }
    }
    finish_tile(rows, vectors, sum, p->add, c, p->c_row,
                LW_MIN(LANES, p->columns - column - (vectors - 1) * LANES));
}

/* A function for each height, so that each gets all the registers. */
#define STRIP(rows)                                                                                \
    static void strip_##rows(const lw_flow_product *p, int64_t row) {                              \
        int64_t j = 0;                                                                             \
        for (; j + LANES < p->columns; j += TILE_COLUMNS)                                          \
            tile(LW_MIN(rows, TILE_ROWS), TILE_VECTORS, p, row, j);                                \
        if (j < p->columns) tile(LW_MIN(rows, TILE_ROWS), 1, p, row, j);                           \
    }
STRIP(1)
STRIP(2)
STRIP(3)
STRIP(4)
STRIP(5)
STRIP(6)
STRIP(7)
STRIP(8)

/* Rows are dealt evenly, 25 as five fives, since a low strip cannot hide the latency of its sums.
 */
static void product(const lw_flow_product *p) {
    static void (*const strips[])(const lw_flow_product *, int64_t) = {
        NULL, strip_1, strip_2, strip_3, strip_4, strip_5, strip_6, strip_7, strip_8};
    int64_t count = (p->rows + TILE_ROWS - 1) / TILE_ROWS, height = TILE_ROWS;
    for (int64_t row = 0; count > 0; count--, row += height) {
        while ((height - 1) * count >= p->rows - row) height--;
        strips[height](p, row);
    }
}

/* Works through b in panels that fit the first cache. Unless b is narrow and its stride spreads
 * over the cache's sets, each panel is copied first, and the next is fetched meanwhile. */
static void long_product(const lw_flow_product *whole) {
    float panel[PANEL_DEPTH][TILE_COLUMNS] __attribute__((aligned(64)));
    int64_t blocks = (whole->depth + PANEL_DEPTH - 1) / PANEL_DEPTH;
    int64_t depth = (whole->depth + blocks - 1) / blocks;
    lw_flow_product p = *whole;
    bool copied = whole->b_step > NARROW || whole->b_step % CLASHING_STRIDE == 0;
    if (copied) p.b_step = TILE_COLUMNS;
    for (int64_t first = 0; first < whole->depth; first += depth) {
        p.depth = LW_MIN(depth, whole->depth - first);
        p.a = whole->a + first * p.a_step;
        p.add = whole->add || first > 0;
        for (int64_t j = 0; j < whole->columns; j += TILE_COLUMNS) {
            p.columns = LW_MIN(TILE_COLUMNS, whole->columns - j);
            p.bias = whole->bias && first == 0 ? whole->bias + j : NULL;
            p.c = whole->c + j;
            const float *b = whole->b + first * whole->b_step + j;
            int64_t second = p.columns > LANES ? LANES : 0;
            p.b = copied ? panel[0] : b;
            for (int64_t k = 0; copied && k < p.depth; k++, b += whole->b_step) {
                store(panel[k], load(b));
                store(panel[k] + LANES, load(b + second));
                __builtin_prefetch(b + TILE_COLUMNS, 0, 2);
            }
            product(&p);
        }
    }
}

typedef float four __attribute__((vector_size(16), aligned(4)));

LW_INLINE void transpose_four(const float *from, int64_t from_row, float factor, bool add,
                              float *to, int64_t to_row) {
    four in[4], half[4];
    LW_UNROLL for (int i = 0; i < 4; i++) in[i] = *(const four *)(from + i * from_row) * factor;
    LW_UNROLL for (int i = 0; i < 2; i++) {
        four x = in[2 * i], y = in[2 * i + 1];
        half[i] = (four){x[0], y[0], x[1], y[1]};
        half[i + 2] = (four){x[2], y[2], x[3], y[3]};
    }
    LW_UNROLL for (int i = 0; i < 4; i++) {
        four x = half[i & 2], y = half[(i & 2) + 1], *out = (four *)(to + i * to_row);
        four line = i & 1 ? (four){x[2], x[3], y[2], y[3]} : (four){x[0], x[1], y[0], y[1]};
        *out = add ? *out + line : line;
    }
}

static void transpose(const float *from, int64_t from_row, int64_t rows, int64_t columns,
                      float factor, bool add, float *to, int64_t to_row) {
    int64_t whole_rows = rows / 4 * 4, whole_columns = columns / 4 * 4;
    for (int64_t i = 0; i < whole_rows; i += 4)
        for (int64_t j = 0; j < whole_columns; j += 4)
            transpose_four(from + i * from_row + j, from_row, factor, add, to + j * to_row + i,
                           to_row);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = i < whole_rows ? whole_columns : 0; j < columns; j++)
            to[j * to_row + i] = factor * from[i * from_row + j] + (add ? to[j * to_row + i] : 0);
}

LW_INLINE vec sigmoid(vec x) {
    return 1 / (1 + vec_exp(-x));
}

/* By way of exp, several times as fast as SLEEF's; a series takes over where that would cancel. */
LW_INLINE vec quick_tanh(vec x) {
    vec square = x * x, series = x + x * square * (square * (2.0F / 15) - 1.0F / 3);
    return choose(square < 0.01F, series, 1 - 2 / (1 + vec_exp(x + x)));
}

LW_INLINE vec activated(lw_activation activation, vec x) {
    switch (activation) {
    case LW_ACTIVATION_SIGMOID: return sigmoid(x);
    case LW_ACTIVATION_TANH: return quick_tanh(x);
    case LW_ACTIVATION_SOFTSIGN: return x / (1 + vec_abs(x));
    case LW_ACTIVATION_WIDE_TANH: return WIDE * quick_tanh(x * (1 / WIDE));
    default: return x;
    }
}

static void activate(lw_activation activation, float *values, int64_t count) {
    if (activation == LW_ACTIVATION_LINEAR) return;
    if (activation == LW_ACTIVATION_RELU) {
#pragma omp simd
        for (int64_t j = 0; j < count; j++) values[j] = values[j] < 0 ? 0 : values[j];
        return;
    }
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES)
        store(values + j, activated(activation, load(values + j)));
    if (j < count)
        store_some(values + j, activated(activation, load_some(values + j, count - j)), count - j);
}

#define SLOPE(expression)                                                                          \
    _Pragma("omp simd") for (int64_t j = 0; j < count; j++) {                                      \
        float y = values[j], g = gradient[j];                                                      \
        gradient[j] = (expression);                                                                \
    }                                                                                              \
    break

static void slope(lw_activation activation, const float *values, float *gradient, int64_t count) {
    switch (activation) {
    /* NOLINTNEXTLINE(bugprone-branch-clone): the check does not see inside OpenMP loops. */
    case LW_ACTIVATION_SIGMOID: SLOPE(g * y * (1 - y));
    case LW_ACTIVATION_TANH: SLOPE(g * (1 - y * y));
    case LW_ACTIVATION_RELU: SLOPE(y > 0 ? g : 0);
    case LW_ACTIVATION_SOFTSIGN: SLOPE(g * (1 - fabsf(y)) * (1 - fabsf(y)));
    case LW_ACTIVATION_WIDE_TANH: SLOPE(g * (1 - y * y * (1 / (WIDE * WIDE))));
    default: break;
    }
}

static void accumulate(float factor, const float *from, int64_t count, float *to) {
#pragma omp simd
    for (int64_t j = 0; j < count; j++) to[j] += factor * from[j];
}

static void sum_rows(const float *from, int64_t rows, int64_t stride, int64_t count, float *sums) {
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES) {
        vec even = load(sums + j), odd = splat(0);
        for (int64_t i = 0; i + 1 < rows; i += 2) {
            even += load(from + i * stride + j);
            odd += load(from + (i + 1) * stride + j);
        }
        store(sums + j, even + (rows % 2 ? odd + load(from + (rows - 1) * stride + j) : odd));
    }
    for (; j < count; j++)
        for (int64_t i = 0; i < rows; i++) sums[j] += from[i * stride + j];
}

LW_INLINE void pool_one(lw_windows w, const float *image, float *pooled, int64_t count) {
    vec found = splat(w.mean ? 0 : -INFINITY);
    for (int64_t y = 0; y < w.height; y++) {
        for (int64_t x = 0; x < w.width; x++) {
            vec value = take(image + y * w.line + x * w.channels, count);
            found = w.mean ? found + value : choose(found > value, found, value);
        }
    }
    put(pooled, w.mean ? found * (1 / (float)(w.height * w.width)) : found, count);
}

LW_INLINE void unpool_one(lw_windows w, const float *image, const float *pooled,
                          const float *gradient, float *sink, int64_t count) {
    vec best = take(pooled, count), left = take(gradient, count);
    if (w.mean) left *= 1 / (float)(w.height * w.width);
    for (int64_t y = 0; y < w.height; y++) {
        for (int64_t x = 0; x < w.width; x++) {
            int64_t at = y * w.line + x * w.channels;
            vec given = w.mean ? left : choose(take(image + at, count) == best, left, splat(0));
            if (!w.mean) left -= given;
            put(sink + at, take(sink + at, count) + given, count);
        }
    }
}

/* The usual window gets loops of its own, which the compiler unrolls. */
#define FOR_EACH_WINDOW(work)                                                                      \
    lw_windows w = *windows, two = {w.count, 2, 2, w.channels, w.line, false};                     \
    bool usual = w.height == 2 && w.width == 2 && !w.mean;                                         \
    for (int64_t n = 0; n < w.count; n++) {                                                        \
        int64_t in = n * w.width * w.channels, out = n * w.channels, left = w.channels;            \
        for (; left >= LANES; left -= LANES, in += LANES, out += LANES)                            \
            usual ? work(two, LANES) : work(w, LANES);                                             \
        if (left > 0) work(w, left);                                                               \
    }

static void pool(const lw_windows *windows, const float *image, float *pooled) {
#define POOL(shape, count) pool_one(shape, image + in, pooled + out, count)
    FOR_EACH_WINDOW(POOL)
}

static void unpool(const lw_windows *windows, const float *image, const float *pooled,
                   const float *gradient, float *sink) {
#define UNPOOL(shape, count)                                                                       \
    unpool_one(shape, image + in, pooled + out, gradient + out, sink + in, count)
    FOR_EACH_WINDOW(UNPOOL)
}

static void update(const lw_rule *given, const float *gradient, int64_t count, float *values,
                   float *first, float *second) {
    const lw_rule rule = *given;
    if (rule.method == LW_RULE_PLAIN) {
#pragma omp simd
        for (int64_t j = 0; j < count; j++)
            values[j] = rule.keep * values[j] - rule.rate * gradient[j];
    } else if (rule.method == LW_RULE_MOMENTUM) {
#pragma omp simd
        for (int64_t j = 0; j < count; j++) {
            first[j] = rule.first_decay * first[j] + gradient[j];
            values[j] = rule.keep * values[j] - rule.rate * first[j];
        }
    } else {
#pragma omp simd
        for (int64_t j = 0; j < count; j++) {
            float g = gradient[j];
            float mean = first[j] = rule.first_decay * (first[j] - g) + g;
            float square = second[j] =
                rule.second_decay * second[j] + (1 - rule.second_decay) * g * g;
            values[j] = rule.keep * values[j] - rule.rate * mean / (sqrtf(square) + rule.epsilon);
        }
    }
}

const lw_flow_loops LW_SIMD_TABLE(flow) = {LANES,    product, long_product, transpose,
                                           activate, slope,   accumulate,   sum_rows,
                                           pool,     unpool,  update};
