/* Random numbers in bulk, and the logistic function fused with sampling. All on floats.
 *
 * The numbers are Philox's, from the stream of an lw_random, and the same for every instruction
 * set. A call for `count` of them moves the stream on by lw_draws_span(count), so threads can share
 * the rows of a matrix through lw_draws_at. Outputs may be the inputs; nothing need be padded. */
#ifndef LW_SIMD_DRAWS_H
#define LW_SIMD_DRAWS_H

#include "base/random.h"
#include "simd/isa.h"

/* So many numbers are made at a time, four from each position of the stream. */
enum { LW_DRAW_BLOCK = 64 };

/* The fewest rounds of Philox in which its authors know of no statistical flaw. */
enum { LW_DRAW_ROUNDS = 8 };

static inline uint64_t lw_draws_span(int64_t count) {
    return (uint64_t)(count + LW_DRAW_BLOCK - 1) / LW_DRAW_BLOCK * (LW_DRAW_BLOCK / 4);
}

/* The stream as it stands after `row` calls for `count` numbers each. */
static inline lw_random lw_draws_at(lw_random random, int64_t row, int64_t count) {
    random.position += (uint64_t)row * lw_draws_span(count);
    return random;
}

typedef struct {
    /* In the open interval (0, 1), with 23 random bits. */
    void (*uniform)(lw_random *random, int64_t count, float *out);
    void (*normal)(lw_random *random, int64_t count, float *out);

    /* 1 with the given chance, else 0. */
    void (*bernoulli)(lw_random *random, const float *chance, int64_t count, float *out);

    void (*sigmoid)(const float *field, int64_t count, float *out);

    /* `state` is 1 with the chance sigmoid(field), which goes to `chance` unless that is NULL. */
    void (*sigmoid_sample)(lw_random *random, const float *field, int64_t count, float *chance,
                           float *state);

    /* The sum of log(1 + exp(field)), finite for any finite field. */
    double (*softplus_sum)(const float *field, int64_t count);
} lw_draw_loops;

LW_SIMD_DECLARE(lw_draw_loops, draws)

#endif
