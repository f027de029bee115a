/* Predicting the properties of molecules from their geometries. Options and results are those of
 * the commands `layerwise molecules ...` (docs/molecules.md). */
#ifndef LAYERWISE_MOLECULES_H
#define LAYERWISE_MOLECULES_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Geometries with their names and properties. */
typedef struct lw_molecules lw_molecules;

/* Reads the `count` files or folders in `paths` into one set. The options are "units", "types" and
 * "unchecked".
 * Fails with LW_ERR_IO if a file cannot be read, and with LW_ERR_FORMAT or LW_ERR_DATA, naming
 * file and line, for what it cannot make sense of. */
LW_API lw_status lw_molecules_read(const char *const *paths, int64_t count,
                                   const lw_options *options, lw_molecules **molecules,
                                   lw_error *err);

/* Copies m molecules of a atoms in all from memory. `sizes` holds the m numbers of atoms. The
 * atoms of all follow one another in `elements` (a atomic numbers or symbols) and in `positions`
 * (a × 3). The options are those of lw_molecules_read.
 * Fails with LW_ERR_DATA if the shapes do not agree or an element is unknown. */
LW_API lw_status lw_molecules_create(const lw_array *sizes, const lw_array *elements,
                                     const lw_array *positions, const lw_options *options,
                                     lw_molecules **molecules, lw_error *err);

/* Gives each molecule the property `key`, copied from `values`: one number or text each. The key
 * "name" renames them.
 * Fails with LW_ERR_DATA unless there are as many values as molecules. */
LW_API lw_status lw_molecules_set(lw_molecules *molecules, const char *key, const lw_array *values,
                                  lw_error *err);

/* The name of the molecule at `index`, or NULL past the last. It lasts until the set changes. */
LW_API const char *lw_molecules_name(const lw_molecules *molecules, int64_t index);

/* Frees the set. Models and results that were made from it stay valid. */
LW_API void lw_molecules_free(lw_molecules *molecules);

/* Computes a descriptor. The first array of `*result` holds it; those of the option "target"
 * follow.
 * This and the jobs below fail with LW_ERR_DATA if the molecules do not suit the descriptor, the
 * target or the model, and with LW_ERR_CANCELLED if the progress callback asks. */
LW_API lw_status lw_molecules_featurize(const lw_molecules *molecules, const lw_options *options,
                                        lw_result **result, lw_error *err);

/* Cross-validates a model of the option "target". The arrays of `*result` are the columns of the
 * table of held-out predictions. */
LW_API lw_status lw_molecules_cv(const lw_molecules *molecules, const lw_options *options,
                                 lw_result **result, lw_error *err);

/* It never changes, so threads may share it. */
typedef struct lw_molecule_model lw_molecule_model;

/* Fits `*model` to the option "target" on all the molecules. `result` may be NULL if the record
 * of the training is not wanted. */
LW_API lw_status lw_molecules_train(const lw_molecules *molecules, const lw_options *options,
                                    lw_molecule_model **model, lw_result **result, lw_error *err);

/* Writes the model to `path`, and fails, as lw_model_save does. */
LW_API lw_status lw_molecule_model_save(const lw_molecule_model *model, const char *path,
                                        lw_error *err);

/* Reads what lw_molecule_model_save wrote. Fails as lw_model_load does, and for a model that is
 * not one of molecules. */
LW_API lw_status lw_molecule_model_load(const char *path, lw_molecule_model **model, lw_error *err);

/* Frees a model that was trained or loaded. */
LW_API void lw_molecule_model_free(lw_molecule_model *model);

/* Predicts the model's targets. The arrays of `*result`, with a row for each molecule, are
 * "name" and one for each target. */
LW_API lw_status lw_molecules_predict(const lw_molecule_model *model, const lw_molecules *molecules,
                                      const lw_options *options, lw_result **result, lw_error *err);

/* The arrays of `*result`, with a row for each molecule, are the descriptor and a network's
 * layers, ready for lw_analyze. */
LW_API lw_status lw_molecules_encode(const lw_molecule_model *model, const lw_molecules *molecules,
                                     const lw_options *options, lw_result **result, lw_error *err);

#endif
