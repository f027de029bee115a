#include "experiments/data/reliability_sets.h"

#include <math.h>

#include "base/sort.h"
#include "chem/descriptors/coulomb.h"
#include "data/cells.h"
#include "experiments/data/mnist.h"
#include "experiments/data/molecules.h"

enum { CANCER_COLUMNS = 11, MOLECULES = 500, LARGEST_ENTRIES = 12 };

static lw_status read_digits(lw_replicate *rep, lw_reliability_set *set, lw_error *err) {
    lw_mnist mnist;
    lw_matrix digits;
    LW_TRY(lw_rep_mnist(rep, &mnist, err));
    LW_TRY(lw_array_to_matrix(mnist.train_labels, LW_FLOAT64, &rep->pool, &digits, err));
    int64_t *rows = LW_NEW(&rep->pool, int64_t, digits.rows), count = 0;
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < digits.rows; i++)
        if (lw_matrix_get(digits, i, 0) == 1 || lw_matrix_get(digits, i, 0) == 7) rows[count++] = i;
    *set =
        (lw_reliability_set){"mnist", "MNIST, 1 against 7", true, .half = LW_MIN(500, count / 2)};
    LW_TRY(lw_rep_rows(rep, mnist.train, rows, count, &set->inputs, err));
    return lw_rep_rows(rep, mnist.train_labels, rows, count, &set->labels, err);
}

/* The columns are a sample's number, nine features and the class. Incomplete rows are left out. */
static lw_status read_cancer(lw_replicate *rep, lw_reliability_set *set, lw_error *err) {
    lw_array *file;
    lw_matrix table;
    LW_TRY(lw_data_array(rep->data, "breast-cancer", "breast-cancer-wisconsin.data", NULL, &file,
                         err));
    LW_TRY(lw_array_to_matrix(file, LW_FLOAT64, &rep->pool, &table, err));
    if (table.columns != CANCER_COLUMNS)
        return lw_fail_in(err, LW_ERR_DATA, file->file,
                          "this is not the original Wisconsin data, which has 11 columns");
    int64_t count = 0;
    for (int64_t i = 0; i < table.rows; i++) {
        double sum = 0;
        for (int j = 0; j < CANCER_COLUMNS; j++) sum += lw_matrix_get(table, i, j);
        if (!isfinite(sum)) continue;
        if (count < i) lw_matrix_copy(lw_matrix_rows(table, count, 1), lw_matrix_rows(table, i, 1));
        count++;
    }
    *set = (lw_reliability_set){"cancer", "Breast cancer", true, .half = count / 2};
    LW_TRY(lw_rep_wrap(rep, lw_matrix_block(table, 0, 1, count, 9), &set->inputs, err));
    return lw_rep_wrap(rep, lw_matrix_block(table, 0, 10, count, 1), &set->labels, err);
}

/* Lists the molecules of the fewest atoms, and returns how many the largest of them has. */
static int list_smallest(const lw_molecules *molecules, int64_t *chosen) {
    int atoms = 0;
    for (int64_t count = 0; count < MOLECULES;) {
        atoms++;
        for (int64_t i = 0; i < molecules->count && count < MOLECULES; i++)
            if (lw_molecule_at(molecules, i).count == atoms) chosen[count++] = i;
    }
    return atoms;
}

static lw_status describe(lw_replicate *rep, const lw_molecules *molecules,
                          lw_reliability_set *noisy, lw_reliability_set *clean, lw_error *err) {
    int64_t chosen[MOLECULES], atoms = LW_MAX(list_smallest(molecules, chosen), 5);
    bool stands_in = !lw_molecule_property(molecules, 0, "e1_zindo");
    const char *key = stands_in ? "ea_zindo" : "e1_zindo";
    const char *property = stands_in ? "electron affinity (a stand-in)" : "first excitation energy";
    int64_t entries = atoms * (atoms + 1) / 2;
    lw_matrix whole = lw_matrix_new(&rep->pool, LW_FLOAT64, MOLECULES, entries),
              sorted = lw_matrix_new(&rep->pool, LW_FLOAT64, MOLECULES, entries),
              targets = lw_matrix_new(&rep->pool, LW_FLOAT64, MOLECULES, 1);
    double *room = LW_NEW(&rep->pool, double, lw_coulomb_room(atoms));
    if (rep->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < MOLECULES; i++) {
        const char *value = lw_molecule_property(molecules, chosen[i], key);
        if (!value) return lw_fail_molecule(molecules, chosen[i], err, "has no %s", key);
        lw_matrix_set(targets, i, 0, lw_parse_real(value, NULL));
        lw_coulomb_triangle(lw_coulomb_sorted(lw_molecule_at(molecules, chosen[i]), room), 0, NULL,
                            atoms, lw_matrix_row(whole, i));
    }
    lw_matrix_copy(sorted, whole);
    for (int64_t i = 0; i < MOLECULES; i++) lw_sort_descending(lw_matrix_row(sorted, i), entries);
    *noisy = (lw_reliability_set){"qm7b_noisy", lw_rep_text(rep, "QM7b-noisy, %s", property), false,
                                  stands_in, MOLECULES / 2};
    *clean = (lw_reliability_set){"qm7b_clean", lw_rep_text(rep, "QM7b-clean, %s", property), false,
                                  stands_in, MOLECULES / 2};
    LW_TRY(lw_rep_wrap(rep, lw_matrix_columns(sorted, 0, LARGEST_ENTRIES), &noisy->inputs, err));
    LW_TRY(lw_rep_wrap(rep, whole, &clean->inputs, err));
    LW_TRY(lw_rep_wrap(rep, targets, &clean->labels, err));
    noisy->labels = clean->labels;
    return LW_OK;
}

static lw_status read_molecules(lw_replicate *rep, lw_reliability_set *noisy,
                                lw_reliability_set *clean, lw_error *err) {
    lw_molecules *molecules;
    LW_TRY(lw_data_qm7b(rep->data, &molecules, err));
    return molecules->count >= MOLECULES
               ? describe(rep, molecules, noisy, clean, err)
               : lw_fail_in(err, LW_ERR_DATA, rep->data->path, "QM7b has thousands of molecules");
}

lw_status lw_rep_reliability_sets(lw_replicate *rep, lw_reliability_set sets[LW_RELIABILITY_SETS],
                                  lw_error *err) {
    LW_TRY(read_digits(rep, &sets[LW_SET_OF_DIGITS], err));
    LW_TRY(read_cancer(rep, &sets[LW_SET_OF_CANCER], err));
    return read_molecules(rep, &sets[LW_SET_OF_NOISY], &sets[LW_SET_OF_CLEAN], err);
}
