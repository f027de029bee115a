/* The input stage of patches that may then be whitened. The whitening is symmetric (ZCA), so that
 * the features, and the filters over them, are still pictures. */
#ifndef LW_MODEL_INPUT_WHITENING_H
#define LW_MODEL_INPUT_WHITENING_H

#include "model/kind.h"

extern const lw_input_stage lw_whitening_stage;

#endif
