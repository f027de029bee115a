/* XYZ frames: a count, a comment, and a line for each atom. Plain XYZ has no formal specification;
 * that of extended XYZ is in libAtoms/extxyz. */
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "chem/io/parse.h"

enum { MOST_COLUMNS = 1 << 20 };

/* Where an atom's line has its element and its x. */
typedef struct {
    int64_t element, position;
} atom_columns;

static bool names(const char *field, const char *name) {
    return strncasecmp(field, name, strlen(name)) == 0 && field[strlen(name)] == ':';
}

/* Properties=species:S:1:pos:R:3:forces:R:3 */
static lw_status find_columns(const lw_lines *lines, const char *list, atom_columns *columns,
                              lw_error *err) {
    int64_t symbol = -1, number = -1, position = -1, column = 0;
    for (const char *field = list; *field;) {
        const char *type = strchr(field, ':'), *count = type ? strchr(type + 1, ':') : NULL;
        char *end = NULL;
        int64_t width = count ? strtoll(count + 1, &end, 10) : 0;
        if (width < 1 || width > MOST_COLUMNS) break;
        if (names(field, "species")) symbol = column;
        if (names(field, "Z") || names(field, "numbers")) number = column;
        if ((names(field, "pos") || names(field, "positions")) && width == 3) position = column;
        column += width;
        field = *end ? end + 1 : end;
    }
    *columns = (atom_columns){symbol >= 0 ? symbol : number, position};
    if (columns->element >= 0 && position >= 0) return LW_OK;
    return lw_fail_line(lines, err, "Properties=%.80s lacks species:S:1 (or Z:I:1) or pos:R:3",
                        list);
}

static lw_status parse_atom(const lw_lines *lines, char *line, atom_columns columns,
                            lw_molecules *set, lw_error *err) {
    char *element = NULL, *position[3] = {NULL}, *word;
    for (int64_t i = 0; !(element && position[2]) && (word = lw_next_word(&line)); i++) {
        if (i == columns.element) element = word;
        if (i >= columns.position && i < columns.position + 3)
            position[i - columns.position] = word;
    }
    if (element && position[2]) return lw_parse_atom(lines, element, position, set, err);
    const lw_molecule_record *record = &set->records[set->count - 1];
    return lw_fail_line(lines, err,
                        "expected atom %" PRId64 " here, as an element and three coordinates "
                        "between blanks; check the number of atoms on line %" PRId64
                        ", and that a comment line follows it",
                        record->atom_count + 1, record->line);
}

static bool has_cell(const lw_molecules *set) {
    const char *periodic = lw_molecule_property(set, set->count - 1, "pbc");
    return lw_molecule_property(set, set->count - 1, "Lattice") ||
           (periodic && strpbrk(periodic, "Tt1"));
}

static lw_status parse_frame(lw_lines *lines, int64_t atoms, bool *qm9, lw_molecules *set,
                             lw_error *err) {
    LW_TRY(lw_molecules_open(set, lines->file, lines->number, err));
    char *line = lw_lines_next(lines);
    *qm9 = line && lw_parse_comment(line, set);
    if (set->text.failed) return lw_fail_memory(err);
    set->cells += has_cell(set);
    atom_columns columns = {0, 1};
    const char *list = lw_molecule_property(set, set->count - 1, "Properties");
    if (list && strchr(list, ':')) LW_TRY(find_columns(lines, list, &columns, err));
    for (int64_t i = 0; i < atoms;) {
        line = lw_lines_next(lines);
        if (!line)
            return lw_fail_line(lines, err,
                                "the file ends after %" PRId64 " of the %" PRId64
                                " atoms that line %" PRId64 " promises; it is cut short, or the "
                                "comment line after that one is missing",
                                i, atoms, set->records[set->count - 1].line);
        if (!*line) continue;
        LW_TRY(parse_atom(lines, line, columns, set, err));
        i++;
    }
    return LW_OK;
}

/* The number of atoms, if the line starts a frame; otherwise -1. */
static int64_t atom_count(const char *line) {
    char *end;
    int64_t count = strtoll(line, &end, 10);
    const char *rest = end + strspn(end, " \t");
    bool remark = rest > end && !strchr("+-.0123456789", *rest);
    return end > line && (!*rest || remark) ? count : -1;
}

/* Notes, what parts the frames in ORCA's .allxyz, and a cell as ASE and Open Babel append it. */
static bool is_aside(const char *line, bool after_frame, lw_molecules *set) {
    if (!*line || *line == '#') return true;
    if (!after_frame) return false;
    set->cells += strncmp(line, "VEC1", 4) == 0 || strncmp(line, "Vector1", 7) == 0;
    return strcmp(line, ">") == 0 || strncasecmp(line, "VEC", 3) == 0 ||
           strncmp(line, "Offset", 6) == 0;
}

lw_status lw_parse_xyz(lw_lines *lines, lw_molecules *set, lw_error *err) {
    int trailer = 0; /* lines that may follow in QM9's form: frequencies, SMILES and InChI */
    int64_t before = set->count;
    for (const char *line; (line = lw_lines_next(lines));) {
        line += strspn(line, " \t");
        int64_t atoms = atom_count(line);
        if (is_aside(line, set->count > before, set) || (atoms < 0 && trailer-- > 0)) continue;
        if (atoms < 1)
            return lw_fail_line(
                lines, err, "expected a number of atoms, and found '%.40s'; %s", line,
                set->count > before
                    ? "check the number of atoms of the molecule above"
                    : "molecules are read from XYZ, SDF, and the layout of qm7.mat");
        if (atoms > LW_MOST_ATOMS)
            return lw_fail_line(lines, err, "a molecule may have %d atoms, and this has %" PRId64,
                                LW_MOST_ATOMS, atoms);
        bool qm9;
        LW_TRY(parse_frame(lines, atoms, &qm9, set, err));
        trailer = qm9 ? 3 : 0;
    }
    return LW_OK;
}
