#include "model/input/feed.h"

#include "model/input/input_scaling.h"
#include "model/kind.h"
#include "simd/affine.h"

void lw_feed_features(const lw_feed *feed, const int64_t *rows, int64_t first, lw_matrix out) {
    const lw_input_stage *stage = feed->model->kind->stage;
    if (stage)
        stage->read(feed->model, &feed->cells, rows, first, out);
    else if (rows)
        lw_cells_gather(&feed->cells, rows, 0, out);
    else
        lw_cells_read(&feed->cells, first, 0, out);
    for (int64_t i = 0; feed->boost != 1 && i < out.rows; i++)
        for (int64_t j = 0; j < out.columns; j++)
            lw_matrix_set(out, i, j, lw_matrix_get(out, i, j) * feed->boost);
}

/* Whether rows lie ready as floats or bytes, so that they can be read and scaled in one pass. */
static bool is_direct(const lw_array *array) {
    int64_t size = lw_type_size(array->type);
    for (int axis = array->axes - 1; axis > 0; size *= array->shape[axis--])
        if (array->strides[axis] != size) return false;
    return (array->type == LW_FLOAT32 || array->type == LW_UINT8) && !array->swapped &&
           !array->column_map;
}

static const char *row_at(const lw_feed *feed, const int64_t *rows, int64_t first, int64_t i) {
    const lw_array *array = feed->cells.array;
    return feed->cells.data +
           lw_array_stored_row(array, rows ? rows[i] : first + i) * array->strides[0];
}

static void read_directly(const lw_feed *feed, const int64_t *rows, int64_t first, lw_matrix out) {
    const lw_affine_loops *loops = lw_simd_affine(out.type);
    for (int64_t i = 0; i < out.rows; i++)
        loops->read(row_at(feed, rows, first, i),
                    row_at(feed, rows, first, LW_MIN(i + 1, out.rows - 1)),
                    feed->cells.array->type == LW_UINT8, out.columns, feed->model->shift.data,
                    feed->model->factor.data, lw_matrix_row(out, i));
}

/* The shift comes before the rounding to float, in which a timestamp would lose all that varies. */
static void read_precisely(const lw_feed *feed, const int64_t *rows, int64_t first, lw_matrix out) {
    enum { HEIGHT = 16, WIDTH = 256 };
    double values[HEIGHT * WIDTH];
    const double *shift = feed->model->shift.data, *factor = feed->model->factor.data;
    const lw_affine_loops *loops = lw_simd_affine(LW_FLOAT64);
    for (int64_t top = 0; top < out.rows; top += HEIGHT) {
        for (int64_t left = 0; left < out.columns; left += WIDTH) {
            lw_matrix block = lw_matrix_over(values, LW_FLOAT64, LW_MIN(HEIGHT, out.rows - top),
                                             LW_MIN(WIDTH, out.columns - left));
            if (rows)
                lw_cells_gather(&feed->cells, rows + top, left, block);
            else
                lw_cells_read(&feed->cells, first + top, left, block);
            for (int64_t i = 0; i < block.rows; i++)
                loops->rescale(lw_matrix_row(block, i), block.columns, shift + left, factor + left);
            lw_matrix_copy(lw_matrix_block(out, top, left, block.rows, block.columns), block);
        }
    }
}

void lw_feed_inputs(const lw_feed *feed, const int64_t *rows, int64_t first, uint64_t draw,
                    lw_matrix out) {
    const lw_model *model = feed->model;
    const lw_input_stage *stage = model->kind->stage;
    bool staged = stage && (!stage->changes || stage->changes(model));
    if (staged || feed->boost != 1 || out.type == LW_FLOAT64) {
        lw_feed_features(feed, rows, first, out);
        lw_feed_scale(model, rows, first, draw, out);
        return;
    }
    (is_direct(feed->cells.array) ? read_directly : read_precisely)(feed, rows, first, out);
    lw_inputs_binarize(model, rows, first, draw, out);
}

void lw_feed_targets(const lw_feed *feed, const int64_t *rows, int64_t first, lw_matrix out) {
    const lw_model *model = feed->model;
    if (model->task == LW_CLASSIFY) lw_matrix_clear(out);
    for (int64_t i = 0; i < out.rows; i++) {
        int64_t row = rows ? rows[i] : first + i;
        if (model->task == LW_CLASSIFY) {
            if (feed->classes[row] >= 0) lw_matrix_set(out, i, feed->classes[row], 1);
            continue;
        }
        for (int64_t j = 0; j < out.columns; j++) {
            double value = lw_labels_value(&feed->data.labels, row, j);
            if (model->task == LW_REGRESS)
                value = (value - lw_matrix_get(model->target_mean, 0, j)) /
                        lw_matrix_get(model->target_deviation, 0, j);
            lw_matrix_set(out, i, j, value);
        }
    }
}
