/* How a file's name becomes a molecule's. */
#ifndef LW_CHEM_IO_READ_H
#define LW_CHEM_IO_READ_H

/* Where "mol2" starts in "set/mol2.xyz.gz", and its length. Other text is left whole. */
const char *lw_molecule_stem(const char *path, int *length);

#endif
