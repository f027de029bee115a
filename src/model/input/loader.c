#include "model/input/loader.h"

#include "model/input/scaling.h"
#include "model/kind.h"
#include "simd/real/affine.h"

void lw_loader_features(const lw_loader *loader, const int64_t *rows, int64_t first,
                        lw_matrix out) {
    const lw_input_stage *stage = loader->model->kind->stage;
    if (stage)
        stage->read(loader->model, &loader->cells, rows, first, out);
    else if (rows)
        lw_cells_gather(&loader->cells, rows, 0, out);
    else
        lw_cells_read(&loader->cells, first, 0, out);
    for (int64_t i = 0; loader->boost != 1 && i < out.rows; i++)
        for (int64_t j = 0; j < out.columns; j++)
            lw_matrix_set(out, i, j, lw_matrix_get(out, i, j) * loader->boost);
}

/* Whether rows lie ready as floats or bytes, so that they can be read and scaled in one pass. */
static bool is_direct(const lw_array *array) {
    int64_t size = lw_type_size(array->type);
    for (int axis = array->axes - 1; axis > 0; size *= array->shape[axis--])
        if (array->strides[axis] != size) return false;
    return (array->type == LW_FLOAT32 || array->type == LW_UINT8) && !array->swapped &&
           !array->column_map;
}

static const char *row_at(const lw_loader *loader, const int64_t *rows, int64_t first, int64_t i) {
    const lw_array *array = loader->cells.array;
    return loader->cells.data +
           lw_array_stored_row(array, rows ? rows[i] : first + i) * array->strides[0];
}

static void read_directly(const lw_loader *loader, const int64_t *rows, int64_t first,
                          lw_matrix out) {
    const lw_affine_loops *loops = lw_simd_affine(out.type);
    for (int64_t i = 0; i < out.rows; i++)
        loops->read(row_at(loader, rows, first, i),
                    row_at(loader, rows, first, LW_MIN(i + 1, out.rows - 1)),
                    loader->cells.array->type == LW_UINT8, out.columns, loader->model->shift.data,
                    loader->model->factor.data, lw_matrix_row(out, i));
}

/* The shift comes before the rounding to float, in which a timestamp would lose all that varies. */
static void read_precisely(const lw_loader *loader, const int64_t *rows, int64_t first,
                           lw_matrix out) {
    enum { HEIGHT = 16, WIDTH = 256 };
    double values[HEIGHT * WIDTH];
    const double *shift = loader->model->shift.data, *factor = loader->model->factor.data;
    const lw_affine_loops *loops = lw_simd_affine(LW_FLOAT64);
    for (int64_t top = 0; top < out.rows; top += HEIGHT) {
        for (int64_t left = 0; left < out.columns; left += WIDTH) {
            lw_matrix block = lw_matrix_over(values, LW_FLOAT64, LW_MIN(HEIGHT, out.rows - top),
                                             LW_MIN(WIDTH, out.columns - left));
            if (rows)
                lw_cells_gather(&loader->cells, rows + top, left, block);
            else
                lw_cells_read(&loader->cells, first + top, left, block);
            for (int64_t i = 0; i < block.rows; i++)
                loops->rescale(lw_matrix_row(block, i), block.columns, shift + left, factor + left);
            lw_matrix_copy(lw_matrix_block(out, top, left, block.rows, block.columns), block);
        }
    }
}

void lw_loader_inputs(const lw_loader *loader, const int64_t *rows, int64_t first, uint64_t draw,
                      lw_matrix out) {
    const lw_model *model = loader->model;
    const lw_input_stage *stage = model->kind->stage;
    bool staged = stage && (!stage->changes || stage->changes(model));
    if (staged || loader->boost != 1 || out.type == LW_FLOAT64) {
        lw_loader_features(loader, rows, first, out);
        lw_scale_inputs(model, rows, first, draw, out);
        return;
    }
    (is_direct(loader->cells.array) ? read_directly : read_precisely)(loader, rows, first, out);
    lw_inputs_binarize(model, rows, first, draw, out);
}

void lw_loader_targets(const lw_loader *loader, const int64_t *rows, int64_t first, lw_matrix out) {
    const lw_model *model = loader->model;
    if (model->task == LW_CLASSIFY) lw_matrix_clear(out);
    for (int64_t i = 0; i < out.rows; i++) {
        int64_t row = rows ? rows[i] : first + i;
        if (model->task == LW_CLASSIFY) {
            if (loader->classes[row] >= 0) lw_matrix_set(out, i, loader->classes[row], 1);
            continue;
        }
        for (int64_t j = 0; j < out.columns; j++) {
            double value = lw_labels_value(&loader->data.labels, row, j);
            if (model->task == LW_REGRESS)
                value = (value - lw_matrix_get(model->target_mean, 0, j)) /
                        lw_matrix_get(model->target_deviation, 0, j);
            lw_matrix_set(out, i, j, value);
        }
    }
}
