#include "experiments/trust_data.h"

#include <math.h>

#include "base/sort.h"
#include "chem/descriptors/coulomb.h"
#include "data/cells.h"

enum { CANCER_COLUMNS = 11, MOLECULES = 500, LARGEST_ENTRIES = 12 };

/* The file lacks the thesis's first excitation energy; this is the electronic property it has. */
static const char PROPERTY[] = "ea_zindo";

static lw_status read_digits(lw_lab *lab, lw_trust_set *set, lw_error *err) {
    lw_mnist mnist;
    lw_matrix digits;
    LW_TRY(lw_lab_mnist(lab, &mnist, err));
    LW_TRY(lw_array_to_matrix(mnist.train_labels, LW_FLOAT64, &lab->pool, &digits, err));
    int64_t *rows = LW_NEW(&lab->pool, int64_t, digits.rows), count = 0;
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < digits.rows; i++)
        if (lw_matrix_get(digits, i, 0) == 1 || lw_matrix_get(digits, i, 0) == 7) rows[count++] = i;
    *set = (lw_trust_set){"mnist", "MNIST, 1 against 7", true, LW_MIN(500, count / 2)};
    LW_TRY(lw_lab_rows(lab, mnist.train, rows, count, &set->inputs, err));
    return lw_lab_rows(lab, mnist.train_labels, rows, count, &set->labels, err);
}

/* The columns are a sample's number, nine features and the class. Incomplete rows are left out. */
static lw_status read_cancer(lw_lab *lab, lw_trust_set *set, lw_error *err) {
    lw_array *file;
    lw_matrix table;
    LW_TRY(lw_lab_read(lab, "breast-cancer-wisconsin.data", NULL, &file, err));
    LW_TRY(lw_array_to_matrix(file, LW_FLOAT64, &lab->pool, &table, err));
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
    *set = (lw_trust_set){"cancer", "Breast cancer", true, count / 2};
    LW_TRY(lw_lab_wrap(lab, lw_matrix_block(table, 0, 1, count, 9), &set->inputs, err));
    return lw_lab_wrap(lab, lw_matrix_block(table, 0, 10, count, 1), &set->labels, err);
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

static lw_status describe(lw_lab *lab, const lw_molecules *molecules, lw_trust_set *noisy,
                          lw_trust_set *clean, lw_error *err) {
    int64_t chosen[MOLECULES], atoms = LW_MAX(list_smallest(molecules, chosen), 5);
    int64_t entries = atoms * (atoms + 1) / 2;
    lw_matrix whole = lw_matrix_new(&lab->pool, LW_FLOAT64, MOLECULES, entries),
              sorted = lw_matrix_new(&lab->pool, LW_FLOAT64, MOLECULES, entries),
              targets = lw_matrix_new(&lab->pool, LW_FLOAT64, MOLECULES, 1);
    double *room = LW_NEW(&lab->pool, double, lw_coulomb_room(atoms));
    if (lab->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < MOLECULES; i++) {
        const char *value = lw_molecule_property(molecules, chosen[i], PROPERTY);
        if (!value) return lw_fail_molecule(molecules, chosen[i], err, "has no %s", PROPERTY);
        lw_matrix_set(targets, i, 0, lw_parse_real(value, NULL));
        lw_coulomb_triangle(lw_coulomb_sorted(lw_molecule_at(molecules, chosen[i]), room), 0, NULL,
                            atoms, lw_matrix_row(whole, i));
    }
    lw_matrix_copy(sorted, whole);
    for (int64_t i = 0; i < MOLECULES; i++) lw_sort_descending(lw_matrix_row(sorted, i), entries);
    *noisy = (lw_trust_set){"qm7b_noisy", "QM7b-noisy, electron affinity", false, MOLECULES / 2};
    *clean = (lw_trust_set){"qm7b_clean", "QM7b-clean, electron affinity", false, MOLECULES / 2};
    LW_TRY(lw_lab_wrap(lab, lw_matrix_columns(sorted, 0, LARGEST_ENTRIES), &noisy->inputs, err));
    LW_TRY(lw_lab_wrap(lab, whole, &clean->inputs, err));
    LW_TRY(lw_lab_wrap(lab, targets, &clean->labels, err));
    noisy->labels = clean->labels;
    return LW_OK;
}

static lw_status read_molecules(lw_lab *lab, lw_trust_set *noisy, lw_trust_set *clean,
                                lw_error *err) {
    const char *path;
    lw_molecules *molecules;
    LW_TRY(lw_lab_path(lab, "qm7b-partial.xyz.gz", &path, err));
    LW_TRY(lw_molecules_read(&path, 1, NULL, &molecules, err));
    lw_status status = molecules->count >= MOLECULES
                           ? describe(lab, molecules, noisy, clean, err)
                           : lw_fail_in(err, LW_ERR_DATA, path, "QM7b has thousands of molecules");
    lw_molecules_free(molecules);
    return status;
}

lw_status lw_lab_trust_sets(lw_lab *lab, lw_trust_set sets[LW_TRUST_SETS], lw_error *err) {
    LW_TRY(read_digits(lab, &sets[LW_TRUST_DIGITS], err));
    LW_TRY(read_cancer(lab, &sets[LW_TRUST_CANCER], err));
    return read_molecules(lab, &sets[LW_TRUST_NOISY], &sets[LW_TRUST_CLEAN], err);
}
