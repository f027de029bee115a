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
    lw_molecule m = lw_molecule_at(set, index);
    if (m.count == 0) return lw_fail_molecule(set, index, err, "has no atoms");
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

static bool lacks_hydrogen(const lw_molecules *set) {
    int64_t carbons = 0;
    for (int64_t i = 0; i < set->atom_count; i++) {
        if (set->atoms[i].element == 1) return false;
        carbons += set->atoms[i].element == 6;
    }
    return carbons > 0 && set->count > 1;
}

static void warn(lw_molecules *set, json_t *sentence) {
    lw_json_add(set->warnings, sentence, &set->text.failed);
}

static void add_warnings(lw_molecules *set, bond_census census, int units) {
    if (2 * census.stretched > census.atoms)
        warn(set, lw_json_format("most bonds are far too long; %s",
                                 units == LW_BOHR_UNITS
                                     ? "check the units of the coordinates"
                                     : "if the coordinates are in Bohr, add --units bohr"));
    if (2 * census.squeezed > census.atoms)
        warn(set, lw_json_format("most bonds are far too short; %s",
                                 units == LW_ANGSTROM
                                     ? "check the units of the coordinates"
                                     : "if the coordinates are in ångström, use --units angstrom"));
    if (set->cells)
        warn(set, lw_json_format("the periodic cell (Lattice, pbc) of %" PRId64 " of %" PRId64
                                 " molecules is not used: each is taken as isolated",
                                 set->cells, set->count));
    if (set->drawings)
        warn(set, lw_json_format("%" PRId64 " of %" PRId64 " molecules are marked as 2D drawings; "
                                 "the descriptors need 3D geometries",
                                 set->drawings, set->count));
    if (lacks_hydrogen(set))
        warn(set, lw_json_format("no molecule has a hydrogen atom; implicit ones are not added"));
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
        add_warnings(*set, census, units);
        number_the_nameless(*set);
        if (!(*set)->text.failed) return LW_OK;
        status = lw_fail_memory(err);
    }
    lw_molecules_free(*set);
    *set = NULL;
    return status;
}
