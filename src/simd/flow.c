#include "simd/flow.h"

#include "simd/tile.h"

enum { PANEL_DEPTH = 128, NARROW = 256, CLASHING_STRIDE = 64, LINE = 16 };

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
 * Between the strips, a panel as deep as b is fetched from `ahead`, unless that is NULL. */
LW_INLINE void by_strips(const lw_flow_product *p, const float *ahead, int64_t ahead_step) {
    static void (*const strips[])(const lw_flow_product *, int64_t) = {
        NULL, strip_1, strip_2, strip_3, strip_4, strip_5, strip_6, strip_7, strip_8};
    int64_t count = (p->rows + TILE_ROWS - 1) / TILE_ROWS, height = TILE_ROWS;
    int64_t share = ahead ? (p->depth + count - 1) / count : 0;
    for (int64_t row = 0, k = 0; count > 0; count--, row += height) {
        while ((height - 1) * count >= p->rows - row) height--;
        for (int64_t end = LW_MIN(k + share, p->depth); k < end; k++) {
            LW_UNROLL for (int j = 0; j < TILE_COLUMNS; j += LINE)
                __builtin_prefetch(ahead + k * ahead_step + j, 0, 2);
        }
        strips[height](p, row);
    }
}

static void product(const lw_flow_product *p) {
    by_strips(p, NULL, 0);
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
            const float *next = j + TILE_COLUMNS < whole->columns ? b + TILE_COLUMNS
                                                                  : b - j + p.depth * whole->b_step;
            int64_t second = p.columns > LANES ? LANES : 0;
            p.b = copied ? panel[0] : b;
            for (int64_t k = 0; copied && k < p.depth; k++, b += whole->b_step) {
                store(panel[k], load(b));
                store(panel[k] + LANES, load(b + second));
            }
            by_strips(&p, copied && p.rows ? next : NULL, whole->b_step);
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
                   const float *gradient, float *sink){
#define UNPOOL(shape, count)                                                                       \
    unpool_one(shape, image + in, pooled + out, gradient + out, sink + in, count)
    FOR_EACH_WINDOW(UNPOOL)}

LW_INLINE vec vec_sqrt(vec x) {
#if defined(__AVX512F__)
    return _mm512_sqrt_ps(x);
#elif defined(__AVX2__)
    return _mm256_sqrt_ps(x);
#else
    LW_UNROLL for (int lane = 0; lane < LANES; lane++) x[lane] = sqrtf(x[lane]);
    return x;
#endif
}

/* Up to a vector of values from `at` on, of which `left` remain. `method` must be a constant. */
LW_INLINE void update_some(int method, const lw_rule *rule, vec g, int64_t at, int64_t left,
                           float *values, float *first, float *second) {
    vec direction = g;
    if (method == LW_RULE_MOMENTUM) {
        direction = rule->first_decay * take(first + at, left) + g;
        put(first + at, direction, left);
    } else if (method == LW_RULE_ADAM) {
        vec mean = rule->first_decay * (take(first + at, left) - g) + g;
        vec square =
            rule->second_decay * take(second + at, left) + (1 - rule->second_decay) * g * g;
        put(first + at, mean, left);
        put(second + at, square, left);
        direction = mean / (vec_sqrt(square) + rule->epsilon);
    }
    put(values + at, rule->keep * take(values + at, left) - rule->rate * direction, left);
}

#define BY_METHOD(rule, work, ...)                                                                 \
    ((rule).method == LW_RULE_PLAIN      ? work(LW_RULE_PLAIN, __VA_ARGS__)                        \
     : (rule).method == LW_RULE_MOMENTUM ? work(LW_RULE_MOMENTUM, __VA_ARGS__)                     \
                                         : work(LW_RULE_ADAM, __VA_ARGS__))

LW_INLINE void update_run(int method, lw_rule rule, const float *gradient, int64_t count,
                          float *values, float *first, float *second) {
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES)
        update_some(method, &rule, load(gradient + j), j, LANES, values, first, second);
    if (j < count)
        update_some(method, &rule, load_some(gradient + j, count - j), j, count - j, values, first,
                    second);
}

static void update(const lw_rule *rule, const float *gradient, int64_t count, float *values,
                   float *first, float *second) {
    BY_METHOD(*rule, update_run, *rule, gradient, count, values, first, second);
}

/* While a tile's gradient is summed, as much of the next rows is fetched, in the order of memory:
 * the weights and moments of a large layer come from the last cache. */
LW_INLINE void learn_tile(int method, int rows, int vectors, const lw_flow_product *p, int64_t row,
                          int64_t column, const lw_rule *rule, float *first, float *second) {
    vec sum[TILE_ROWS][TILE_VECTORS];
    LW_UNROLL for (int i = 0; i < rows; i++) {
        LW_UNROLL for (int j = 0; j < vectors; j++) sum[i][j] = splat(0);
    }
    const float *a = p->a + row, *b = p->b + column;
    int64_t ahead = (row + rows) * p->c_row + column * rows, end = ahead + rows * vectors * LANES;
    for (int64_t k = p->depth; k > 0; k--, a += p->a_step, b += p->b_step, ahead += LINE) {
        if (ahead < end) {
            __builtin_prefetch(p->c + ahead, 1, 2);
            if (method != LW_RULE_PLAIN) __builtin_prefetch(first + ahead, 1, 2);
            if (method == LW_RULE_ADAM) __builtin_prefetch(second + ahead, 1, 2);
        }
        LW_UNROLL for (int i = 0; i < rows; i++) {
            LW_UNROLL for (int j = 0; j < vectors; j++) sum[i][j] += a[i] * load(b + j * LANES);
        }
    }
    LW_UNROLL for (int i = 0; i < rows; i++) {
        LW_UNROLL for (int j = 0; j < vectors; j++) {
            update_some(method, rule, sum[i][j], (row + i) * p->c_row + column + j * LANES, LANES,
                        p->c, first, second);
        }
    }
}

LW_INLINE void learn_strip(int method, int rows, const lw_flow_product *p, int64_t row,
                           const lw_rule *rule, float *first, float *second) {
    int64_t j = 0;
    for (; j + LANES < p->columns; j += TILE_COLUMNS)
        learn_tile(method, rows, TILE_VECTORS, p, row, j, rule, first, second);
    if (j < p->columns) learn_tile(method, rows, 1, p, row, j, rule, first, second);
}

LW_INLINE void learn_rows(int method, lw_flow_product p, lw_rule rule, float *first,
                          float *second) {
    int64_t row = 0;
    for (; row + TILE_ROWS <= p.rows; row += TILE_ROWS)
        learn_strip(method, TILE_ROWS, &p, row, &rule, first, second);
    for (; row < p.rows; row++) learn_strip(method, 1, &p, row, &rule, first, second);
}

static void learn(const lw_rule *rule, const lw_flow_product *p, float *first, float *second) {
    BY_METHOD(*rule, learn_rows, *p, *rule, first, second);
}

const lw_flow_loops LW_SIMD_TABLE(flow) = {LANES,    product, long_product, transpose,
                                           activate, slope,   accumulate,   sum_rows,
                                           pool,     unpool,  update,       learn};
