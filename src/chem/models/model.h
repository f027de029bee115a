/* A model of molecules: a descriptor, a baseline, and one of the learners on what is left. */
#ifndef LW_CHEM_MODELS_MODEL_H
#define LW_CHEM_MODELS_MODEL_H

#include <layerwise/model.h>

#include "chem/descriptors/thermometer.h"
#include "chem/models/local_kernel.h"
#include "chem/settings.h"
#include "kernel/ridge/ridge.h"

struct lw_molecule_model {
    lw_chem_settings settings;
    lw_chem_layout layout;
    const lw_molecules *set; /* holds the training molecules; only kernels need it afterwards */
    int64_t targets;
    const char *const *target_names;
    lw_local_kernel *local; /* over all of `set`; folds share it */

    lw_items items;     /* the training molecules */
    lw_ridge baseline;  /* linear in the numbers of atoms; without --baseline, the mean */
    lw_ridge ridge;     /* of the linear model or the kernel */
    lw_matrix features; /* the training rows of a kernel that is not local */
    lw_items known;     /* the kernel's items that were learned from */

    lw_model *network;
    lw_thermometer input_code, target_code;
    lw_matrix deviations; /* of the targets, by which the network's are divided */

    /* Of a model that stands by itself. */
    lw_model *stored; /* what is saved; it is `network`, if there is one */
    lw_molecules *own_set;
    lw_pool pool;
};

/* What one fit learns from. Targets and groups have a row for every molecule of the model's set. */
typedef struct {
    lw_items items;
    lw_matrix targets;
    const int64_t *groups; /* or NULL */

    /* If set, a network calls it a dozen times as it learns, with a model that can predict. The
     * `seconds` of training so far leave out these calls. */
    lw_status (*monitor)(void *user, const lw_molecule_model *model, int64_t step, double seconds,
                         lw_error *err);
    void *user;
} lw_chem_training;

#endif
