/* Molfiles and SD files. BIOVIA's "CTfile Formats" specifies them. The bonds serve only to tell
 * whether hydrogens are left implicit. */
#include <stdlib.h>

#include "chem/bonds.h"
#include "chem/io/parse.h"

/* What the connection table says of an atom. */
typedef struct {
    int charge, unpaired;
    int half_bonds; /* twice the sum of its bonds' orders */
    bool exempt;    /* it states its valence, or a bond's order is in doubt */
} atom_entry;

typedef struct {
    atom_entry atoms[LW_MOST_ATOMS];
    bool has_lists; /* of charges or radicals, which replace the atom block's */
} connection_table;

/* The whole number in the three columns from `first` on; 0 for blanks. */
static int field_at(const char *line, size_t first) {
    char field[4] = {0};
    if (strlen(line) > first) memcpy(field, line + first, strnlen(line + first, 3));
    return (int)strtol(field, NULL, 10);
}

static int small_number(const char *text) {
    long value = strtol(text, NULL, 10);
    return value >= -LW_MOST_ATOMS && value <= LW_MOST_ATOMS ? (int)value : 0;
}

/* The codes 1, 2 and 3 are a singlet, a doublet and a triplet. */
static void set_radical(atom_entry *atom, int code) {
    atom->unpaired = code == 2 || code == 3 ? code - 1 : 0;
    atom->exempt |= code != 0;
}

/* Programs that guess bonds from a geometry miss multiple ones, so a single bond that is too short
 * for one proves nothing. The type 4 is aromatic. */
static void add_bond(connection_table *table, const lw_molecules *set, const int ends[2],
                     int type) {
    lw_molecule m = lw_molecule_at(set, set->count - 1);
    if (LW_MIN(ends[0], ends[1]) < 1 || LW_MAX(ends[0], ends[1]) > m.count) return;
    const lw_atom *a = &m.atoms[ends[0] - 1], *b = &m.atoms[ends[1] - 1];
    bool too_short = type == 1 && a->element > 1 && b->element > 1 && lw_bond_ratio(a, b) < 0.93;
    for (int k = 0; k < 2; k++) {
        atom_entry *atom = &table->atoms[ends[k] - 1];
        atom->half_bonds += type == 4 ? 3 : type >= 1 && type <= 3 ? 2 * type : 2;
        atom->exempt |= too_short || type < 1 || type > 4;
    }
}

/* By the octet rule for carbon, nitrogen, oxygen, phosphorus and sulphur. */
static bool is_unsaturated(int element, atom_entry atom) {
    int valence = element == 6                    ? 4 - abs(atom.charge)
                  : element == 7 || element == 15 ? 3 + atom.charge
                  : element == 8 || element == 16 ? 2 + atom.charge
                                                  : 0;
    return !atom.exempt && atom.half_bonds > 0 && atom.half_bonds + 2 <= 2 * valence;
}

static void apply_table(const connection_table *table, lw_molecules *set) {
    int64_t index = set->count - 1;
    lw_molecule m = lw_molecule_at(set, index);
    int charge = 0, unpaired = 0;
    for (int i = m.count - 1; i >= 0; i--) {
        charge += table->atoms[i].charge;
        unpaired += table->atoms[i].unpaired;
        if (is_unsaturated(m.atoms[i].element, table->atoms[i]))
            set->records[index].unsaturated = i + 1;
    }
    if (charge) lw_molecules_put_number(set, index, "formal_charge", charge);
    if (unpaired) lw_molecules_put_number(set, index, "unpaired", unpaired);
}

static bool starts(const char *line, const char *with) {
    return strncmp(line, with, strlen(with)) == 0;
}

static lw_status cut_short(const lw_lines *lines, lw_error *err) {
    return lw_fail_line(lines, err, "the file ends in the middle of a molecule");
}

