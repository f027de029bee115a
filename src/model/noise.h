/* Filling float32 matrices at random. Each function returns the stream as it stands afterwards. */
#ifndef LW_MODEL_NOISE_H
#define LW_MODEL_NOISE_H

#include "base/random.h"
#include "data/matrix.h"

/* Normal numbers of mean 0. */
lw_random lw_fill_normal(lw_matrix m, double deviation, lw_random random);

/* 0 with the chance `share`, and else `kept`: the mask of dropout or of a denoising autoencoder. */
lw_random lw_fill_mask(lw_matrix m, float share, float kept, lw_random random);

#endif
