#include "chem/models/kernel_form.h"

#include "chem/models/baseline.h"

static lw_status fill(lw_ridge_kernel *kernel, double width, lw_items rows, lw_items columns,
                      lw_matrix out, lw_error *err) {
    const lw_formed_kernel *self = (lw_formed_kernel *)kernel;
    LW_TRY(self->plain->fill(self->plain, width, rows, columns, out, err));
    if (!self->form.intensive && self->form.coupling == 1) return LW_OK;
#pragma omp parallel for schedule(dynamic, 32) if (rows.count > 32)
    for (int64_t i = 0; i < rows.count; i++) {
        lw_items others = columns.at ? columns : lw_items_part(rows, 0, i + 1);
        double *row = lw_matrix_row(out, i);
        for (int64_t j = 0; j < others.count; j++) {
            const lw_kernel_item *a = &self->items[rows.at[i]], *b = &self->items[others.at[j]];
            if (self->form.intensive) row[j] /= a->size * b->size;
            if (!lw_states_alike(a->state, b->state)) row[j] *= self->form.coupling;
        }
    }
    return LW_OK;
}

static lw_status usual_width(lw_ridge_kernel *kernel, lw_items items, double *width,
                             lw_error *err) {
    lw_ridge_kernel *plain = ((lw_formed_kernel *)kernel)->plain;
    return plain->usual_width(plain, items, width, err);
}

static lw_status precompute(lw_ridge_kernel *kernel, double width, lw_error *err) {
    lw_ridge_kernel *plain = ((lw_formed_kernel *)kernel)->plain;
    return plain->precompute(plain, width, err);
}

lw_formed_kernel lw_kernel_in_form(lw_ridge_kernel *plain, const lw_kernel_item *items,
                                   lw_kernel_form form) {
    return (lw_formed_kernel){
        {fill, usual_width, plain->precompute ? precompute : NULL}, plain, items, form};
}

static lw_kernel_item item_of(const lw_molecules *set, int64_t index) {
    return (lw_kernel_item){lw_molecule_size(lw_molecule_at(set, index)),
                            set->records[index].state};
}

lw_kernel_item *lw_kernel_items(const lw_molecule_model *model, const lw_molecules *set,
                                lw_items more, lw_pool *pool) {
    int64_t copies = model->settings.describe.copies;
    int64_t known = model->local ? model->set->count : model->known.count;
    lw_kernel_item *items = LW_NEW(pool, lw_kernel_item, known + more.count * copies);
    if (!items) return NULL;
    for (int64_t i = 0; i < known; i++)
        items[i] = item_of(model->set, model->local ? i : model->items.at[i / copies]);
    for (int64_t i = 0; i < more.count * copies; i++)
        items[known + i] = item_of(set, more.at[i / copies]);
    return items;
}

int64_t lw_same_form(const lw_target_fit *fits, int64_t targets, int64_t first, int64_t *same) {
    int64_t count = 0;
    for (int64_t k = 0; k < targets; k++) {
        lw_kernel_form a = fits[k].form, b = fits[first].form;
        bool same_width = a.width == b.width || (isnan(a.width) && isnan(b.width));
        if (!same_width || a.intensive != b.intensive || a.coupling != b.coupling) continue;
        if (k < first) return 0;
        same[count++] = k;
    }
    return count;
}

lw_matrix lw_gather_columns(lw_matrix from, lw_items columns, lw_pool *pool) {
    lw_matrix to = lw_matrix_raw(pool, LW_FLOAT64, from.rows, columns.count);
    for (int64_t k = 0; to.data && k < columns.count; k++)
        lw_matrix_copy(lw_matrix_columns(to, k, 1), lw_matrix_columns(from, columns.at[k], 1));
    return to;
}

void lw_scatter_columns(lw_matrix from, lw_items columns, lw_matrix to) {
    for (int64_t k = 0; k < columns.count; k++)
        lw_matrix_copy(lw_matrix_columns(to, columns.at[k], 1), lw_matrix_columns(from, k, 1));
}
