/* Fitting a model of molecules, and predicting with it. A `job` may be cancelled, and memory may
 * run out, in any function that returns a status. */
#ifndef LW_CHEM_MODELS_PREDICTOR_H
#define LW_CHEM_MODELS_PREDICTOR_H

#include "chem/io/columns.h"
#include "chem/models/model.h"

/* Makes an unfitted model with room for all molecules of `data`, which it borrows, and
 * reads their charge and spin. Refuses fits to
 * `largest` of them if those would not fit into memory, and warns of targets that look like total
 * energies where there is no baseline. Call lw_predictor_free also on failure.
 *
 * Fit the model itself, or for each fold a copy of the struct with an empty `pool` of its own. */
lw_status lw_predictor_create(const lw_chem_train_settings *given, lw_chem_data *data,
                              int64_t largest, lw_job *job, lw_molecule_model *model,
                              lw_error *err);

/* Frees what a fit has added to a copy; and all of the model that lw_predictor_create made. */
void lw_predictor_free_copy(lw_molecule_model *model);
void lw_predictor_free(lw_molecule_model *model);

/* Chooses what the settings leave open on the training molecules alone, and fits. Fails with
 * LW_ERR_NUMERIC where a given lambda is too small. */
lw_status lw_predictor_fit(lw_molecule_model *model, const lw_chem_training *training, lw_job *job,
                           lw_error *err);

/* Makes `fits`, with nothing chosen. */
lw_status lw_predictor_clear_fits(lw_molecule_model *model, lw_error *err);

/* For a stored kernel model: computes again from the molecules of `set` what a fit had left. */
lw_status lw_predictor_restore(lw_molecule_model *model, lw_error *err);

/* Fills a row of `out` (float64) for each listed molecule of `set`, which the layout has room for.
 * `bars` gets the standard deviations of a kernel model's predictions, unless it has no data. `job`
 * may be NULL. */
lw_status lw_predictor_apply(const lw_molecule_model *model, const lw_molecules *set,
                             lw_items items, lw_job *job, lw_matrix out, lw_matrix bars,
                             lw_error *err);

/* Sets "width" and "lambda", which are null where the model has none. */
void lw_record_hyperparameters(const lw_target_fit *fit, json_t *object, bool *failed);

/* Sets "fits", a list of all that was chosen for each target. */
void lw_record_fits(const lw_molecule_model *model, json_t *object, bool *failed);

#endif
