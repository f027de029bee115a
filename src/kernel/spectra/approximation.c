#include "kernel/spectra/approximation.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "kernel/spectra/curve.h"
#include "linalg/blas.h"

/* The landmarks' distances stand in for the sample's, as far as the warnings go. */
static lw_status open_approximation(lw_widths *widths, lw_error *err) {
    lw_nystrom_request request = {
        widths->sample,        widths->quantiles, widths->rank, widths->solver.landmarks,
        widths->always_double, widths->job,       widths->team};
    widths->nystrom = malloc(sizeof *widths->nystrom);
    if (!widths->nystrom) return lw_fail_memory(err);
    lw_distances_free(&widths->distances);
    LW_TRY(lw_nystrom_open(&request, widths->nystrom, err));
    const lw_landmarks *landmarks = &widths->nystrom->landmarks;
    widths->distances = landmarks->distances;
    widths->distances.pool = (lw_pool){0};
    widths->consumed = false;
    for (int64_t i = 0; i < widths->sample.count; i++)
        if (widths->sample.rows[i] == landmarks->sample.rows[landmarks->distances.farthest])
            widths->distances.farthest = i;
    for (int i = 0; i < widths->quantiles->count; i++)
        widths->skipped_zeros[i] = widths->nystrom->maps[i]->skipped_zeros;
    return LW_OK;
}

/* A second pass over the rows, which also finds how far the coarse vectors stray from these. */
static lw_status form_vectors(lw_widths *widths, int width, lw_spectrum *spectrum, lw_error *err) {
    lw_pool *pool = &spectrum->pool;
    lw_type type = spectrum->projections.type;
    int64_t n = widths->sample.count, count = spectrum->count;
    lw_matrix u[LW_GRADES] = {lw_matrix_new(pool, type, LW_LANDMARK_BLOCK, count),
                              lw_matrix_new(pool, type, LW_LANDMARK_BLOCK, count)};
    lw_matrix cosines = lw_matrix_new(pool, type, count, count);
    spectrum->vectors = lw_matrix_raw(pool, type, count, n);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t top = 0; top < n; top += LW_LANDMARK_BLOCK) {
        u[LW_FINE].rows = u[LW_COARSE].rows = LW_MIN(LW_LANDMARK_BLOCK, n - top);
        LW_TRY(lw_nystrom_vectors(widths->nystrom, width, top, u, err));
        lw_multiply(1, u[LW_FINE], LW_TRANSPOSED, u[LW_COARSE], LW_PLAIN, 1, cosines);
        lw_matrix_transpose(lw_matrix_columns(spectrum->vectors, top, u->rows), u[LW_FINE]);
    }
    double shared = 0;
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++) shared += pow(lw_matrix_get(cosines, i, j), 2);
    widths->straying = count > 0 ? fmax(0, 1 - shared / (double)count) : 0;
    return LW_OK;
}

/* Visitors expect a spectrum as the exact solvers give it. */
static lw_status present(lw_widths *widths, int width, lw_spectrum *spectrum, lw_error *err) {
    const lw_spectrum *found = &widths->nystrom->maps[width][LW_FINE].spectrum;
    spectrum->count = LW_MIN(found->count, widths->rank);
    spectrum->values = found->values;
    spectrum->projections = lw_matrix_new(&spectrum->pool, widths->distances.pairs.type,
                                          spectrum->count, found->projections.columns);
    if (spectrum->pool.failed) return lw_fail_memory(err);
    lw_matrix_copy(spectrum->projections, lw_matrix_rows(found->projections, 0, spectrum->count));
    return widths->vectors ? form_vectors(widths, width, spectrum, err) : LW_OK;
}

lw_status lw_widths_approximate(lw_widths *widths, const lw_columns *y, lw_width_visitor visit,
                                void *context, lw_error *err) {
    const lw_sample *sample = &widths->sample;
    int64_t work = widths->passes++ > 0
                       ? 0
                       : lw_widths_work(sample->count, sample->cells->array->columns,
                                        widths->quantiles->count);
    if (!widths->nystrom) LW_TRY(open_approximation(widths, err));
    LW_TRY(lw_nystrom_solve(widths->nystrom, y, work, err));
    lw_status status = LW_OK;
    for (int width = 0; status == LW_OK && width < widths->quantiles->count; width++) {
        if (widths->only && *widths->only != width) continue;
        lw_spectrum spectrum = {0};
        status = present(widths, width, &spectrum, err);
        if (status == LW_OK) status = visit(context, width, &spectrum, err);
        lw_spectrum_free(&spectrum);
    }
    return status;
}

lw_status lw_approximation_error(const lw_widths *widths, double *error, lw_error *err) {
    int64_t length = widths->rank + 1;
    double *curves = lw_allocate(LW_GRADES * length, sizeof *curves);
    if (!curves) return lw_fail_memory(err);
    *error = 0;
    for (int width = 0; width < widths->quantiles->count; width++) {
        for (int grade = 0; grade < LW_GRADES; grade++) {
            const lw_spectrum *spectrum = &widths->nystrom->maps[width][grade].spectrum;
            lw_curve(spectrum, 0, spectrum->projections.columns, widths->sample.count, widths->rank,
                     curves + grade * length);
        }
        for (int64_t d = 0; d < length; d++)
            *error = fmax(*error, fabs(curves[d] - curves[length + d]));
    }
    *error /= M_SQRT2 - 1;
    free(curves);
    return LW_OK;
}
