/* The readers of molecule files, and what the two for text share. Each appends to a set. */
#ifndef LW_CHEM_IO_PARSE_H
#define LW_CHEM_IO_PARSE_H

#include "chem/molecules.h"
#include "data/text/number.h"

/* Text, handed out a line at a time. Free `line.data`. */
typedef struct {
    const char *next, *end;
    const char *path;
    int64_t file;   /* the path, as kept by the set */
    int64_t number; /* of the current line, from 1 */
    lw_text line;
} lw_lines;

/* A copy of the next line without its end or trailing blanks, which may be cut up, and lasts until
 * the next call. NULL after the last. */
char *lw_lines_next(lw_lines *lines);

#define lw_fail_line(lines, err, ...)                                                              \
    lw_fail_at(err, LW_ERR_FORMAT, (lines)->path, (lines)->number, __VA_ARGS__)

/* Cuts the next word off `*rest`; NULL if there is none. */
char *lw_next_word(char **rest);

/* Adds `atom` to the last molecule, at the coordinates in these words. Fails if it has no element,
 * and then quotes its `name`. */
lw_status lw_parse_atom(const lw_lines *lines, lw_atom atom, const char *name,
                        char *const position[3], lw_molecules *set, lw_error *err);

/* XYZ, extended XYZ and QM9's form; and SDF, in V2000 or V3000. */
lw_status lw_parse_xyz(lw_lines *lines, lw_molecules *set, lw_error *err);
lw_status lw_parse_sdf(lw_lines *lines, lw_molecules *set, lw_error *err);

/* Turns the comment line of an XYZ frame into properties of the last molecule. Returns whether it
 * is in QM9's form. */
bool lw_parse_comment(char *line, lw_molecules *set);

/* The arrays Z and R of a file, in one of two layouts, which `*flat` tells. In that of qm7.mat, Z
 * is molecules by atoms and padded with 0. In that of qm9_eV.npz, the atoms of all molecules follow
 * one another, and N counts each molecule's. Arrays of one value a molecule become properties. */
lw_status lw_unpack_molecules(const lw_layers *arrays, const char *path, bool *flat,
                              lw_molecules *set, lw_error *err);

#endif
