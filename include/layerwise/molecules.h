/* Predicting the properties of molecules from their geometries. Options and results are those of
 * the commands `layerwise molecules ...` (docs/molecules.md). */
#ifndef LAYERWISE_MOLECULES_H
#define LAYERWISE_MOLECULES_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Geometries with their names and properties. */
typedef struct lw_molecules lw_molecules;

/* Reads `count` files or folders. The one option is "units". */
LW_API lw_status lw_molecules_read(const char *const *paths, int64_t count,
                                   const lw_options *options, lw_molecules **molecules,
                                   lw_error *err);

/* Copies molecules from memory. `sizes` holds the number of atoms of each. The atoms of all follow
 * one another in `elements` (atomic numbers or symbols) and in `positions` (atoms by 3). The
 * options are those of lw_molecules_read. */
LW_API lw_status lw_molecules_create(const lw_array *sizes, const lw_array *elements,
                                     const lw_array *positions, const lw_options *options,
                                     lw_molecules **molecules, lw_error *err);

/* Gives each molecule a property, from one number or text each. "name" renames them. */
LW_API lw_status lw_molecules_set(lw_molecules *molecules, const char *key, const lw_array *values,
                                  lw_error *err);

/* The name of the molecule at `index`, or NULL past the last. It lasts until the set changes. */
LW_API const char *lw_molecules_name(const lw_molecules *molecules, int64_t index);
LW_API void lw_molecules_free(lw_molecules *molecules);

/* The result's first array is the descriptor; those of the option "target" follow. */
LW_API lw_status lw_molecules_featurize(const lw_molecules *molecules, const lw_options *options,
                                        lw_result **result, lw_error *err);

/* Cross-validates. The result's arrays are the columns of the table of held-out predictions. */
LW_API lw_status lw_molecules_cv(const lw_molecules *molecules, const lw_options *options,
                                 lw_result **result, lw_error *err);

/* It never changes, so threads may share it. */
typedef struct lw_molecule_model lw_molecule_model;

LW_API lw_status lw_molecules_train(const lw_molecules *molecules, const lw_options *options,
                                    lw_molecule_model **model, lw_result **result, lw_error *err);
LW_API lw_status lw_molecule_model_save(const lw_molecule_model *model, const char *path,
                                        lw_error *err);
LW_API lw_status lw_molecule_model_load(const char *path, lw_molecule_model **model, lw_error *err);
LW_API void lw_molecule_model_free(lw_molecule_model *model);

/* The result's arrays are "name" and one for each target. */
LW_API lw_status lw_molecules_predict(const lw_molecule_model *model, const lw_molecules *molecules,
                                      const lw_options *options, lw_result **result, lw_error *err);

/* The result's arrays are the descriptor and a network's layers, ready for lw_analyze. */
LW_API lw_status lw_molecules_encode(const lw_molecule_model *model, const lw_molecules *molecules,
                                     const lw_options *options, lw_result **result, lw_error *err);

#endif
