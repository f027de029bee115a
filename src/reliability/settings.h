/* The options of lw_reliability. */
#ifndef LW_RELIABILITY_SETTINGS_H
#define LW_RELIABILITY_SETTINGS_H

#include "data/dataset.h"

typedef enum {
    LW_GAUSSIAN_PROCESS,
    LW_PARZEN,
    LW_LOCAL_RDE,
    LW_HELD_OUT_RIDGE
} lw_reliability_method;

enum { LW_MOST_COMPONENTS = 16 };

typedef struct {
    int method; /* an lw_reliability_method */
    double width, lambda, locality;
    int64_t components, neighbours;
    int64_t fitted_rows; /* how many of the training rows a kernel matrix gets; not an option */
    bool standardize, unscaled, raw;
    const lw_array *groups, *test_labels, *predictions;
    lw_dataset_settings data;
} lw_reliability_settings;

extern const lw_setting lw_reliability_table[];

/* Refuses options that the method does not take, and fills in those that depend on the task and the
 * number of training rows alone. */
lw_status lw_reliability_resolve_defaults(lw_reliability_settings *settings, int64_t rows,
                                          lw_error *err);

static inline bool lw_has_kernel_matrix(const lw_reliability_settings *settings) {
    return settings->method == LW_GAUSSIAN_PROCESS || settings->method == LW_HELD_OUT_RIDGE;
}

#endif
