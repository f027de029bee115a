#include "chem/io/atom_names.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "data/text/number.h"

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS UPPER "abcdefghijklmnopqrstuvwxyz"

enum { LONGEST_NAME = 4, HELIUM = 2, NEON = 10 };

bool lw_is_ghost(const char *name) {
    static const char *const marks[] = {"X",  "Bq", "Gh",  "ghost", "DU",
                                        "MW", "EP", "EPW", "LP",    NULL};
    if (*name == '@' || (*name && name[strlen(name) - 1] == ':')) return true;
    lw_span first = {name, strspn(name, LETTERS)};
    const char *rest = first.text + first.length;
    rest += strspn(rest, "0123456789-_");
    return lw_field_is_among(first, marks) || !strcasecmp(rest, "Bq") || !strcasecmp(rest, "ghost");
}

lw_atom lw_atom_named(const char *name) {
    const char *letters = name + (strspn(name, "123456789") == 1); /* as in the PDB's "1HB" */
    size_t length = strspn(letters, LETTERS);
    if (length == 0) return (lw_atom){.element = lw_element_parse(name)};
    bool organic = strchr("HCNOFPS", *letters & ~0x20) && length <= LONGEST_NAME;
    int initial = organic ? lw_element_parse((char[]){letters[0], '\0'}) : 0;
    int symbol = lw_element_parse(letters);
    if (length == 3 && (!strncasecmp(letters, "Cl", 2) || !strncasecmp(letters, "Br", 2)))
        symbol = lw_element_parse((char[]){letters[0], letters[1], '\0'});
    if (!symbol) return (lw_atom){.element = initial, .guessed = true};
    bool as_printed = strspn(letters, UPPER) == 1 && letters == name; /* "Ca" is always calcium */
    return (lw_atom){.element = symbol,
                     .alternative = length > 1 && !as_printed ? (uint8_t)initial : 0};
}

/* The element stands unless a neighbour is too close for it. A neighbour that is in doubt itself
 * counts with its smaller reading. */
static bool is_alternative(const lw_atom *atoms, int count, const lw_atom *atom) {
    for (const lw_atom *other = atoms; other < atoms + count; other++) {
        if (other == atom) continue;
        double distance = lw_atom_distance(atom, other);
        double radius = lw_element_radius(other->alternative ? other->alternative : other->element);
        double as_symbol = distance / (radius + lw_element_radius(atom->element));
        double as_initial = distance / (radius + lw_element_radius(atom->alternative));
        if (atom->element == HELIUM || atom->element == NEON) {
            if (as_initial < 1.15 && count > 2) return true; /* they form no bonds */
        } else if (as_symbol < 0.65 || (as_symbol < 0.8 && as_initial < 1.08)) {
            return true;
        }
    }
    return false;
}

int lw_resolve_atom_names(lw_atom *atoms, int count) {
    int guessed = 0;
    for (lw_atom *atom = atoms; atom < atoms + count; atom++) {
        if (atom->alternative && is_alternative(atoms, count, atom)) {
            atom->element = atom->alternative;
            atom->guessed = true;
        }
        atom->alternative = 0;
        guessed += atom->guessed;
    }
    return guessed;
}
