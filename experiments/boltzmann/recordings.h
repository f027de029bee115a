/* The Free Spoken Digit Dataset, as spectrograms. */
#ifndef LW_EXPERIMENTS_BOLTZMANN_RECORDINGS_H
#define LW_EXPERIMENTS_BOLTZMANN_RECORDINGS_H

#include "experiments/lab.h"

typedef struct {
    lw_matrix pictures; /* 28 × 28 chances in each row */
    int64_t *digits, *takes;
} lw_recordings;

/* Reads the files DIGIT_SPEAKER_TAKE.wav of fsdd.tar.gz, up to the take `last_take`. */
lw_status lw_lab_recordings(lw_lab *lab, int64_t last_take, lw_recordings *recordings,
                            lw_error *err);

#endif
