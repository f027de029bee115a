/* What is wrong, or suspicious, about geometries that have just been read. */
#include <inttypes.h>
#include <math.h>

#include "chem/molecules.h"

#define FARTHEST 1e6 /* from the origin; beyond it, rounding eats into the distances */
#define NEAREST 0.01

/* Atoms, by the distance to the nearest neighbour over what a bond to it would be. */
typedef struct {
    int64_t atoms, stretched, squeezed;
} bond_census;

static lw_status check_molecule(const lw_molecules *set, int64_t index, bond_census *census,
                                lw_error *err) {
    if (!set->records[index].atom_count) return lw_fail_molecule(set, index, err, "has no atoms");
    lw_molecule m = lw_molecule_at(set, index);
    for (int i = 0; i < m.count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (!(fabs(m.atoms[i].at[axis]) < FARTHEST))
                return lw_fail_molecule(set, index, err, "has the coordinate %g at atom %d",
                                        m.atoms[i].at[axis], i + 1);
    for (int i = 0; m.count > 1 && i < m.count; i++) {
        double least = INFINITY, radius = lw_element_radius(m.atoms[i].element);
        for (int j = 0; j < m.count; j++) {
            if (j == i) continue;
            double distance = lw_atom_distance(&m.atoms[i], &m.atoms[j]);
            if (distance < NEAREST)
                return lw_fail_molecule(set, index, err,
                                        "has atoms %d and %d in the same place; the descriptors "
                                        "need a 3D geometry",
                                        i + 1, j + 1);
            least = fmin(least, distance / (radius + lw_element_radius(m.atoms[j].element)));
        }
        census->atoms++;
        census->stretched += least > 1.5;
        census->squeezed += least < 0.7;
    }
    return LW_OK;
}

/* A carbon with one neighbour is complete only at the length of a triple bond, and one with two
 * only between them on a line: CO, CO2 and C2N2 are. */
static bool has_room(lw_molecule m, const lw_atom *carbon) {
    const lw_atom *bonded[3];
    int count = 0;
    for (const lw_atom *other = m.atoms; other < m.atoms + m.count && count < 3; other++)
        if (other != carbon &&
            lw_atom_distance(carbon, other) <
                1.25 * (lw_element_radius(6) + lw_element_radius(other->element)))
            bonded[count++] = other;
    if (count == 1) return lw_atom_distance(carbon, bonded[0]) > 1.3;
    if (count != 2) return false;
    double detour = lw_atom_distance(bonded[0], carbon) + lw_atom_distance(carbon, bonded[1]);
    return lw_atom_distance(bonded[0], bonded[1]) < 0.96 * detour;
}

static bool lacks_hydrogen(lw_molecule m) {
    for (int i = 0; i < m.count; i++)
        if (m.atoms[i].element == 1) return false;
    for (int i = 0; i < m.count; i++)
        if (m.atoms[i].element == 6 && has_room(m, &m.atoms[i])) return true;
    return false;
}

static void warn_of_hydrogens(lw_molecules *set) {
    int64_t count = 0, first = 0;
    for (int64_t i = 0; i < set->count; i++)
        if (lacks_hydrogen(lw_molecule_at(set, i)) && !count++) first = i;
    if (count)
        lw_note(&set->warnings,
                "%" PRId64 " of %" PRId64 " molecules seem to lack their hydrogen "
                "atoms, which are not added; the first is '%s'",
                count, set->count, lw_molecule_name(set, first));
}

static void add_warnings(lw_molecules *set, bond_census census, int units) {
    if (2 * census.stretched > census.atoms)
        lw_note(&set->warnings, "most bonds are far too long; %s",
                units == LW_BOHR_UNITS ? "check the units of the coordinates"
                                       : "if the coordinates are in Bohr, add --units bohr");
    if (2 * census.squeezed > census.atoms)
        lw_note(&set->warnings, "most bonds are far too short; %s",
                units == LW_ANGSTROM ? "check the units of the coordinates"
                                     : "if the coordinates are in ångström, use --units angstrom");
    if (set->cells)
        lw_note(&set->warnings,
                "the periodic cell (Lattice, pbc) of %" PRId64 " of %" PRId64
                " molecules is not used: each is taken as isolated",
                set->cells, set->count);
    if (set->drawings)
        lw_note(&set->warnings,
                "%" PRId64 " of %" PRId64 " molecules are marked as 2D drawings; "
                "the descriptors need 3D geometries",
                set->drawings, set->count);
    warn_of_hydrogens(set);
}

static void number_the_nameless(lw_molecules *set) {
    for (int64_t i = 0; i < set->count && !set->text.failed; i++) {
        if (set->records[i].name) continue;
        set->records[i].name = set->text.length;
        lw_text_format(&set->text, "#%" PRId64 "%c", i + 1, '\0');
    }
}

lw_status lw_molecules_finish(lw_molecules **set, lw_status status, int units, lw_error *err) {
    bond_census census = {0};
    if (status == LW_OK && (*set)->count == 0)
        status = lw_fail(err, LW_ERR_DATA, "there are no molecules");
    for (int64_t i = 0; status == LW_OK && i < (*set)->count; i++)
        status = check_molecule(*set, i, &census, err);
    if (status == LW_OK) {
        number_the_nameless(*set);
        add_warnings(*set, census, units);
        if (!(*set)->text.failed && !(*set)->warnings.text.failed) return LW_OK;
        status = lw_fail_memory(err);
    }
    lw_molecules_free(*set);
    *set = NULL;
    return status;
}
