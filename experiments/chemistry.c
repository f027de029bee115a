#include "experiments/chemistry.h"

#include <math.h>

#include "chem/io/columns.h"
#include "kernel/kpca.h"

lw_status lw_rep_some_molecules(lw_replicate *rep, const lw_molecules *set, int64_t count,
                                int64_t quick_count, const lw_molecules **some, lw_error *err) {
    count = LW_MIN(set->count, rep->quick ? quick_count : count);
    int64_t *listed = LW_NEW(&rep->pool, int64_t, set->count);
    if (!listed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(rep->seed, "molecules", 0);
    for (int64_t i = 0; i < set->count; i++) listed[i] = i;
    if (count < set->count) lw_random_choose(&random, listed, set->count, count);
    *some = lw_molecules_view(set, listed, count, &rep->pool);
    return *some ? LW_OK : lw_fail_memory(err);
}

lw_status lw_rep_qm7(lw_replicate *rep, int64_t count, int64_t quick_count,
                     const lw_molecules **some, lw_error *err) {
    lw_molecules *all;
    LW_TRY(lw_data_qm7(rep->data, &all, err));
    return lw_rep_some_molecules(rep, all, count, quick_count, some, err);
}

bool lw_is_c5no(lw_molecule molecule, int hydrogens) {
    int counts[LW_ELEMENTS];
    lw_molecule_formula(molecule, counts);
    return counts[6] == 5 && counts[7] == 1 && counts[8] == 1 && counts[1] + 7 == molecule.count &&
           (hydrogens < 0 || counts[1] == hydrogens);
}

lw_status lw_rep_hold_out(lw_replicate *rep, const lw_molecules *set, int64_t fold,
                          lw_fold_errors *errors, lw_error *err, const char *words, ...) {
    LW_REP_FORMAT(text, words);
    lw_options *options;
    lw_result *cv;
    LW_TRY(lw_rep_options(rep, &options, err, "curve-points=0 uncalibrated only-folds=%lld %s",
                          (long long)fold, text));
    LW_TRY(lw_molecules_cv(set, options, &cv, err));
    const json_t *history = lw_json_at(cv->json, "folds/0/history");
    errors->deviation = lw_result_number(cv, "targets/0/deviation");
    for (int k = 0; k < LW_COUNT(errors->mae); k++) {
        errors->mae[k] = lw_result_number(cv, "targets/%d/mae", k);
        errors->rmse[k] = lw_result_number(cv, "targets/%d/rmse", k);
    }
    errors->logged = (int)LW_MIN(json_array_size(history), LW_MOST_LOGGED);
    for (int i = 0; i < errors->logged; i++) {
        errors->steps[i] = lw_json_number_at(history, "%d/step", i);
        errors->curve[i] = lw_json_number_at(history, "%d/mae", i);
    }
    lw_result_free(cv);
    return LW_OK;
}

lw_status lw_rep_coulomb(lw_replicate *rep, const lw_molecules *set, double noise, int64_t copies,
                         lw_matrix *rows, lw_error *err) {
    lw_chem_layout layout = {LW_RANDOM_COULOMB, noise, rep->seed};
    lw_items all = lw_items_range(&rep->pool, 0, set->count);
    if (!all.at) return lw_fail_memory(err);
    lw_layout_widen(&layout, set, all);
    *rows = lw_matrix_new(&rep->pool, LW_FLOAT64, set->count * copies, lw_layout_features(&layout));
    if (!rows->data) return lw_fail_memory(err);
    return lw_describe(&layout, set, all, copies, LW_TO_LEARN, *rows, err);
}

lw_status lw_rep_energies(lw_replicate *rep, const lw_molecules *set, lw_matrix *energies,
                          lw_error *err) {
    lw_chem_data data = {.set = set};
    *energies = lw_matrix_new(&rep->pool, LW_FLOAT64, set->count, 1);
    if (!energies->data) return lw_fail_memory(err);
    LW_TRY(lw_result_create("molecules_features", NULL, &data.result, err));
    lw_status status = lw_chem_data_prepare(&data, &(lw_target_settings){"energy"}, true, err);
    if (status == LW_OK) lw_matrix_copy(*energies, data.targets);
    lw_result_free(data.result);
    free(data.warnings.text.data);
    lw_pool_free(&data.pool);
    return status;
}

static lw_status decompose(lw_replicate *rep, lw_matrix kernel, lw_matrix plane, lw_error *err) {
    lw_array *array;
    lw_cells cells;
    lw_kpca found = {0};
    lw_items all = lw_items_range(&rep->pool, 0, kernel.rows);
    if (!all.at) return lw_fail_memory(err);
    LW_TRY(lw_rep_wrap(rep, kernel, &array, err));
    LW_TRY(lw_cells_open(&cells, array, err));
    lw_sample sample = {&cells,      "distances",           all.at, all.count,
                        LW_UNSCALED, LW_KERNEL_PRECOMPUTED, true};
    lw_kpca_request request = {.rank = 2, .type = LW_FLOAT64, .sample_only = true, .job = rep->job};
    lw_status status = lw_kpca_fit(&sample, &request, &found, err);
    for (int axis = 0; status == LW_OK && axis < 2; axis++)
        for (int64_t i = 0; i < all.count; i++)
            lw_matrix_set(plane, axis, i,
                          lw_matrix_get(found.vectors, axis, i) *
                              sqrt(fmax(found.values[axis], 0)));
    lw_kpca_free(&found);
    lw_cells_close(&cells);
    return status;
}

/* Classical scaling: products about the first row, from the squared distances. */
lw_status lw_rep_plane(lw_replicate *rep, lw_metric metric, lw_matrix rows, lw_matrix *plane,
                       lw_error *err) {
    lw_matrix pairs = lw_matrix_new(&rep->pool, LW_FLOAT64, rows.rows, rows.rows);
    *plane = lw_matrix_new(&rep->pool, LW_FLOAT64, 2, rows.rows);
    if (rep->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_pairwise_lower(metric, rows, LW_PAIRS_SET, pairs, err));
    double power = metric == LW_CHEBYSHEV ? 2 : 1;
    for (int64_t i = rows.rows - 1; i >= 0; i--) {
        double *row = lw_matrix_row(pairs, i);
        for (int64_t j = i; j >= 0; j--)
            row[j] =
                (pow(row[0], power) + pow(lw_matrix_get(pairs, j, 0), power) - pow(row[j], power)) /
                2;
    }
    lw_matrix_mirror(pairs);
    return decompose(rep, pairs, *plane, err);
}

void lw_rep_scatter(lw_replicate *rep, lw_figure figure, lw_matrix plane, const int *classes,
                    int count, const char *const *names) {
    double *x = LW_NEW(&figure.pool, double, plane.columns);
    double *y = LW_NEW(&figure.pool, double, plane.columns);
    figure.x = (lw_axis){"first component", .bare = true};
    figure.y = (lw_axis){"second component", .bare = true};
    for (int class = 0; x && y && class < count; class ++) {
        int64_t points = 0;
        for (int64_t i = 0; i < plane.columns; i++) {
            x[points] = lw_matrix_get(plane, 0, i);
            y[points] = lw_matrix_get(plane, 1, i);
            points += classes[i] == class;
        }
        lw_figure_add(&figure, (lw_series){names ? names[class] : NULL, LW_POINTS, points, x, y});
    }
    lw_rep_figure(rep, &figure);
}

static int64_t nearest_other(lw_matrix plane, int64_t point) {
    const double *x = lw_matrix_row(plane, 0), *y = lw_matrix_row(plane, 1);
    double least = INFINITY;
    int64_t nearest = point;
    for (int64_t j = 0; j < plane.columns; j++) {
        double across = x[j] - x[point], up = y[j] - y[point], square = across * across + up * up;
        if (j == point || square >= least) continue;
        least = square;
        nearest = j;
    }
    return nearest;
}

double lw_rep_energy_scatter(lw_replicate *rep, const char *title, lw_matrix plane,
                             lw_matrix energies) {
    static const char *const names[] = {"below -1800 kcal/mol", "-1800 to -1600", "-1600 to -1400",
                                        "-1400 to -1200", "above -1200"};
    int *classes = LW_NEW(&rep->pool, int, plane.columns);
    if (!classes) return NAN;
    double gaps = 0;
    for (int64_t i = 0; i < plane.columns; i++) {
        double energy = lw_matrix_get(energies, i, 0);
        classes[i] = (int)fmin(fmax((energy + 2000) / 200, 0), 4);
        gaps += fabs(energy - lw_matrix_get(energies, nearest_other(plane, i), 0));
    }
    lw_rep_scatter(rep, (lw_figure){title, .ordered = true}, plane, classes, LW_COUNT(names),
                   names);
    return gaps / (double)plane.columns;
}
