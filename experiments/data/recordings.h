/* The Free Spoken Digit Dataset, as spectrograms. */
#ifndef LW_EXPERIMENTS_DATA_RECORDINGS_H
#define LW_EXPERIMENTS_DATA_RECORDINGS_H

#include "experiments/replicate.h"

#define LW_RECORDINGS_FILE "fsdd.tar.gz"

typedef struct {
    lw_matrix pictures; /* 28 × 28 probabilities in each row */
    int64_t *digits, *takes;
} lw_recordings;

/* Reads the files DIGIT_SPEAKER_TAKE.wav of fsdd.tar.gz, up to the take `last_take`. */
lw_status lw_rep_recordings(lw_replicate *rep, int64_t last_take, lw_recordings *recordings,
                            lw_error *err);

#endif
