#include "experiments/data/molecules.h"

#include <math.h>

#include "data/cells.h"
#include "linalg/lapack.h"

enum { MOST_ATOMS = 23 };

static const double KCAL_PER_EV = 23.0605;

const char *const lw_qm7b_keys[] = {
    "energy_ev", "emax_zindo", "imax_zindo", "homo_zindo", "lumo_zindo", "e1_zindo", "ip_zindo",
    "ea_zindo",  "homo_pbe0",  "lumo_pbe0",  "homo_gw",    "lumo_gw",    "p_pbe0",   "p_scs"};

static lw_status derive_property(lw_molecules *set, const char *from, const char *to, double factor,
                                 lw_error *err) {
    for (int64_t i = 0; i < set->count; i++) {
        const char *value = lw_molecule_property(set, i, from);
        if (!value) return lw_fail_molecule(set, i, err, "has no %s", from);
        lw_molecules_put_number(set, i, to, factor * lw_parse_real(value, NULL));
        if (set->text.failed) return lw_fail_memory(err);
    }
    return LW_OK;
}

lw_status lw_data_qm7(lw_data_folder *folder, lw_molecules **set, lw_error *err) {
    if ((*set = folder->qm7)) return LW_OK;
    const char *copy = lw_data_find(folder, "qm7.xyz.gz"), *path = copy;
    if (!copy) LW_TRY(lw_data_path(folder, "qm7", "qm7.mat", &path, err));
    LW_TRY(lw_molecules_read(&path, 1, NULL, &folder->qm7, err));
    *set = folder->qm7;
    return copy ? LW_OK : derive_property(*set, "T", "energy", 1, err);
}

/* Atoms as lw_molecules_create takes them. */
typedef struct {
    double *sizes, *elements, (*positions)[3];
    int64_t atoms;
} geometries;

/* A Coulomb matrix gives the charges on its diagonal, Z^2.4 / 2, and the distances Z Z' / C in
 * Bohr. Classical scaling turns those into positions, exactly but for a rigid motion or a
 * reflection. */
static lw_status add_geometry(const double *coulomb, int64_t molecule, geometries *all,
                              lw_error *err) {
    double squares[MOST_ATOMS][MOST_ATOMS] = {0}, products[MOST_ATOMS * MOST_ATOMS],
           values[MOST_ATOMS];
    double *charges = all->elements + all->atoms;
    int at[MOST_ATOMS], n = 0;
    for (int i = 0; i < MOST_ATOMS; i++) {
        if (!(coulomb[i * (MOST_ATOMS + 1)] > 0)) continue;
        charges[n] = round(pow(2 * coulomb[i * (MOST_ATOMS + 1)], 1 / 2.4));
        for (int j = 0; j < n; j++)
            squares[n][j] = squares[j][n] =
                pow(charges[n] * charges[j] / coulomb[i * MOST_ATOMS + at[j]], 2);
        at[n++] = i;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            products[i * n + j] = (squares[i][0] + squares[0][j] - squares[i][j]) / 2;
    if (n > 0) LW_TRY(lw_eigen_dense(lw_matrix_over(products, LW_FLOAT64, n, n), values, err));
    for (int axis = 0; axis < LW_MIN(3, n); axis++)
        for (int i = 0; i < n; i++)
            all->positions[all->atoms + i][axis] =
                products[axis * n + i] * sqrt(fmax(0, values[axis]));
    all->sizes[molecule] = n;
    all->atoms += n;
    return LW_OK;
}

static lw_status create_set(const geometries *all, int64_t count, lw_molecules **set,
                            lw_error *err) {
    LW_LOCAL_ARRAY(sizes);
    LW_LOCAL_ARRAY(elements);
    LW_LOCAL_ARRAY(positions);
    LW_TRY(lw_array_wrap(all->sizes, LW_FLOAT64, 1, &count, NULL, &sizes, err));
    LW_TRY(lw_array_wrap(all->elements, LW_FLOAT64, 1, &all->atoms, NULL, &elements, err));
    LW_TRY(lw_array_wrap(all->positions, LW_FLOAT64, 2, (int64_t[]){all->atoms, 3}, NULL,
                         &positions, err));
    lw_options *options = lw_options_create();
    lw_status status =
        options ? lw_options_set(options, "units", "bohr", err) : lw_fail_memory(err);
    if (status == LW_OK)
        status = lw_molecules_create(sizes, elements, positions, options, set, err);
    lw_options_free(options);
    return status;
}

/* The publisher's file has Coulomb matrices, X, and properties, T, but no geometries. */
static lw_status read_matrices(lw_data_folder *folder, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_array *x, *t;
    lw_matrix matrices, properties;
    LW_TRY(lw_data_array(folder, "qm7b", "qm7b.mat", "X", &x, err));
    LW_TRY(lw_data_array(folder, "qm7b", "qm7b.mat", "T", &t, err));
    if (x->columns != MOST_ATOMS * MOST_ATOMS || t->rows != x->rows ||
        t->columns != LW_QM7B_PROPERTIES)
        return lw_fail_in(err, LW_ERR_DATA, x->file,
                          "this is not QM7b: matrices of 23 × 23 in X, and 14 properties in T");
    LW_TRY(lw_array_to_matrix(x, LW_FLOAT64, &pool, &matrices, err));
    LW_TRY(lw_array_to_matrix(t, LW_FLOAT64, &pool, &properties, err));
    geometries all = {LW_NEW(&pool, double, x->rows), LW_NEW(&pool, double, x->rows *MOST_ATOMS),
                      lw_pool_zeroed(&pool, x->rows * MOST_ATOMS, sizeof *all.positions)};
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < x->rows; i++)
        LW_TRY(add_geometry(lw_matrix_row(matrices, i), i, &all, err));
    LW_TRY(create_set(&all, x->rows, &folder->qm7b, err));
    for (int64_t i = 0; i < x->rows; i++)
        for (int k = 0; k < LW_QM7B_PROPERTIES; k++)
            lw_molecules_put_number(folder->qm7b, i, k ? lw_qm7b_keys[k] : "ae_pbe0",
                                    lw_matrix_get(properties, i, k));
    return folder->qm7b->text.failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_data_qm7b(lw_data_folder *folder, lw_molecules **set, lw_error *err) {
    if ((*set = folder->qm7b)) return LW_OK;
    const char *copy = lw_data_find(folder, "qm7b-partial.xyz.gz");
    if (copy && !lw_data_find(folder, "qm7b.mat"))
        LW_TRY(lw_molecules_read(&copy, 1, NULL, &folder->qm7b, err));
    else
        LW_TRY(read_matrices(folder, err));
    *set = folder->qm7b;
    return derive_property(*set, "ae_pbe0", lw_qm7b_keys[0], 1 / KCAL_PER_EV, err);
}
