/* Some rows of a layer, and the kernel through which they are seen. */
#ifndef LW_KERNEL_SAMPLE_H
#define LW_KERNEL_SAMPLE_H

#include "data/cells.h"

typedef enum {
    LW_KERNEL_GAUSSIAN,
    LW_KERNEL_LAPLACIAN,
    LW_KERNEL_LINEAR,
    LW_KERNEL_PRECOMPUTED, /* the layer is the kernel matrix of all its rows */
} lw_kernel_kind;

#define LW_KERNEL_WORDS "gaussian|laplacian|linear|precomputed"

static inline bool lw_kernel_has_width(lw_kernel_kind kernel) {
    return kernel == LW_KERNEL_GAUSSIAN || kernel == LW_KERNEL_LAPLACIAN;
}

/* What a centred feature is divided by. */
typedef enum {
    LW_UNSCALED,     /* nothing */
    LW_STANDARDIZED, /* its standard deviation */
    LW_CAPPED,       /* that, or the median one of the features that vary if it is larger */
} lw_scaling_kind;

typedef struct {
    const lw_cells *cells;
    const char *name; /* for messages */
    const int64_t *rows;
    int64_t count;
    lw_scaling_kind scaling;
    lw_kernel_kind kernel;
    bool centred; /* move the origin of the kernel's feature space to the sample's mean */
} lw_sample;

/* Only the linear kernel on unscaled features depends on where the origin lies. */
static inline bool lw_sample_keeps_origin(const lw_sample *sample) {
    return sample->kernel == LW_KERNEL_LINEAR && !sample->centred && sample->scaling == LW_UNSCALED;
}

#endif