static lw_status add_atom(const lw_lines *lines, const char *symbol, char *const position[3],
                          lw_molecules *set, lw_error *err) {
    return lw_parse_atom(lines, (lw_atom){.element = lw_element_parse(symbol)}, symbol, position,
                         set, err);
}

/* Three fields of ten characters, which may touch; other programs only leave blanks between. After
 * the element come the mass, the charge, three other fields and the valence. */
static lw_status parse_atom(const lw_lines *lines, char *line, atom_entry *entry, lw_molecules *set,
                            lw_error *err) {
    char fields[3][11] = {{0}}, *position[3];
    bool fixed = strlen(line) > 31 && line[5] == '.' && line[15] == '.' && line[25] == '.';
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = fixed ? memcpy(fields[axis], line, 10) : lw_next_word(&line);
        if (fixed) line += 10;
    }
    const char *element = lw_next_word(&line), *word;
    if (!element) return lw_fail_line(lines, err, "expected three coordinates and an element");
    for (int i = 0; (word = lw_next_word(&line)); i++) {
        int code = small_number(word);
        if (i == 1 && code >= 1 && code <= 7) entry->charge = 4 - code;
        if (i == 1 && code == 4) set_radical(entry, 2);
        if (i == 5 && code) entry->exempt = true;
    }
    return add_atom(lines, element, position, set, err);
}

/* The next line of a block that may be shorter than promised; NULL at the lines that follow it. */
static char *next_in_block(lw_lines *lines) {
    return lines->next < lines->end && !strchr("M>$", *lines->next) ? lw_lines_next(lines) : NULL;
}

static lw_status parse_v2000(lw_lines *lines, const char *counts, connection_table *table,
                             lw_molecules *set, lw_error *err) {
    char field[4] = {0};
    double atoms;
    int bonds = field_at(counts, 3);
    memcpy(field, counts, strnlen(counts, 3));
    if (!lw_parse_number(field, &atoms) || !(atoms >= 0 && atoms < 1000))
        return lw_fail_line(lines, err,
                            "expected the numbers of atoms and bonds, as a molecule's fourth line");
    for (int i = 0; i < (int)atoms; i++) {
        char *line = lw_lines_next(lines);
        if (!line) return cut_short(lines, err);
        LW_TRY(parse_atom(lines, line, &table->atoms[i], set, err));
    }
    for (const char *line; bonds-- > 0 && (line = next_in_block(lines));)
        add_bond(table, set, (int[]){field_at(line, 0), field_at(line, 3)}, field_at(line, 6));
    return LW_OK;
}

/* M  CHG or M  RAD, a count, and pairs of an atom and its value. */
static void parse_list(char *line, connection_table *table) {
    bool charges = starts(line, "M  CHG");
    for (int i = 0; !table->has_lists && i < LW_MOST_ATOMS; i++)
        table->atoms[i].charge = table->atoms[i].unpaired = 0;
    table->has_lists = true;
    line += strlen("M  CHG");
    lw_next_word(&line);
    for (const char *atom, *value; (atom = lw_next_word(&line)) && (value = lw_next_word(&line));) {
        int at = small_number(atom) - 1;
        if (at >= 0 && charges) table->atoms[at].charge = small_number(value);
        if (at >= 0 && !charges) set_radical(&table->atoms[at], small_number(value));
    }
}

static void parse_keywords(const char *line, atom_entry *entry) {
    const char *charge = strstr(line, "CHG="), *radical = strstr(line, "RAD=");
    if (charge) entry->charge = small_number(charge + 4);
    if (radical) set_radical(entry, small_number(radical + 4));
    entry->exempt |= strstr(line, "VAL=") != NULL;
}

