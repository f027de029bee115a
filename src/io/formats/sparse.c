#include "io/formats/sparse.h"

#include "base/error.h"
#include "io/formats/computed.h"

enum { VALUES, INDICES, STARTS, PARTS, BLOCK = 512 };

static lw_status fail_damaged(const char *file, lw_error *err) {
    return lw_fail_in(
        err, LW_ERR_FORMAT, file,
        "a sparse matrix is damaged: its indices do not fit its shape; save it again");
}

static void close_parts(lw_cells (*parts)[PARTS]) {
    for (int i = 0; i < PARTS; i++) lw_cells_close(&(*parts)[i]);
}

static void read_block(const lw_cells *part, int64_t first, int64_t count, double *out) {
    lw_cells_read(part, first, 0, lw_matrix_over(out, LW_FLOAT64, count, 1));
}

/* Adds the values from `first` to `end`, which in CSR and CSC are those of the row or column
 * `line`. False if one has no place. */
static bool scatter(const lw_computation *how, const lw_cells *parts, int64_t line, int64_t first,
                    int64_t end, void *out) {
    lw_sparse_layout layout = *(const lw_sparse_layout *)how->details;
    const lw_array *dense = how->array;
    double values[BLOCK], indices[BLOCK], rows[BLOCK];
    for (; first < end; first += BLOCK) {
        int64_t count = LW_MIN(BLOCK, end - first);
        read_block(&parts[VALUES], first, count, values);
        read_block(&parts[INDICES], first, count, indices);
        if (layout == LW_SPARSE_COO) read_block(&parts[STARTS], first, count, rows);
        for (int64_t k = 0; k < count; k++) {
            double outer = layout == LW_SPARSE_COO ? rows[k] : (double)line;
            double row = layout == LW_SPARSE_CSC ? indices[k] : outer,
                   column = layout == LW_SPARSE_CSC ? outer : indices[k];
            if (!(row >= 0 && row < (double)dense->rows && column >= 0 &&
                  column < (double)dense->columns))
                return false;
            int64_t at = (int64_t)row * dense->columns + (int64_t)column;
            if (dense->type == LW_FLOAT32)
                ((float *)out)[at] += (float)values[k];
            else
                ((double *)out)[at] += values[k];
        }
    }
    return true;
}

static lw_status fill(const lw_computation *how, void *out, lw_error *err) {
    __attribute__((cleanup(close_parts))) lw_cells parts[PARTS] = {{0}};
    for (int i = 0; i < PARTS; i++) LW_TRY(lw_cells_open(&parts[i], how->sources[i], err));
    int64_t count = LW_MIN(how->sources[VALUES]->rows, how->sources[INDICES]->rows);
    bool listed = *(const lw_sparse_layout *)how->details == LW_SPARSE_COO;
    bool sound = !listed || scatter(how, parts, 0, 0, count, out);
    for (int64_t line = 0; !listed && sound && line + 1 < how->sources[STARTS]->rows; line++) {
        double range[2];
        read_block(&parts[STARTS], line, 2, range);
        sound = range[0] >= 0 && range[0] <= range[1] && range[1] <= (double)count &&
                scatter(how, parts, line, (int64_t)range[0], (int64_t)range[1], out);
    }
    return sound ? LW_OK : fail_damaged(how->array->file, err);
}

lw_status lw_sparse_array(const lw_array *bytes, lw_sparse_matrix matrix, lw_array **array,
                          lw_error *err) {
    lw_array *parts[PARTS] = {matrix.values, matrix.indices, matrix.starts};
    for (int i = 0; i < PARTS; i++)
        if (!parts[i] || parts[i]->axes != 1 || parts[i]->type == LW_TEXT)
            return fail_damaged(bytes->file, err);
    bool fits = matrix.layout == LW_SPARSE_COO
                    ? matrix.starts->rows == matrix.values->rows
                    : matrix.starts->rows - 1 == matrix.shape[matrix.layout == LW_SPARSE_CSC];
    if (!fits || matrix.shape[0] < 0 || matrix.shape[1] < 0) return fail_damaged(bytes->file, err);
    lw_type type = lw_exact_float_type(matrix.values->type);
    double size = (double)matrix.shape[0] * (double)matrix.shape[1] * (double)lw_type_size(type);
    if (lw_bytes_check_ratio(bytes, size, NULL) != LW_OK)
        return lw_fail_in(
            err, LW_ERR_FORMAT, bytes->file,
            "a sparse matrix would take %.3g GB when dense, which is past the limit "
            "for a file of this size; save fewer columns, or their leading components",
            size / 1e9);
    lw_computation how = {fill, parts, PARTS, &matrix.layout, sizeof matrix.layout};
    return lw_array_computed(how, type, 2, matrix.shape, array, err);
}
