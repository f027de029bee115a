#include "model/energy/energy.h"

#include <math.h>
#include <string.h>

#include "linalg/blas.h"

static float *row_of(lw_matrix m, int64_t row) {
    return lw_matrix_row(m, row);
}

lw_matrix lw_energy_shape(const lw_energy *energy, lw_energy_part part) {
    int64_t size = energy->windows.size,
            spikes = energy->kind == LW_SPIKE_GATES ? energy->gates : 0;
    const int64_t shapes[LW_ENERGY_PARTS][2] = {
        [LW_CENTRE] = {1, size},
        [LW_LOG_DEVIATION] = {1, size},
        [LW_MEAN_WEIGHTS] = {energy->means, size},
        [LW_MEAN_BIAS] = {1, energy->means},
        [LW_GATE_FILTERS] = {energy->gates * energy->pool, size},
        [LW_GATE_BIAS] = {1, energy->gates},
        [LW_SLAB_MEAN] = {1, spikes},
        [LW_GATE_PRECISIONS] = {spikes, size},
    };
    return lw_matrix_over(NULL, LW_FLOAT32, shapes[part][0], shapes[part][1]);
}

void lw_energy_allocate(lw_energy *energy, lw_pool *pool) {
    energy->draws = lw_simd_draws();
    energy->inverse = LW_NEW(pool, float, energy->windows.size);
    energy->shapes = LW_NEW(pool, float, energy->gates);
    energy->base_mean = LW_NEW(pool, float, energy->features);
    energy->base_deviation = LW_NEW(pool, float, energy->features);
}

void lw_energy_refresh(lw_energy *energy) {
    const float *centre = energy->parts[LW_CENTRE].data;
    const float *logs = energy->parts[LW_LOG_DEVIATION].data;
    const float *bias = energy->parts[LW_GATE_BIAS].data;
    int64_t size = energy->windows.size;
    for (int64_t i = 0; i < size; i++) energy->inverse[i] = expf(-logs[i]);
    if (energy->kind == LW_GAMMA_GATES)
        for (int64_t k = 0; k < energy->gates; k++) energy->shapes[k] = expf(bias[k]);

    float *mean = energy->base_mean, *precision = energy->base_deviation;
    memset(mean, 0, energy->features * sizeof *mean);
    memset(precision, 0, energy->features * sizeof *precision);
    for (int64_t w = 0; w < energy->windows.count; w++)
        for (int64_t i = 0; i < size; i++) {
            int64_t at = energy->windows.features[w * size + i];
            float weight = energy->inverse[i] * energy->inverse[i];
            precision[at] += weight;
            mean[at] += weight * centre[i];
        }
    for (int64_t i = 0; i < energy->features; i++) {
        mean[i] /= precision[i];
        energy->base_deviation[i] = 1 / sqrtf(precision[i]);
    }
}

double lw_energy_work_bytes(const lw_energy *energy, int64_t samples) {
    double width = 4.0 * (double)energy->windows.size + (double)energy->means +
                   (1 + 2.0 * (double)energy->pool) * (double)energy->gates + 8 * LW_PAD;
    return 4 * width * (double)samples * (double)energy->windows.count;
}

lw_energy_work lw_energy_work_new(const lw_energy *energy, lw_pool *pool, int64_t samples) {
    int64_t rows = lw_product(samples, energy->windows.count), size = energy->windows.size;
    int64_t filters = energy->gates * energy->pool;
    lw_energy_work work;
    work.u = lw_matrix_new(pool, LW_FLOAT32, rows, size);
    work.slope = lw_matrix_new(pool, LW_FLOAT32, rows, size);
    work.means = lw_matrix_new(pool, LW_FLOAT32, rows, energy->means);
    work.gates = lw_matrix_new(pool, LW_FLOAT32, rows, energy->gates);
    work.responses = lw_matrix_new(pool, LW_FLOAT32, rows, filters);
    work.pulls = lw_matrix_new(pool, LW_FLOAT32, rows, filters);
    if (energy->kind != LW_SPIKE_GATES) size = 0;
    work.squares = lw_matrix_new(pool, LW_FLOAT32, rows, size);
    work.tension = lw_matrix_new(pool, LW_FLOAT32, rows, size);
    return work;
}

lw_energy_work lw_energy_work_part(const lw_energy *energy, const lw_energy_work *work,
                                   int64_t first, int64_t samples) {
    int64_t from = first * energy->windows.count, rows = samples * energy->windows.count;
    return (lw_energy_work){
        lw_matrix_rows(work->u, from, rows),         lw_matrix_rows(work->slope, from, rows),
        lw_matrix_rows(work->means, from, rows),     lw_matrix_rows(work->gates, from, rows),
        lw_matrix_rows(work->responses, from, rows), lw_matrix_rows(work->pulls, from, rows),
        lw_matrix_rows(work->squares, from, rows),   lw_matrix_rows(work->tension, from, rows),
    };
}

