#include "check.h"

#include "experiments/data/spectrogram.h"

enum { SIDE = LW_MEL_SIDE };

static double band_centre(int band, double rate) {
    return 700 * (pow(1 + rate / 2 / 700, (band + 1.0) / (SIDE + 1)) - 1);
}

static int loudest_band(const float *picture, int time) {
    int best = 0;
    for (int y = 1; y < SIDE; y++)
        if (picture[y * SIDE + time] > picture[best * SIDE + time]) best = y;
    return SIDE - 1 - best;
}

TEST(two_tones_in_a_row_lie_in_their_bands_at_any_rate) {
    static float samples[8000];
    lw_error err;
    for (int rate = 8000; rate <= 16000; rate *= 2) {
        float picture[LW_MEL_SIZE], louder[LW_MEL_SIZE];
        for (int k = 0; k < 8000; k++)
            samples[k] = (float)sin(2 * M_PI * band_centre(k < 4000 ? 6 : 21, rate) * k / rate);
        assert_ok(lw_mel_spectrogram(samples, 8000, rate, picture, &err));
        for (int t = 0; t < SIDE; t++) assert_int_equal(loudest_band(picture, t), t < 14 ? 6 : 21);

        /* Parseval: the triangles sum to 1, and the window's mean square is 0.3974. */
        double total = 0, length = rate * 0.02;
        for (int y = 0; y < SIDE; y++) total += exp((double)picture[y * SIDE]);
        assert_close(total / (length * length * 0.3974 / 2), 1, 0.02);

        for (int k = 0; k < LW_MEL_SIZE; k++) louder[k] = picture[k] + 3;
        lw_mel_to_probabilities(picture);
        lw_mel_to_probabilities(louder);
        for (int k = 0; k < LW_MEL_SIZE; k++) assert_close(louder[k], picture[k], 1e-4);
        assert_true(picture[(SIDE - 1 - 6) * SIDE] > 0.99);
    }
}

TEST(silence_and_short_recordings_stay_finite) {
    float samples[3] = {0}, picture[LW_MEL_SIZE];
    lw_error err;
    assert_ok(lw_mel_spectrogram(samples, 3, 8000, picture, &err));
    lw_mel_to_probabilities(picture);
    for (int k = 0; k < LW_MEL_SIZE; k++) assert_close(picture[k], 0.5, 0.4);
    assert_int_equal(lw_mel_spectrogram(samples, 3, 10, picture, &err), LW_ERR_DATA);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_tones_in_a_row_lie_in_their_bands_at_any_rate),
        cmocka_unit_test(silence_and_short_recordings_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
