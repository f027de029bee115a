/* What the experiments of chapter 5 share. */
#ifndef LW_EXPERIMENTS_CHEMISTRY_H
#define LW_EXPERIMENTS_CHEMISTRY_H

#include "chem/descriptors/descriptor.h"
#include "experiments/lab.h"
#include "kernel/pairwise.h"

#define LW_QM7 "qm7.xyz.gz"

typedef lw_status lw_molecule_experiment(lw_lab *lab, lw_molecules *set, lw_error *err);

/* Reads a file of the data folder for the length of `run`. */
lw_status lw_lab_with_molecules(lw_lab *lab, const char *file, lw_molecule_experiment *run,
                                lw_error *err);

/* At most `count` of the molecules, or `quick_count` under --quick, evenly spaced in the file. */
lw_status lw_lab_some_molecules(lw_lab *lab, const lw_molecules *set, int64_t count,
                                int64_t quick_count, const lw_molecules **some, lw_error *err);

/* Whether the molecule is C5NO with this many hydrogens, or with any number if that is negative. */
bool lw_is_c5no(lw_molecule molecule, int hydrogens);

/* Cross-validates without a learning curve, with options as words. */
lw_status lw_lab_cv(lw_lab *lab, const lw_molecules *set, const char *words, lw_result **result,
                    lw_error *err);

/* The triangles of `copies` Coulomb matrices of each molecule; sorted ones if `noise` is 0. */
lw_status lw_lab_coulomb(lw_lab *lab, const lw_molecules *set, double noise, int64_t copies,
                         lw_matrix *rows, lw_error *err);

/* The property "energy", as a column. */
lw_status lw_lab_energies(lw_lab *lab, const lw_molecules *set, lw_matrix *energies, lw_error *err);

/* Two principal coordinates, one in each row of `plane`. The Manhattan distance stands for a
 * squared one, which is what binarisation makes of it. */
lw_status lw_lab_plane(lw_lab *lab, lw_metric metric, lw_matrix rows, lw_matrix *plane,
                       lw_error *err);

/* Draws the plane with a series for each of `count` classes, which may be nameless. */
void lw_lab_scatter(lw_lab *lab, lw_figure figure, lw_matrix plane, const int *classes, int count,
                    const char *const *names);

/* Draws it coloured by energy. Returns how well the plane resolves the energy: the mean gap to that
 * of the nearest other point. */
double lw_lab_energy_scatter(lw_lab *lab, const char *title, lw_matrix plane, lw_matrix energies);

#endif
