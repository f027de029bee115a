#include "chem/descriptors/environments.h"

#include <string.h>

static lw_species species_of(lw_molecule molecule, int counts[LW_ELEMENTS]) {
    lw_molecule_formula(molecule, counts);
    return lw_species_of(counts);
}

double lw_environments_memory(const lw_molecules *set) {
    double bytes = 0;
    for (int64_t i = 0; i < set->count; i++) {
        int counts[LW_ELEMENTS];
        lw_molecule molecule = lw_molecule_at(set, i);
        int64_t length = lw_many_body_length(species_of(molecule, counts).count);
        bytes += 512 + 8.0 * molecule.count * (double)length;
    }
    return bytes;
}

static void allocate(lw_molecule molecule, lw_pool *pool, lw_environments *out) {
    int counts[LW_ELEMENTS];
    out->species = species_of(molecule, counts);
    out->vectors = lw_pool_raw(pool, molecule.count * lw_many_body_length(out->species.count),
                               sizeof *out->vectors);
    out->norms = LW_NEW(pool, double, molecule.count);
    out->starts = LW_NEW(pool, int, out->species.count + 1);
    for (int i = 0; out->starts && i < out->species.count; i++)
        out->starts[i + 1] = out->starts[i] + counts[out->species.elements[i]];
}

static void describe_atoms(const lw_many_body_shape *shape, lw_molecule molecule,
                           const lw_environments *out) {
    int64_t length = lw_many_body_length(out->species.count);
    int done[LW_ELEMENTS] = {0};
    memset(out->vectors, 0, molecule.count * length * sizeof *out->vectors);
    for (int i = 0; i < molecule.count; i++) {
        int place = (uint8_t)out->species.places[molecule.atoms[i].element];
        int atom = out->starts[place] + done[place]++;
        double *vector = out->vectors + atom * length;
        lw_many_body_add(shape, molecule, i, &out->species, vector);
        for (int64_t k = 0; k < length; k++) out->norms[atom] += vector[k] * vector[k];
    }
}

lw_status lw_environments_compute(const lw_many_body_shape *shape, const lw_molecules *set,
                                  lw_items items, lw_job *job, lw_pool *pool, lw_environments **out,
                                  lw_error *err) {
    lw_environments *list = *out = LW_NEW(pool, lw_environments, items.count);
    for (int64_t i = 0; !pool->failed && i < items.count; i++)
        allocate(lw_molecule_at(set, items.at[i]), pool, &list[i]);
    if (pool->failed) return lw_fail_memory(err);
#pragma omp parallel for schedule(dynamic, 16)
    for (int64_t i = 0; i < items.count; i++)
        if (lw_job_advance(job, 0))
            describe_atoms(shape, lw_molecule_at(set, items.at[i]), &list[i]);
    return lw_job_advance(job, 0) ? LW_OK : lw_fail_cancelled(err);
}
