/* From the names that programs give atoms to their elements. */
#ifndef LW_CHEM_IO_ATOM_NAMES_H
#define LW_CHEM_IO_ATOM_NAMES_H

#include "chem/molecules.h"

/* Whether the name marks a site without a nucleus: a ghost atom ("O:", "@O", "Gh(O)", "O-Bq"), a
 * dummy ("X") or the charge site of a water model ("MW"). */
bool lw_is_ghost(const char *name);

/* An atom at the origin, from a symbol, an atomic number or a name such as "OW", "1HB" or "C.ar".
 * Its element is 0 if the name gives none. */
lw_atom lw_atom_named(const char *name);

/* Decides by the bond lengths, in ångström, which atoms of a molecule are their `alternative`.
 * Returns how many of its atoms have their element from the first letter of a name. */
int lw_resolve_atom_names(lw_atom *atoms, int count);

#endif