static void standardise(const lw_energy *energy, lw_matrix v, lw_matrix u, lw_energy_terms *terms) {
    const float *centre = energy->parts[LW_CENTRE].data, *inverse = energy->inverse;
    int64_t windows = energy->windows.count, size = u.columns;
    for (int64_t row = 0; row < u.rows; row++) {
        const float *from = row_of(v, row / windows);
        float *to = row_of(u, row);
        if (windows > 1) {
            const int64_t *at = energy->windows.features + row % windows * size;
            for (int64_t i = 0; i < size; i++) to[i] = from[at[i]];
            from = to;
        }
#pragma omp simd
        for (int64_t i = 0; i < size; i++) to[i] = (from[i] - centre[i]) * inverse[i];
        if (!terms) continue;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = 0; i < size; i++) sum += (double)to[i] * to[i];
        terms[row / windows].quadratic += sum / 2;
    }
}

/* Turns the inputs of binary units into their probabilities, and returns their free energy. */
static double infer_binary(const lw_energy *energy, float *field, const float *bias, int64_t count,
                           bool wanted) {
    for (int64_t k = 0; k < count; k++) field[k] += bias[k];
    double sum = wanted ? energy->draws->softplus_sum(field, count) : 0;
    energy->draws->sigmoid(field, count, field);
    return -sum;
}

/* out = factor * the sum of the squared responses of each gate. */
static void pool_squares(const lw_energy *energy, const float *r, float factor, float *out) {
    int64_t gates = energy->gates;
    for (int64_t k = 0; k < gates; k++) out[k] = factor * r[k] * r[k];
    for (int64_t p = 1; p < energy->pool; p++) {
        r += gates;
        for (int64_t k = 0; k < gates; k++) out[k] += factor * r[k] * r[k];
    }
}

static double infer_gamma(const lw_energy *energy, float *gate, bool wanted) {
    const float *shapes = energy->shapes;
    double sum = 0;
    if (wanted)
        for (int64_t k = 0; k < energy->gates; k++) sum += shapes[k] * logf(1 + gate[k]);
    for (int64_t k = 0; k < energy->gates; k++) gate[k] = shapes[k] / (1 + gate[k]);
    return sum;
}

/* One window's gates and pulls from its responses. Spikes come with their term in u^2. */
static double infer_gates(const lw_energy *energy, const float *r, float *gate, float *pull,
                          bool wanted) {
    const float *bias = energy->parts[LW_GATE_BIAS].data;
    int64_t gates = energy->gates;
    double sum;
    if (energy->kind == LW_SPIKE_GATES) {
        const float *slab = energy->parts[LW_SLAB_MEAN].data;
        for (int64_t k = 0; k < gates; k++) gate[k] += r[k] * (r[k] / 2 + slab[k]);
        sum = infer_binary(energy, gate, bias, gates, wanted);
        for (int64_t k = 0; k < gates; k++) pull[k] = -gate[k] * (r[k] + slab[k]);
        return sum;
    }
    bool binary = energy->kind == LW_BINARY_GATES;
    pool_squares(energy, r, binary ? -0.5F : 0.5F, gate);
    sum = binary ? infer_binary(energy, gate, bias, gates, wanted)
                 : infer_gamma(energy, gate, wanted);
    for (int64_t p = 0; p < energy->pool; p++, r += gates, pull += gates)
        for (int64_t k = 0; k < gates; k++) pull[k] = gate[k] * r[k];
    return sum;
}

static void weigh_squares(const lw_energy *energy, const lw_energy_work *work) {
    for (int64_t row = 0; row < work->u.rows; row++) {
        const float *u = row_of(work->u, row);
        float *square = row_of(work->squares, row);
        for (int64_t i = 0; i < work->u.columns; i++) square[i] = u[i] * u[i];
    }
    lw_multiply(-0.5, work->squares, LW_PLAIN, energy->parts[LW_GATE_PRECISIONS], LW_TRANSPOSED, 0,
                work->gates);
}

void lw_energy_infer(const lw_energy *energy, lw_matrix v, const lw_energy_work *work,
                     lw_energy_terms *terms) {
    const lw_matrix *parts = energy->parts;
    if (terms) memset(terms, 0, v.rows * sizeof *terms);
    standardise(energy, v, work->u, terms);
    lw_multiply(1, work->u, LW_PLAIN, parts[LW_MEAN_WEIGHTS], LW_TRANSPOSED, 0, work->means);
    lw_multiply(1, work->u, LW_PLAIN, parts[LW_GATE_FILTERS], LW_TRANSPOSED, 0, work->responses);
    if (energy->kind == LW_SPIKE_GATES) weigh_squares(energy, work);
    for (int64_t row = 0; row < work->u.rows; row++) {
        double sum = 0;
        if (energy->means > 0)
            sum += infer_binary(energy, row_of(work->means, row), parts[LW_MEAN_BIAS].data,
                                energy->means, terms);
        sum += infer_gates(energy, row_of(work->responses, row), row_of(work->gates, row),
                           row_of(work->pulls, row), terms);
        if (terms) terms[row / energy->windows.count].units += sum;
    }
}