/* Atoms are "M  V30 index element x y z ...", and bonds "M  V30 index type atom atom ...". */
static lw_status parse_v3000(lw_lines *lines, connection_table *table, lw_molecules *set,
                             lw_error *err) {
    enum { OTHER, ATOMS, BONDS } block = OTHER;
    bool continued = false, in_order = true; /* bonds name atoms by indices, which may be any */
    const lw_molecule_record *record = &set->records[set->count - 1];
    for (char *line; (line = lw_lines_next(lines));) {
        if (starts(line, "M  V30 END CTAB") || starts(line, "M  END")) return LW_OK;
        bool opens = !continued;
        continued = *line && line[strlen(line) - 1] == '-';
        if (starts(line, "M  V30 BEGIN") || starts(line, "M  V30 END")) {
            block = starts(line, "M  V30 BEGIN ATOM")   ? ATOMS
                    : starts(line, "M  V30 BEGIN BOND") ? BONDS
                                                        : OTHER;
            continue;
        }
        char *words[7] = {NULL};
        for (int i = 0; opens && i < LW_COUNT(words); i++) words[i] = lw_next_word(&line);
        if (block == BONDS && words[5] && in_order)
            add_bond(table, set, (int[]){small_number(words[4]), small_number(words[5])},
                     small_number(words[3]));
        if (block == ATOMS && opens) {
            if (!words[6])
                return lw_fail_line(lines, err,
                                    "expected an index, an element and three coordinates");
            LW_TRY(add_atom(lines, words[3], words + 4, set, err));
            in_order &= small_number(words[2]) == record->atom_count;
        }
        if (block == ATOMS && record->atom_count)
            parse_keywords(line, &table->atoms[record->atom_count - 1]);
    }
    return cut_short(lines, err);
}

/* ">  <key>", and the value on the next line; up to the end of the record. */
static lw_status parse_fields(lw_lines *lines, connection_table *table, lw_molecules *set,
                              lw_error *err) {
    char key[256] = "";
    for (char *line; (line = lw_lines_next(lines)) && !starts(line, "$$$$");) {
        const char *opening = *line == '>' ? strchr(line, '<') : NULL;
        size_t length = strlen(line);
        if (*key) {
            lw_molecules_put(set, set->count - 1, key, line + strspn(line, " \t"));
            *key = '\0';
        } else if (opening) {
            length = LW_MIN(strcspn(opening + 1, ">"), sizeof key - 1);
            memcpy(key, opening + 1, length);
            key[length] = '\0';
        } else if (starts(line, "M  CHG") || starts(line, "M  RAD")) {
            parse_list(line, table);
        } else if (length > 30 && (strstr(line, " V2000") || strstr(line, " V3000"))) {
            return lw_fail_line(lines, err,
                                "a new molecule has begun without a line $$$$ after the last");
        }
    }
    return LW_OK;
}

static lw_status parse_record(lw_lines *lines, lw_molecules *set, lw_error *err) {
    LW_TRY(lw_molecules_open(set, lines->file, lines->number + 1, err));
    lw_molecule_record *record = &set->records[set->count - 1];
    connection_table table = {0};
    const char *line = NULL;
    for (int i = 0; i < 4; i++) {
        line = lw_lines_next(lines);
        if (!line) return cut_short(lines, err);
        if (i == 0) record->name = lw_molecules_keep(set, line + strspn(line, " \t"));
        if (i == 1) record->drawing = strlen(line) > 21 && starts(line + 20, "2D");
    }
    LW_TRY(strstr(line, "V3000") ? parse_v3000(lines, &table, set, err)
                                 : parse_v2000(lines, line, &table, set, err));
    LW_TRY(parse_fields(lines, &table, set, err));
    apply_table(&table, set);
    return LW_OK;
}

static bool only_blanks_left(const lw_lines *lines) {
    for (const char *at = lines->next; at < lines->end; at++)
        if (!strchr(" \t\r\n", *at)) return false;
    return true;
}

lw_status lw_parse_sdf(lw_lines *lines, lw_molecules *set, lw_error *err) {
    while (!only_blanks_left(lines)) LW_TRY(parse_record(lines, set, err));
    return LW_OK;
}
