/* From a file's text to molecules, and from its name to theirs. */
#ifndef LW_CHEM_IO_READ_H
#define LW_CHEM_IO_READ_H

#include "chem/io/parse.h"

/* Appends the molecules of XYZ or SDF text, whichever it is. `path` is for messages. */
lw_status lw_parse_molecules(const char *text, int64_t length, const char *path, lw_molecules *set,
                             lw_error *err);

/* The "mol2" in "set/mol2.xyz.gz". Other text is left whole. */
lw_span lw_molecule_stem(const char *path);

#endif
