#include "simd/factors.h"

#include "simd/vector.h"

/* Bounds the work on a dictionary with nearly equal atoms, where descent only crawls. */
enum { MOST_SWEEPS = 2000 };

LW_INLINE vec larger(vec a, vec b) {
    return choose(a > b, a, b);
}

LW_INLINE vec clamp(vec value, vec limit) {
    return larger(choose(value < limit, value, limit), -limit);
}

/* An absolute error of one rounding is enough here, and a third of the price of a true tanh. */
static float contrast(float *values, int64_t count) {
    vec squares = {0};
    for (int64_t i = 0; i < count; i += LANES) {
        vec g = 1 - 2 / (vec_exp(2 * clamp(load(values + i), splat(15))) + 1);
        store(values + i, g);
        squares += g * g;
    }
    return vec_sum(squares);
}

/* How far each coefficient is from its best value, the others being as they are. */
LW_INLINE vec moves(const float *field, const float *code, vec penalty) {
    vec value = load(field);
    return value - clamp(value, penalty) - load(code);
}

static float largest_move(const float *field, const float *code, int64_t width, vec penalty) {
    vec largest = {0};
    for (int64_t j = 0; j < width; j += LANES)
        largest = larger(largest, vec_abs(moves(field + j, code + j, penalty)));
    float result = 0;
    for (int lane = 0; lane < LANES; lane++) result = LW_MAX(result, largest[lane]);
    return result;
}

LW_INLINE void move_one(const float *overlaps, int64_t width, int64_t atom, float penalty,
                        float least, float *field, float *code) {
    float own = field[atom], best = own - LW_MAX(LW_MIN(own, penalty), -penalty);
    float move = best - code[atom];
    if (fabsf(move) <= least) return;
    code[atom] = best;
    for (int64_t j = 0; j < width; j += LW_PAD) {
        LW_UNROLL for (int part = 0; part < LW_PAD; part += LANES)
            store(field + j + part, load(field + j + part) - move * load(overlaps + j + part));
    }
    field[atom] = own;
}

/* Coordinate descent that makes only the larger moves of each sweep. Like the greedy rule it seldom
 * takes up an atom that it must drop again, but it searches once a sweep and not once a move. */
static void lasso(lw_matrix gram, float penalty, float tolerance, float *field, float *code) {
    int64_t width = lw_round_up(gram.columns, LW_PAD);
    vec bound = splat(penalty);
    memset(code, 0, width * sizeof *code);
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        float largest = largest_move(field, code, width, bound);
        if (!(largest > tolerance)) return;
        float least = largest * (sweep < 4 ? 0.5F : 0.2F);
        for (int64_t j = 0; j < width; j += LW_PAD) {
            uint32_t chosen = 0;
            LW_UNROLL for (int part = 0; part < LW_PAD; part += LANES) {
                vec move = moves(field + j + part, code + j + part, bound);
                chosen |= mask_bits(vec_abs(move) > least) << part;
            }
            for (; chosen; chosen &= chosen - 1) {
                int64_t atom = j + __builtin_ctz(chosen);
                move_one((const float *)gram.data + atom * gram.stride, width, atom, penalty, least,
                         field, code);
            }
        }
    }
}

LW_INLINE void subtract_strip(int vectors, const float *weights, const float *m, int64_t rows,
                              int64_t stride, float *out) {
    vec sums[8] = {{0}};
    for (int64_t k = 0; k < rows; k++, m += stride) {
        LW_UNROLL for (int j = 0; j < vectors; j++) sums[j] += weights[k] * load(m + j * LANES);
    }
    LW_UNROLL for (int j = 0; j < vectors; j++)
        store(out + j * LANES, load(out + j * LANES) - sums[j]);
}

static void subtract_mixture(const float *weights, lw_matrix m, float *out) {
    const float *data = m.data;
    int64_t j = 0;
    for (; j + 7 * LANES < m.columns; j += 8 * LANES)
        subtract_strip(8, weights, data + j, m.rows, m.stride, out + j);
    for (; j + LANES < m.columns; j += 2 * LANES)
        subtract_strip(2, weights, data + j, m.rows, m.stride, out + j);
    if (j < m.columns) subtract_strip(1, weights, data + j, m.rows, m.stride, out + j);
}

const lw_factor_loops LW_SIMD_TABLE(factors) = {contrast, lasso, subtract_mixture};
