/* Two molecules count as one if they have the same formula, and their nuclei feel the same
 * potentials from one another. That holds however they are turned, mirrored or numbered. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/sort.h"
#include "chem/folds.h"

#define ALIKE 1e-4 /* relative; coordinates with four decimals stay within it */

/* Of the molecules next in the order, this many are compared, so the time stays linear. */
enum { NEIGHBOURS = 16 };

typedef struct {
    uint64_t formula;
    double total;
    double *potentials; /* ascending */
    int count;
    int64_t molecule;
} fingerprint;

static fingerprint take_fingerprint(const lw_molecules *set, int64_t index, double *potentials) {
    lw_molecule m = lw_molecule_at(set, index);
    fingerprint print = {.potentials = potentials, .count = m.count, .molecule = index};
    int counts[LW_ELEMENTS];
    lw_molecule_formula(m, counts);
    for (int e = 0; e < LW_ELEMENTS; e++) print.formula = print.formula * 1000003 + counts[e];
    for (int i = 0; i < m.count; i++) {
        for (int j = 0; j < m.count; j++)
            if (j != i)
                potentials[i] += m.atoms[j].element / lw_atom_distance(&m.atoms[i], &m.atoms[j]);
        print.total += potentials[i];
    }
    lw_sort_ascending(potentials, m.count);
    return print;
}

static int by_total(const void *first, const void *second) {
    const fingerprint *a = first, *b = second;
    if (a->formula != b->formula) return a->formula < b->formula ? -1 : 1;
    if (a->total != b->total) return a->total < b->total ? -1 : 1;
    return (a->molecule > b->molecule) - (a->molecule < b->molecule);
}

static bool are_alike(const fingerprint *a, const fingerprint *b) {
    if (a->formula != b->formula || a->count != b->count) return false;
    for (int i = 0; i < a->count; i++)
        if (fabs(a->potentials[i] - b->potentials[i]) > ALIKE * a->potentials[i]) return false;
    return true;
}

lw_status lw_warn_of_duplicates(lw_chem_data *data, const int64_t *folds, lw_error *err) {
    const lw_molecules *set = data->set;
    int64_t count = data->items.count, repeats = 0, example[2] = {0};
    fingerprint *prints = LW_NEW(&data->pool, fingerprint, count);
    double *potentials = LW_NEW(&data->pool, double, set->atom_count);
    if (data->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        prints[i] = take_fingerprint(set, data->items.at[i],
                                     potentials + set->records[data->items.at[i]].first_atom);
    qsort(prints, count, sizeof *prints, by_total);
    for (int64_t i = 1; i < count; i++) {
        for (int64_t j = i - 1; j >= LW_MAX(0, i - NEIGHBOURS); j--) {
            int64_t a = prints[i].molecule, b = prints[j].molecule;
            if (folds[a] == folds[b] || !are_alike(&prints[i], &prints[j])) continue;
            example[0] = LW_MIN(a, b);
            example[1] = LW_MAX(a, b);
            repeats++;
            break;
        }
    }
    if (repeats)
        lw_chem_warn(data, lw_json_format("duplicates across folds flatter the error: %" PRId64
                                          " found, such as '%s' and '%s'; remove them, or keep "
                                          "them together with --groups",
                                          repeats, lw_molecule_name(set, example[0]),
                                          lw_molecule_name(set, example[1])));
    return LW_OK;
}