/* From the windows' slopes by u to the samples' slopes by v. */
static void gather_slopes(const lw_energy *energy, lw_matrix slope, lw_matrix gradient) {
    int64_t windows = energy->windows.count, size = slope.columns;
    const float *inverse = energy->inverse;
    if (windows > 1) lw_matrix_clear(gradient);
    for (int64_t row = 0; row < slope.rows; row++) {
        const int64_t *at = energy->windows.features + row % windows * size;
        const float *from = row_of(slope, row);
        float *to = row_of(gradient, row / windows);
        if (windows > 1)
            for (int64_t i = 0; i < size; i++) to[at[i]] += from[i] * inverse[i];
        else
            for (int64_t i = 0; i < size; i++) to[i] = from[i] * inverse[i];
    }
}

void lw_energy_slope(const lw_energy *energy, const lw_energy_work *work, float beta,
                     lw_matrix gradient) {
    const lw_matrix *parts = energy->parts;
    if (energy->kind == LW_SPIKE_GATES) {
        lw_multiply(beta, work->gates, LW_PLAIN, parts[LW_GATE_PRECISIONS], LW_PLAIN, 0,
                    work->tension);
        for (int64_t row = 0; row < work->u.rows; row++) {
            const float *u = row_of(work->u, row), *tension = row_of(work->tension, row);
            float *slope = row_of(work->slope, row);
            for (int64_t i = 0; i < work->u.columns; i++) slope[i] = u[i] * (1 + tension[i]);
        }
    } else {
        lw_matrix_copy(work->slope, work->u);
    }
    if (energy->means > 0)
        lw_multiply(-beta, work->means, LW_PLAIN, parts[LW_MEAN_WEIGHTS], LW_PLAIN, 1, work->slope);
    lw_multiply(beta, work->pulls, LW_PLAIN, parts[LW_GATE_FILTERS], LW_PLAIN, 1, work->slope);
    if (gradient.data) gather_slopes(energy, work->slope, gradient);
}

static void add_scaled(float *sum, float weight, const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) sum[i] += weight * values[i];
}

static void add_products(float *sum, float weight, const float *a, const float *b, int64_t count) {
    for (int64_t i = 0; i < count; i++) sum[i] += weight * a[i] * b[i];
}

static void add_gate_gradients(const lw_energy *energy, const float *gate, const float *r,
                               float weight, const lw_matrix *gradients) {
    float *bias = gradients[LW_GATE_BIAS].data;
    if (energy->kind == LW_GAMMA_GATES)
        for (int64_t k = 0; k < energy->gates; k++)
            bias[k] += weight * energy->shapes[k] * logf(energy->shapes[k] / gate[k]);
    else
        add_scaled(bias, -weight, gate, energy->gates);
    if (energy->kind == LW_SPIKE_GATES)
        add_products(gradients[LW_SLAB_MEAN].data, -weight, gate, r, energy->gates);
}

void lw_energy_add_gradients(const lw_energy *energy, const lw_energy_work *work, float weight,
                             const lw_matrix gradients[LW_ENERGY_PARTS]) {
    int64_t size = work->u.columns;
    for (int64_t row = 0; row < work->u.rows; row++) {
        const float *slope = row_of(work->slope, row);
        add_products(gradients[LW_CENTRE].data, -weight, slope, energy->inverse, size);
        add_products(gradients[LW_LOG_DEVIATION].data, -weight, slope, row_of(work->u, row), size);
        add_scaled(gradients[LW_MEAN_BIAS].data, -weight, row_of(work->means, row), energy->means);
        add_gate_gradients(energy, row_of(work->gates, row), row_of(work->responses, row), weight,
                           gradients);
    }
    lw_multiply(-weight, work->means, LW_TRANSPOSED, work->u, LW_PLAIN, 1,
                gradients[LW_MEAN_WEIGHTS]);
    lw_multiply(weight, work->pulls, LW_TRANSPOSED, work->u, LW_PLAIN, 1,
                gradients[LW_GATE_FILTERS]);
    lw_multiply(weight / 2, work->gates, LW_TRANSPOSED, work->squares, LW_PLAIN, 1,
                gradients[LW_GATE_PRECISIONS]);
}
