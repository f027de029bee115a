/* A model of molecules: a descriptor, a baseline, and one of the learners on what is left. */
#ifndef LW_CHEM_MODELS_PREDICTOR_H
#define LW_CHEM_MODELS_PREDICTOR_H

#include <layerwise/model.h>

#include "chem/descriptors/thermometer.h"
#include "chem/io/columns.h"
#include "chem/models/local_kernel.h"
#include "chem/settings.h"

/* Start from `settings`, `layout`, `set` and `targets`. */
struct lw_molecule_model {
    lw_chem_settings settings;
    lw_chem_layout layout;
    const lw_molecules *set; /* holds the training molecules; only kernels need it afterwards */
    int64_t targets;
    lw_local_kernel *local; /* over all of `set`; folds share it */

    lw_items items;     /* the training molecules */
    lw_ridge baseline;  /* linear in the numbers of atoms; without --baseline, the mean */
    lw_ridge ridge;     /* of the linear model or the kernel */
    lw_matrix features; /* the training rows of a kernel that is not local */
    lw_items known;     /* the kernel's items that were learned from */

    lw_model *network;
    lw_thermometer input_code, target_code; /* unused where the step is 0 */
    lw_matrix deviations;                   /* of the targets, by which the network's are divided */

    /* Of a model that stands by itself. */
    lw_model *stored; /* what is saved; it is `network`, if there is one */
    const json_t *target_names;
    lw_molecules *own_set;
    lw_pool pool;
};

/* Targets and groups have a row for every molecule of the model's set. */
typedef struct {
    lw_items items;
    lw_matrix targets;
    const int64_t *groups; /* or NULL */

    /* A network adds its error on the first target of these molecules to `history` as it learns. */
    lw_items watched;
    json_t *history;
} lw_chem_lesson;

/* Refuses a fit to this many molecules that would not fit into memory. */
lw_status lw_predictor_check_memory(const lw_molecule_model *model, int64_t molecules,
                                    lw_error *err);

/* Warns of targets that look like total energies, if the model has no baseline. */
lw_status lw_predictor_check_baseline(const lw_molecule_model *model, lw_chem_data *data,
                                      lw_error *err);

/* Sets `local`, where the model has such a kernel. Free its pool when the fits are done. */
lw_status lw_predictor_prepare(lw_molecule_model *model, lw_job *job, lw_error *err);

/* Sets `features` and `known` from `items`, for a kernel model. */
lw_status lw_predictor_recall(lw_molecule_model *model, lw_error *err);

lw_status lw_predictor_fit(lw_molecule_model *model, const lw_chem_lesson *lesson, lw_job *job,
                           lw_error *err);

/* Fills a row of `out` (float64) for each listed molecule of `set`, which the layout has room for.
 * `bars` gets the standard deviations of a kernel model's predictions, unless it has no data. */
lw_status lw_predictor_apply(const lw_molecule_model *model, const lw_molecules *set,
                             lw_items items, lw_job *job, lw_matrix out, lw_matrix bars,
                             lw_error *err);

/* Frees what a fit has added. */
void lw_predictor_forget(lw_molecule_model *model);

/* Sets "width" and "lambda", which are null where the model has none. */
void lw_predictor_record(const lw_molecule_model *model, json_t *object, bool *failed);

#endif
