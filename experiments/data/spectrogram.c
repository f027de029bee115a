#include "experiments/data/spectrogram.h"

#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "linalg/blas.h"

enum { SIDE = LW_MEL_SIDE, BLUR_REACH = 6, LOWEST_RATE = 4000, HIGHEST_RATE = 96000 };

static const double WINDOW_SECONDS = 0.02, SILENCE = 1e-8, BLUR = 3, CONTRAST = 3, DITHER = 2;

static double mel_of(double hertz) {
    return 2595 * log10(1 + hertz / 700);
}

static void cut_frames(const float *samples, int64_t count, lw_matrix frames) {
    int64_t length = frames.columns;
    for (int64_t k = 0; k < length; k++) {
        double window = 0.54 - 0.46 * cos(2 * M_PI * k / (length - 1));
        for (int t = 0; t < SIDE; t++) {
            int64_t at = LW_MAX(0, count - length) * t / (SIDE - 1) + k;
            lw_matrix_set(frames, t, k, at < count ? window * samples[at] : 0);
        }
    }
}

/* The cosine and the sine of each frequency, in pairs of rows. There are as many frequencies as
 * samples, which is twice the resolution of the window, so that the narrow low bands get some. */
static void fill_waves(lw_matrix waves) {
    int64_t length = waves.columns;
    for (int64_t f = 0; f < length; f++) {
        double turn_cos = cos(M_PI * f / length), turn_sin = sin(M_PI * f / length), c = 1, s = 0;
        for (int64_t k = 0; k < length; k++) {
            lw_matrix_set(waves, 2 * f, k, c);
            lw_matrix_set(waves, 2 * f + 1, k, s);
            double next = c * turn_cos - s * turn_sin;
            s = s * turn_cos + c * turn_sin;
            c = next;
        }
    }
}

/* Each frequency is shared between the two triangles that it lies under. */
static void gather_bands(lw_matrix spectra, double rate, float out[LW_MEL_SIZE]) {
    int64_t count = spectra.rows / 2;
    double power[SIDE + 2][SIDE] = {0};
    for (int64_t f = 0; f < count; f++) {
        double place = (SIDE + 1) * mel_of(rate / 2 * f / count) / mel_of(rate / 2);
        int below = (int)place;
        for (int t = 0; t < SIDE; t++) {
            double c = lw_matrix_get(spectra, 2 * f, t), s = lw_matrix_get(spectra, 2 * f + 1, t);
            power[below][t] += (1 + below - place) * (c * c + s * s);
            power[below + 1][t] += (place - below) * (c * c + s * s);
        }
    }
    for (int k = 0; k < LW_MEL_SIZE; k++)
        out[k] = (float)log(power[SIDE - k / SIDE][k % SIDE] + SILENCE);
}

lw_status lw_mel_spectrogram(const float *samples, int64_t count, double rate,
                             float out[LW_MEL_SIZE], lw_error *err) {
    if (!(rate >= LOWEST_RATE && rate <= HIGHEST_RATE))
        return lw_fail(err, LW_ERR_DATA, "the recording has %g samples a second; %d to %d are read",
                       rate, LOWEST_RATE, HIGHEST_RATE);
    int64_t length = llround(rate * WINDOW_SECONDS);
    lw_pool pool = {0};
    lw_matrix frames = lw_matrix_raw(&pool, LW_FLOAT32, SIDE, length);
    lw_matrix waves = lw_matrix_raw(&pool, LW_FLOAT32, 2 * length, length);
    lw_matrix spectra = lw_matrix_raw(&pool, LW_FLOAT32, 2 * length, SIDE);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    if (status == LW_OK) {
        cut_frames(samples, count, frames);
        fill_waves(waves);
        lw_multiply(1, waves, LW_PLAIN, frames, LW_TRANSPOSED, 0, spectra);
        gather_bands(spectra, rate, out);
    }
    lw_pool_free(&pool);
    return status;
}

/* A Gaussian blur along the rows, which also transposes; twice makes it two-dimensional. */
static void blur_and_turn(const float *in, float *out) {
    double weights[BLUR_REACH + 1];
    for (int d = 0; d <= BLUR_REACH; d++) weights[d] = exp(-d * d / (2 * BLUR * BLUR));
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            double sum = 0, total = 0;
            for (int k = LW_MAX(0, x - BLUR_REACH); k <= LW_MIN(SIDE - 1, x + BLUR_REACH); k++) {
                double weight = weights[k > x ? k - x : x - k];
                sum += weight * in[y * SIDE + k];
                total += weight;
            }
            out[x * SIDE + y] = (float)(sum / total);
        }
}

void lw_mel_to_probabilities(float picture[LW_MEL_SIZE]) {
    float half[LW_MEL_SIZE], blurred[LW_MEL_SIZE];
    blur_and_turn(picture, half);
    blur_and_turn(half, blurred);
    double variance = 1e-6;
    for (int k = 0; k < LW_MEL_SIZE; k++) {
        picture[k] -= blurred[k];
        variance += picture[k] * picture[k] / LW_MEL_SIZE;
    }
    lw_random dither = lw_random_stream(0, "dither", 0);
    for (int k = 0; k < LW_MEL_SIZE; k++) {
        double field = CONTRAST * picture[k] / sqrt(variance);
        picture[k] = (float)(1 / (1 + exp(DITHER * (2 * lw_random_uniform(&dither) - 1) - field)));
    }
}
