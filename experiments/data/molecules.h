/* QM7 and QM7b, from the publisher's MAT files or from copies in extended XYZ. */
#ifndef LW_EXPERIMENTS_DATA_MOLECULES_H
#define LW_EXPERIMENTS_DATA_MOLECULES_H

#include "chem/molecules.h"
#include "experiments/data/folder.h"

/* Has the properties "energy", in kcal/mol, and "fold". The folder owns the set. */
lw_status lw_data_qm7(lw_data_folder *folder, lw_molecules **set, lw_error *err);

enum { LW_QM7B_PROPERTIES = 14 };

/* In the order of the columns of qm7b.mat. */
extern const char *const lw_qm7b_keys[LW_QM7B_PROPERTIES];

/* Has those of them that its file has. The first, the atomization energy, is in eV like the other
 * energies. The folder owns the set. */
lw_status lw_data_qm7b(lw_data_folder *folder, lw_molecules **set, lw_error *err);

#endif
