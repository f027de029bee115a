/* The four data sets of figure C.3. Each is split into halves at random. */
#ifndef LW_EXPERIMENTS_TRUST_DATA_H
#define LW_EXPERIMENTS_TRUST_DATA_H

#include "experiments/lab.h"

typedef struct {
    const char *name, *title;
    bool has_classes;
    int64_t half; /* training rows in a split, and test rows */
    lw_array *inputs, *labels;
} lw_trust_set;

enum { LW_TRUST_DIGITS, LW_TRUST_CANCER, LW_TRUST_NOISY, LW_TRUST_CLEAN, LW_TRUST_SETS };

lw_status lw_lab_trust_sets(lw_lab *lab, lw_trust_set sets[LW_TRUST_SETS], lw_error *err);

#endif
