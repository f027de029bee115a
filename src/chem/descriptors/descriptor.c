#include "chem/descriptors/descriptor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chem/descriptors/coulomb.h"

const char *lw_descriptor_name(lw_descriptor descriptor) {
    static const char *const names[] = {"sorted-coulomb", "random-coulomb", "bag-of-bonds",
                                        "many-body"};
    return names[descriptor];
}

void lw_layout_widen(lw_chem_layout *layout, const lw_molecules *set, lw_items items) {
    for (int64_t i = 0; i < items.count; i++) {
        int counts[LW_ELEMENTS];
        lw_molecule molecule = lw_molecule_at(set, items.at[i]);
        lw_molecule_formula(molecule, counts);
        layout->atoms = LW_MAX(layout->atoms, molecule.count);
        for (int e = 0; e < LW_ELEMENTS; e++) layout->most[e] = LW_MAX(layout->most[e], counts[e]);
    }
}

static lw_phrase element_list(const lw_chem_layout *layout) {
    lw_phrase list = {""};
    size_t length = 0;
    for (int e = 1; e < LW_ELEMENTS && length + 5 < sizeof list.text; e++)
        if (layout->most[e])
            length += sprintf(list.text + length, "%s%s", length ? ", " : "", lw_element_symbol(e));
    return list;
}

static lw_status check_one(const lw_chem_layout *layout, const lw_molecules *set, int64_t index,
                           lw_error *err) {
    int counts[LW_ELEMENTS];
    lw_molecule molecule = lw_molecule_at(set, index);
    lw_molecule_formula(molecule, counts);
    for (int e = 1; e < LW_ELEMENTS; e++)
        if (counts[e] && !layout->most[e])
            return lw_fail_molecule(set, index, err,
                                    "has the element %s, and the model has seen only %s",
                                    lw_element_symbol(e), element_list(layout).text);
    if (layout->descriptor == LW_MANY_BODY) return LW_OK;
    if (molecule.count > layout->atoms)
        return lw_fail_molecule(set, index, err,
                                "has %d atoms, and the model has room for %" PRId64
                                "; train with %s--descriptor many-body, which has no such limit",
                                molecule.count, layout->atoms,
                                lw_is_coulomb(layout->descriptor) ? "a larger --atoms, or " : "");
    for (int e = 1; layout->descriptor == LW_BAG_OF_BONDS && e < LW_ELEMENTS; e++)
        if (counts[e] > layout->most[e])
            return lw_fail_molecule(set, index, err,
                                    "has %d atoms of %s, and the model has room for %d; train with "
                                    "--descriptor many-body, which has no such limit",
                                    counts[e], lw_element_symbol(e), layout->most[e]);
    return LW_OK;
}

lw_status lw_layout_check(const lw_chem_layout *layout, const lw_molecules *set, lw_error *err) {
    for (int64_t i = 0; i < set->count; i++) LW_TRY(check_one(layout, set, i, err));
    return LW_OK;
}

int64_t lw_layout_elements(const lw_chem_layout *layout) {
    return lw_species_of(layout->most).count;
}

int64_t lw_layout_features(const lw_chem_layout *layout) {
    int64_t atoms = layout->atoms, elements = lw_layout_elements(layout);
    if (layout->descriptor == LW_MANY_BODY) return elements * lw_many_body_length(elements);
    if (layout->descriptor == LW_BAG_OF_BONDS) {
        atoms = 0;
        for (int e = 0; e < LW_ELEMENTS; e++) atoms += layout->most[e];
    }
    return atoms * (atoms + 1) / 2;
}

static void sum_over_atoms(const lw_chem_layout *layout, lw_molecule molecule, double *out) {
    lw_species species = lw_species_of(layout->most);
    int64_t length = lw_many_body_length(species.count);
    memset(out, 0, species.count * length * sizeof *out);
    for (int i = 0; i < molecule.count; i++)
        lw_many_body_add(layout->shape, molecule, i, &species,
                         out + species.places[molecule.atoms[i].element] * length);
}

static bool draw_matrices(const lw_chem_layout *layout, lw_molecule molecule, uint64_t stream,
                          lw_matrix rows) {
    double *room = lw_allocate(lw_coulomb_room(molecule.count), sizeof *room);
    if (!room) return false;
    lw_coulomb matrix = lw_coulomb_sorted(molecule, room);
    for (int64_t copy = 0; copy < rows.rows; copy++) {
        lw_random random = lw_random_stream(layout->seed, "coulomb", stream << 20 | copy);
        lw_coulomb_triangle(matrix, layout->noise, &random, layout->atoms,
                            lw_matrix_row(rows, copy));
    }
    free(room);
    return true;
}

lw_status lw_describe(const lw_chem_layout *layout, const lw_molecules *set, lw_items items,
                      int64_t copies, lw_purpose purpose, lw_matrix out, lw_error *err) {
    int failures = 0;
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : failures) if (items.count > 16)
    for (int64_t i = 0; i < items.count; i++) {
        lw_molecule molecule = lw_molecule_at(set, items.at[i]);
        lw_matrix rows = lw_matrix_rows(out, i * copies, copies);
        if (layout->descriptor == LW_MANY_BODY)
            sum_over_atoms(layout, molecule, rows.data);
        else if (layout->descriptor == LW_BAG_OF_BONDS)
            lw_bag_of_bonds(molecule, layout->most, rows.data);
        else
            failures += !draw_matrices(layout, molecule, purpose == LW_TO_LEARN ? i + 1 : 0, rows);
    }
    return failures ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_describe_new(const lw_chem_layout *layout, const lw_molecules *set, lw_items items,
                          int64_t copies, lw_purpose purpose, lw_pool *pool, lw_matrix *out,
                          lw_error *err) {
    *out = lw_matrix_raw(pool, LW_FLOAT64, items.count * copies, lw_layout_features(layout));
    if (pool->failed) return lw_fail_memory(err);
    return lw_describe(layout, set, items, copies, purpose, *out, err);
}

void lw_count_elements(const lw_chem_layout *layout, const lw_molecules *set, lw_items items,
                       lw_matrix out) {
    lw_species species = lw_species_of(layout->most);
    lw_matrix_clear(out);
    for (int64_t i = 0; i < items.count; i++) {
        lw_molecule molecule = lw_molecule_at(set, items.at[i]);
        double *row = lw_matrix_row(out, i);
        for (int j = 0; j < molecule.count; j++) row[species.places[molecule.atoms[j].element]]++;
    }
}
