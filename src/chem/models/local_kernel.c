#include "chem/models/local_kernel.h"

#include <math.h>
#include <string.h>

static lw_palette palette_of(lw_molecule molecule, int counts[LW_ELEMENTS]) {
    lw_molecule_formula(molecule, counts);
    return lw_palette_of(counts);
}

double lw_surroundings_memory(const lw_molecules *set) {
    double bytes = 0;
    for (int64_t i = 0; i < set->count; i++) {
        int counts[LW_ELEMENTS];
        lw_molecule molecule = lw_molecule_at(set, i);
        int64_t length = lw_many_body_length(palette_of(molecule, counts).count);
        bytes += 512 + 8.0 * molecule.count * (double)length;
    }
    return bytes;
}

static void make_room(lw_molecule molecule, lw_pool *pool, lw_surroundings *out) {
    int counts[LW_ELEMENTS];
    out->palette = palette_of(molecule, counts);
    out->vectors = lw_pool_raw(pool, molecule.count * lw_many_body_length(out->palette.count),
                               sizeof *out->vectors);
    out->norms = LW_NEW(pool, double, molecule.count);
    out->starts = LW_NEW(pool, int, out->palette.count + 1);
    for (int i = 0; out->starts && i < out->palette.count; i++)
        out->starts[i + 1] = out->starts[i] + counts[out->palette.elements[i]];
}

static void describe_atoms(lw_molecule molecule, const lw_surroundings *out) {
    int64_t length = lw_many_body_length(out->palette.count);
    int done[LW_ELEMENTS] = {0};
    memset(out->vectors, 0, molecule.count * length * sizeof *out->vectors);
    for (int i = 0; i < molecule.count; i++) {
        int place = (uint8_t)out->palette.places[molecule.atoms[i].element];
        int atom = out->starts[place] + done[place]++;
        double *vector = out->vectors + atom * length;
        lw_many_body_add(molecule, i, &out->palette, vector);
        for (int64_t k = 0; k < length; k++) out->norms[atom] += vector[k] * vector[k];
    }
}

lw_status lw_surroundings_compute(const lw_molecules *set, lw_items items, lw_job *job,
                                  lw_pool *pool, lw_surrounded *out, lw_error *err) {
    *out = (lw_surrounded){LW_NEW(pool, lw_surroundings, items.count), items.count};
    for (int64_t i = 0; !pool->failed && i < items.count; i++)
        make_room(lw_molecule_at(set, items.at[i]), pool, &out->molecules[i]);
    if (pool->failed) return lw_fail_memory(err);
#pragma omp parallel for schedule(dynamic, 16)
    for (int64_t i = 0; i < items.count; i++)
        if (lw_job_advance(job, 0))
            describe_atoms(lw_molecule_at(set, items.at[i]), &out->molecules[i]);
    return lw_job_advance(job, 0) ? LW_OK : lw_fail_cancelled(err);
}

static lw_status fill(lw_ridge_kernel *kernel, double width, lw_items rows, lw_items columns,
                      lw_matrix out, lw_error *err) {
    const lw_local_kernel *self = (lw_local_kernel *)kernel;
    if (width != self->kept_width) return lw_local_sums(self, width, rows, columns, out, err);
#pragma omp parallel for schedule(dynamic, 32)
    for (int64_t i = 0; i < rows.count; i++) {
        lw_items others = columns.at ? columns : lw_items_part(rows, 0, i + 1);
        double *row = lw_matrix_row(out, i);
        for (int64_t j = 0, a = rows.at[i]; j < others.count; j++)
            row[j] = lw_triangle_row(self->kept, LW_MAX(a, others.at[j]))[LW_MIN(a, others.at[j])];
    }
    return LW_OK;
}

/* The vectors have a scale of their own, whatever the molecules. */
static lw_status usual_width(lw_ridge_kernel *kernel, lw_items items, double *width,
                             lw_error *err) {
    (void)kernel, (void)items, (void)err;
    *width = 32;
    return LW_OK;
}

static lw_status precompute(lw_ridge_kernel *kernel, double width, lw_error *err) {
    lw_local_kernel *self = (lw_local_kernel *)kernel;
    if (width == self->kept_width) return LW_OK;
    lw_pool_free(&self->pool);
    self->kept_width = NAN; /* so that `fill` computes */
    lw_items all = lw_items_range(&self->pool, 0, self->known.count);
    LW_TRY(lw_ridge_gram(kernel, all, width, 1024, self->job, "atomic kernels", &self->pool,
                         &self->kept, err));
    self->kept_width = width;
    return LW_OK;
}

lw_local_kernel lw_local_kernel_over(lw_surrounded known, lw_job *job) {
    return (lw_local_kernel){
        .kernel = {fill, usual_width, precompute}, .known = known, .job = job, .kept_width = NAN};
}
