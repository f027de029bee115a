/* XYZ in all its forms, and SDF. Whatever is accepted must have a finite Coulomb matrix. */
#include <math.h>

#include "chem/descriptors/coulomb.h"
#include "chem/io/read.h"
#include "tests/fuzz/support/arrays.h"

static void use(const lw_molecules *set, int64_t index) {
    lw_molecule molecule = lw_molecule_at(set, index);
    double *room = lw_allocate(lw_coulomb_room(molecule.count), sizeof *room);
    const char *energy = lw_molecule_property(set, index, "energy");
    if (!room || !*lw_molecule_name(set, index)) abort();
    if (energy) lw_parse_number(energy, room);
    lw_coulomb matrix = lw_coulomb_sorted(molecule, room);
    for (int i = 0; i < matrix.count; i++)
        if (!isfinite(matrix.norms[i])) abort();
    free(room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lw_molecules *set;
    lw_error err = {0};
    if (lw_molecules_begin(NULL, &set, &err) != LW_OK) abort();
    lw_status status =
        lw_parse_molecules(size ? (const char *)data : "", (int64_t)size, "input", set, &err);
    fuzz_check(lw_molecules_finish(&set, status, &err), &err);
    for (int64_t i = 0; set && i < set->count; i++) use(set, i);
    lw_molecules_free(set);
    return 0;
}
