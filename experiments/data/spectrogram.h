/* A recording as a small picture, after appendix A.1.1 of Montavon's thesis. */
#ifndef LW_EXPERIMENTS_DATA_SPECTROGRAM_H
#define LW_EXPERIMENTS_DATA_SPECTROGRAM_H

#include "data/matrix.h"

enum { LW_MEL_SIDE = 28, LW_MEL_SIZE = LW_MEL_SIDE * LW_MEL_SIDE };

/* The logarithm of the power in 28 mel bands (the highest in the top row) at 28 times spread evenly
 * over the recording, each through a Hamming window of 20 ms. `rate` is in samples a second. */
lw_status lw_mel_spectrogram(const float *samples, int64_t count, double rate,
                             float out[LW_MEL_SIZE], lw_error *err);

/* Makes it fit for binary units: a high-pass filter, a dither that is the same for all pictures,
 * and a sigmoid. */
void lw_mel_to_probabilities(float picture[LW_MEL_SIZE]);

#endif
