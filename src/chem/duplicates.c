/* Two molecules count as one if they have the same formula, and their nuclei feel the same
 * potentials from one another. That holds however they are turned, mirrored or numbered. */
#include "chem/duplicates.h"

#include <math.h>
#include <stdlib.h>

#include "base/sort.h"
#include "data/partition.h"

#define ALIKE 1e-4 /* relative; coordinates with four decimals stay within it */

/* Of the molecules next in the order, this many are compared, so the time stays linear. */
enum { NEIGHBOURS = 16 };

typedef struct {
    uint64_t formula;
    double total;
    double *potentials; /* ascending */
    int count;
    int64_t molecule;
} geometry_key;

static geometry_key key_of(const lw_molecules *set, int64_t index, double *potentials) {
    lw_molecule m = lw_molecule_at(set, index);
    geometry_key key = {.potentials = potentials, .count = m.count, .molecule = index};
    int counts[LW_ELEMENTS];
    lw_molecule_formula(m, counts);
    for (int e = 0; e < LW_ELEMENTS; e++) key.formula = key.formula * 1000003 + counts[e];
    for (int i = 0; i < m.count; i++) {
        for (int j = 0; j < m.count; j++)
            if (j != i)
                potentials[i] += m.atoms[j].element / lw_atom_distance(&m.atoms[i], &m.atoms[j]);
        key.total += potentials[i];
    }
    lw_sort_ascending(potentials, m.count);
    return key;
}

static int by_total(const void *first, const void *second) {
    const geometry_key *a = first, *b = second;
    if (a->formula != b->formula) return a->formula < b->formula ? -1 : 1;
    if (a->total != b->total) return a->total < b->total ? -1 : 1;
    return (a->molecule > b->molecule) - (a->molecule < b->molecule);
}

static bool are_alike(const geometry_key *a, const geometry_key *b) {
    if (a->formula != b->formula || a->count != b->count) return false;
    for (int i = 0; i < a->count; i++)
        if (fabs(a->potentials[i] - b->potentials[i]) > ALIKE * a->potentials[i]) return false;
    return true;
}

lw_status lw_link_duplicates(const lw_molecules *set, int64_t *parents, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t count = set->count;
    geometry_key *keys = LW_NEW(&pool, geometry_key, count);
    double *potentials = LW_NEW(&pool, double, set->atom_count);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        keys[i] = key_of(set, i, potentials + set->records[i].first_atom);
    qsort(keys, count, sizeof *keys, by_total);
    for (int64_t i = 1; i < count; i++)
        for (int64_t j = i - 1; j >= LW_MAX(0, i - NEIGHBOURS); j--)
            if (are_alike(&keys[i], &keys[j]))
                lw_forest_link(parents, keys[i].molecule, keys[j].molecule);
    return LW_OK;
}
