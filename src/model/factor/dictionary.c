#include "model/factor/dictionary.h"

#include <math.h>
#include <string.h>

#include "linalg/blas.h"
#include "simd/factors.h"

static const float TWIN_OVERLAP = 0.97F, IDLE_SHARE = 0.02F;

static double squared_length(const float *values, int64_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++) sum += (double)values[i] * values[i];
    return sum;
}

/* Leaves the atom as it is if the direction is 0. */
static void point_along(float *atom, const float *direction, int64_t count) {
    double length = sqrt(squared_length(direction, count));
    if (length < 1e-30) return;
    float factor = (float)(1 / length);
    for (int64_t i = 0; i < count; i++) atom[i] = direction[i] * factor;
}

static void renew_gram(const lw_dictionary *dictionary) {
    lw_multiply(1, dictionary->atoms, LW_PLAIN, dictionary->atoms, LW_TRANSPOSED, 0,
                dictionary->gram);
}

void lw_dictionary_refresh(const lw_dictionary *dictionary) {
    lw_matrix atoms = dictionary->atoms;
    for (int64_t k = 0; k < atoms.rows; k++) {
        float *atom = lw_matrix_row(atoms, k);
        /* Rounding again would make a stored or resumed model differ in its last bits. */
        if (fabs(squared_length(atom, atoms.columns) - 1) > 1e-5)
            point_along(atom, atom, atoms.columns);
    }
    renew_gram(dictionary);
}

void lw_dictionary_encode(const lw_dictionary *dictionary, lw_matrix x, double tolerance,
                          lw_matrix fields, lw_matrix codes) {
    const lw_factor_loops *loops = lw_simd_factors();
    float penalty = (float)dictionary->penalty;
    lw_multiply(1, x, LW_PLAIN, dictionary->atoms, LW_TRANSPOSED, 0, fields);
#pragma omp parallel for schedule(dynamic, 8)
    for (int64_t row = 0; row < x.rows; row++)
        loops->lasso(dictionary->gram, penalty, (float)tolerance * penalty,
                     lw_matrix_row(fields, row), lw_matrix_row(codes, row));
}

void lw_code_sums_add(lw_code_sums *sums, lw_matrix codes, lw_matrix residuals) {
    for (int64_t row = 0; row < codes.rows; row++) {
        const float *code = lw_matrix_row(codes, row);
        float size = 0;
        int used = 0;
#pragma omp simd reduction(+ : size, used)
        for (int64_t k = 0; k < codes.columns; k++) {
            size += fabsf(code[k]);
            used += code[k] != 0;
        }
        sums->squares += squared_length(lw_matrix_row(residuals, row), residuals.columns);
        sums->sizes += size;
        sums->used += used;
    }
}

void lw_dictionary_accumulate(const lw_dictionary_statistics *memory, lw_matrix x, lw_matrix codes,
                              double share) {
    double weight = share / (double)x.rows;
    lw_multiply(weight, codes, LW_TRANSPOSED, codes, LW_PLAIN, 1 - share, memory->code_products);
    lw_multiply(weight, codes, LW_TRANSPOSED, x, LW_PLAIN, 1 - share, memory->input_products);
}

void lw_dictionary_update(const lw_dictionary *dictionary, const lw_dictionary_statistics *memory,
                          float *spare) {
    const lw_factor_loops *loops = lw_simd_factors();
    lw_matrix atoms = dictionary->atoms;
    for (int64_t k = 0; k < atoms.rows; k++) {
        const float *products = lw_matrix_row(memory->code_products, k);
        const float *target = lw_matrix_row(memory->input_products, k);
        float *atom = lw_matrix_row(atoms, k);
        for (int64_t i = 0; i < atoms.columns; i++) spare[i] = target[i] + products[k] * atom[i];
        loops->subtract_mixture(products, atoms, spare);
        if (products[k] > 0) point_along(atom, spare, atoms.columns);
    }
    renew_gram(dictionary);
}

static bool has_busier_twin(const lw_dictionary *dictionary, lw_matrix products, int64_t k) {
    const float *overlaps = lw_matrix_row(dictionary->gram, k);
    for (int64_t j = 0; j < products.rows; j++)
        if (j != k && fabsf(overlaps[j]) > TWIN_OVERLAP &&
            lw_matrix_get(products, j, j) >= lw_matrix_get(products, k, k))
            return true;
    return false;
}

static void forget(const lw_dictionary_statistics *memory, int64_t k) {
    lw_matrix_clear(lw_matrix_rows(memory->input_products, k, 1));
    for (int64_t j = 0; j < memory->code_products.rows; j++) {
        lw_matrix_set(memory->code_products, j, k, 0);
        lw_matrix_set(memory->code_products, k, j, 0);
    }
}

void lw_dictionary_restart_unused(const lw_dictionary *dictionary,
                                  const lw_dictionary_statistics *memory, lw_matrix residuals,
                                  lw_random *random) {
    lw_matrix products = memory->code_products;
    int64_t count = products.rows, revived = 0, start = lw_random_below(random, count);
    double typical = 0; /* of the deviations, so that one dominant atom does not make all idle */
    for (int64_t k = 0; k < count; k++)
        typical += sqrt(lw_matrix_get(products, k, k)) / (double)count;
    for (int64_t i = 0; i < count && revived < residuals.rows; i++) {
        int64_t k = (start + i) % count;
        bool idle = lw_matrix_get(products, k, k) <= IDLE_SHARE * typical * typical;
        if (!idle && !has_busier_twin(dictionary, products, k)) continue;
        point_along(lw_matrix_row(dictionary->atoms, k), lw_matrix_row(residuals, revived++),
                    residuals.columns);
        forget(memory, k);
    }
    if (revived > 0) renew_gram(dictionary);
}
