/* What the experiments of chapter 5 share. */
#ifndef LW_EXPERIMENTS_CHEMISTRY_H
#define LW_EXPERIMENTS_CHEMISTRY_H

#include "chem/descriptors/descriptor.h"
#include "experiments/data/molecules.h"
#include "experiments/replicate.h"
#include "kernel/pairwise.h"

/* A random choice of at most `count` of the molecules, or `quick_count` under --quick. */
lw_status lw_rep_some_molecules(lw_replicate *rep, const lw_molecules *set, int64_t count,
                                int64_t quick_count, const lw_molecules **some, lw_error *err);

/* The same, of QM7. */
lw_status lw_rep_qm7(lw_replicate *rep, int64_t count, int64_t quick_count,
                     const lw_molecules **some, lw_error *err);

/* Whether the molecule is C5NO with this many hydrogens, or with any number if that is negative. */
bool lw_is_c5no(lw_molecule molecule, int hydrogens);

enum { LW_MOST_LOGGED = 16 };

/* The errors on one held-out fold. */
typedef struct {
    double mae[LW_QM7B_PROPERTIES], rmse[LW_QM7B_PROPERTIES],
        deviation; /* by target; of the first */
    int logged;    /* a network's first target, as it learns: */
    double steps[LW_MOST_LOGGED], curve[LW_MOST_LOGGED];
} lw_fold_errors;

/* Holds out one fold, with further options of `molecules cv` as words. */
lw_status lw_rep_hold_out(lw_replicate *rep, const lw_molecules *set, int64_t fold,
                          lw_fold_errors *errors, lw_error *err, const char *words, ...)
    LW_PRINTF(6, 7);

/* Five seeds in a row hold out each of QM7's official folds once. */
static inline int64_t lw_official_fold(const lw_replicate *rep) {
    return (int64_t)((uint64_t)rep->seed % 5);
}

#define LW_MEAN_PREDICTOR_CONTROL "The model predicts the training mean."

/* The triangles of `copies` Coulomb matrices of each molecule; sorted ones if `noise` is 0. */
lw_status lw_rep_coulomb(lw_replicate *rep, const lw_molecules *set, double noise, int64_t copies,
                         lw_matrix *rows, lw_error *err);

/* The property "energy", as a column. */
lw_status lw_rep_energies(lw_replicate *rep, const lw_molecules *set, lw_matrix *energies,
                          lw_error *err);

/* Two principal coordinates, one in each row of `plane`. The Manhattan distance stands for a
 * squared one, which is what binarisation makes of it. */
lw_status lw_rep_plane(lw_replicate *rep, lw_metric metric, lw_matrix rows, lw_matrix *plane,
                       lw_error *err);

/* Draws the plane with a series for each of `count` classes, which may be nameless. */
void lw_rep_scatter(lw_replicate *rep, lw_figure figure, lw_matrix plane, const int *classes,
                    int count, const char *const *names);

/* Draws it coloured by energy. Returns how well the plane resolves the energy: the mean gap to that
 * of the nearest other point. */
double lw_rep_energy_scatter(lw_replicate *rep, const char *title, lw_matrix plane,
                             lw_matrix energies);

#endif
