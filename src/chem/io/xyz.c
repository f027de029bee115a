/* XYZ frames: a count, a comment, and a line for each atom. Plain XYZ has no formal specification;
 * that of extended XYZ is in libAtoms/extxyz. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "chem/io/atom_names.h"
#include "chem/io/parse.h"

enum { MOST_COLUMNS = 1 << 20 };

/* Where an atom's line has what; -1 for what it lacks. */
typedef struct {
    int64_t element, position, charge, moment;
    bool are_types; /* numbers in the column `element` are not atomic numbers */
} atom_columns;

/* Over the atoms of a frame. */
typedef struct {
    double charge, moment;
    int numbered; /* atoms whose element is given as an atomic number */
} atom_sums;

static bool names(const char *field, const char *name) {
    return strncasecmp(field, name, strlen(name)) == 0 && field[strlen(name)] == ':';
}

/* Properties=species:S:1:pos:R:3:forces:R:3 */
static lw_status find_columns(const lw_lines *lines, const char *list, atom_columns *columns,
                              lw_error *err) {
    int64_t symbol = -1, number = -1, kind = -1, position = -1, column = 0;
    for (const char *field = list; *field;) {
        const char *type = strchr(field, ':'), *count = type ? strchr(type + 1, ':') : NULL;
        char *end = NULL;
        int64_t width = count ? strtoll(count + 1, &end, 10) : 0;
        if (width < 1 || width > MOST_COLUMNS) break;
        if (names(field, "species")) symbol = column;
        if (names(field, "Z") || names(field, "numbers")) number = column;
        if ((names(field, "pos") || names(field, "positions")) && width == 3) position = column;
        if (names(field, "type")) kind = column;
        if (width == 1 && (names(field, "initial_charges") || names(field, "formal_charges")))
            columns->charge = column;
        if (width == 1 && names(field, "initial_magmoms")) columns->moment = column;
        column += width;
        field = *end ? end + 1 : end;
    }
    columns->element = symbol >= 0 ? symbol : number >= 0 ? number : kind;
    columns->position = position;
    columns->are_types = symbol < 0 && number < 0;
    if (columns->element >= 0 && position >= 0) return LW_OK;
    return lw_fail_line(lines, err, "Properties=%.80s lacks species:S:1 (or Z:I:1) or pos:R:3",
                        list);
}

#define TYPES_ADVICE "give their elements in order, as in --types C,H,O"

/* The element at this place, from 1, of a list such as "C,H,O"; 0 if it has none. */
static int element_of_type(const char *types, int64_t type) {
    for (; type > 1 && types; type--) {
        types = strchr(types, ',');
        if (types) types++;
    }
    return type == 1 && types ? lw_element_parse(types + strspn(types, " ")) : 0;
}

static lw_status add_atom(const lw_lines *lines, const char *name, char *const position[3],
                          bool are_types, atom_sums *sums, lw_molecules *set, lw_error *err) {
    char *end;
    int64_t type = strtoll(name, &end, 10);
    const char *types = set->reading.types;
    if (lw_is_ghost(name)) {
        set->ghosts++;
        return LW_OK;
    }
    if (*end || !(types || are_types)) {
        sums->numbered += !*end;
        return lw_parse_atom(lines, lw_atom_named(name), name, position, set, err);
    }
    if (!types)
        return lw_fail_line(lines, err,
                            "the atoms have numbered types, not elements; " TYPES_ADVICE);
    lw_atom atom = {.element = element_of_type(types, type)};
    if (!atom.element)
        return lw_fail_line(lines, err, "--types %.80s names no element for the type %.20s", types,
                            name);
    return lw_parse_atom(lines, atom, name, position, set, err);
}

static lw_status parse_atom(const lw_lines *lines, char *line, atom_columns columns,
                            atom_sums *sums, lw_molecules *set, lw_error *err) {
    char *name = NULL, *position[3] = {NULL}, *word;
    for (int64_t i = 0; (word = lw_next_word(&line)); i++) {
        double value;
        if (i == columns.element) name = word;
        if (i >= columns.position && i < columns.position + 3)
            position[i - columns.position] = word;
        if (i == columns.charge && lw_parse_number(word, &value)) sums->charge += value;
        if (i == columns.moment && lw_parse_number(word, &value)) sums->moment += value;
    }
    if (name && position[2])
        return add_atom(lines, name, position, columns.are_types, sums, set, err);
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

/* Types count from 1, so wherever there are two, they would put helium into a bond. */
static bool has_bonded_helium(lw_molecule molecule) {
    for (int i = 0; molecule.count > 2 && i < molecule.count; i++)
        for (int j = 0; molecule.atoms[i].element == 2 && j < molecule.count; j++)
            if (j != i && lw_atom_distance(&molecule.atoms[i], &molecule.atoms[j]) < 1.8)
                return true;
    return false;
}

static lw_status finish_frame(atom_sums sums, lw_molecules *set, lw_error *err) {
    int64_t index = set->count - 1;
    lw_molecule molecule = lw_molecule_at(set, index);
    if (sums.numbered == molecule.count && !set->reading.unchecked && has_bonded_helium(molecule))
        return lw_fail_molecule(set, index, err,
                                "seems to have numbered atom types, since as atomic numbers they "
                                "put helium into a bond; " TYPES_ADVICE);
    /* ASE's calculators take the sums of these columns as the charge and the unpaired electrons. */
    if (fabs(sums.charge) > 0.5)
        lw_molecules_put_number(set, index, "formal_charge", round(sums.charge));
    if (fabs(sums.moment) > 0.5)
        lw_molecules_put_number(set, index, "unpaired", fabs(round(sums.moment)));
    return LW_OK;
}

static lw_status parse_frame(lw_lines *lines, int64_t atoms, bool *qm9, lw_molecules *set,
                             lw_error *err) {
    LW_TRY(lw_molecules_open(set, lines->file, lines->number, err));
    char *line = lw_lines_next(lines);
    bool lammps = line && strstr(line, "Atoms. Timestep:");
    *qm9 = line && lw_parse_comment(line, set);
    if (set->text.failed) return lw_fail_memory(err);
    set->cells += has_cell(set);
    atom_columns columns = {0, 1, -1, -1, lammps};
    atom_sums sums = {0};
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
        LW_TRY(parse_atom(lines, line, columns, &sums, set, err));
        i++;
    }
    return finish_frame(sums, set, err);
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
