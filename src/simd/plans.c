#include "simd/plans.h"

#include "simd/vector.h"

/* Rounding errors pass from sum to sum, so a group of rows starts again from zero. */
enum { WORDS = LW_PLAN_TERMS / 64, GROUP = 32 };

/* A row or a column of the block: a bit for each value that is not 0, and for each that is neither
 * 0 nor 1. */
typedef struct {
    uint64_t on[WORDS], odd[WORDS];
    int32_t number;
} line;

typedef struct {
    const float *values;
    int64_t between, within; /* strides */
    float scale;
    lw_sum *sum;
    lw_term *term;
} planner;

static const line BLANK;

LW_INLINE uint64_t differences(const line *a, const line *b, int word) {
    return (a->on[word] ^ b->on[word]) | a->odd[word] | b->odd[word];
}

LW_INLINE int distance(const line *a, const line *b) {
    int count = 0;
    LW_UNROLL for (int w = 0; w < WORDS; w++) count += __builtin_popcountll(differences(a, b, w));
    return count;
}

LW_INLINE void add_sum(planner *p, const line *next, const line *before) {
    int fresh = distance(next, &BLANK), continued = distance(next, before);
    if (fresh == 0) return;
    bool keeps = continued < fresh;
    const line *start = keeps ? before : &BLANK;
    const float *values = p->values + next->number * p->between;
    const float *others = p->values + start->number * p->between;
    *p->sum++ = (lw_sum){next->number, LW_MIN(fresh, continued), -(int32_t)keeps};
    LW_UNROLL for (int w = 0; w < WORDS; w++) {
        for (uint64_t bits = differences(next, start, w); bits; bits &= bits - 1) {
            int32_t k = 64 * w + __builtin_ctzll(bits);
            float change = values[k * p->within] - (float)keeps * others[k * p->within];
            *p->term++ = (lw_term){k, p->scale * change};
        }
    }
}

LW_INLINE line read_row(lw_matrix block, int64_t row) {
    const float *values = (const float *)block.data + row * block.stride;
    line read = {.number = (int32_t)row};
    LW_UNROLL for (int j = 0; j < LW_PLAN_TERMS; j += LANES) {
        if (j >= block.columns) break;
        vec x = take(values + j, block.columns - j);
        read.on[j / 64] |= (uint64_t)mask_bits(x != 0) << j % 64;
        read.odd[j / 64] |= (uint64_t)mask_bits((x != 0) & (x != 1)) << j % 64;
    }
    return read;
}

LW_INLINE int nearest(const line *to, const line *lines, int count) {
    int least = INT32_MAX;
    for (int i = 0; i < count; i++) least = LW_MIN(least, distance(to, &lines[i]) * GROUP + i);
    return least % GROUP;
}

static void rows(lw_matrix block, float scale, bool orders, lw_plan *plan) {
    planner p = {block.data, block.stride, 1, scale, plan->sums, plan->terms};
    for (int64_t first = 0; first < block.rows; first += GROUP) {
        line lines[GROUP], before = BLANK;
        int count = 0;
        for (int64_t i = first; i < LW_MIN(block.rows, first + GROUP); i++) {
            lines[count] = read_row(block, i);
            count += distance(&lines[count], &BLANK) > 0;
        }
        for (int i = 0; i < count; i++) {
            line *next = &lines[orders ? i + nearest(&before, lines + i, count - i) : i];
            add_sum(&p, next, &before);
            before = *next;
            *next = lines[i];
        }
    }
    plan->count = p.sum - plan->sums;
}

/* LANES columns at a time, with each lane gathering the bits of 32 rows. */
LW_INLINE void read_columns(lw_matrix block, int64_t first, line lines[LANES]) {
    typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
    words on[2 * WORDS] = {0}, one[2 * WORDS] = {0};
    const float *values = (const float *)block.data + first;
    for (int64_t part = 0; 32 * part < block.rows; part++) {
        words any = {0}, whole = {0};
        for (int64_t i = LW_MIN(block.rows, 32 * part + 32) - 1; i >= 32 * part; i--) {
            vec x = take(values + i * block.stride, block.columns - first);
            any += any - (words)(x != 0);
            whole += whole - (words)(x == 1);
        }
        on[part] = any;
        one[part] = whole;
    }
    for (int lane = 0; lane < LANES; lane++) {
        lines[lane].number = (int32_t)first + lane;
        LW_UNROLL for (int w = 0; w < WORDS; w++) {
            lines[lane].on[w] = on[2 * w][lane] | (uint64_t)on[2 * w + 1][lane] << 32;
            lines[lane].odd[w] =
                lines[lane].on[w] ^ (one[2 * w][lane] | (uint64_t)one[2 * w + 1][lane] << 32);
        }
    }
}

static void columns(lw_matrix block, lw_plan *plan) {
    planner p = {block.data, 1, block.stride, 1, plan->sums, plan->terms};
    line lines[LW_PLAN_TERMS];
    for (int64_t j = 0; j < block.columns; j += LANES) read_columns(block, j, lines + j);
    for (int64_t j = 0; j < block.columns; j++) add_sum(&p, &lines[j], j ? &lines[j - 1] : &BLANK);
    plan->count = p.sum - plan->sums;
}

const lw_plan_loops LW_SIMD_TABLE(plans) = {rows, columns};
