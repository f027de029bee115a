#include "experiments/tutorial.h"

#include "kernel/pairwise.h"

enum { VALIDATION_ROWS = 5000, QUICK_ROWS = 300 };

static lw_status take(lw_replicate *rep, lw_split from, int64_t first, int64_t count,
                      lw_split *split, lw_error *err) {
    int64_t *rows = LW_NEW(&rep->pool, int64_t, count);
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) rows[i] = first + i;
    LW_TRY(lw_rep_rows(rep, from.inputs, rows, count, &split->inputs, err));
    return lw_rep_rows(rep, from.labels, rows, count, &split->labels, err);
}

lw_status lw_rep_digits(lw_replicate *rep, int64_t rows, lw_digits *digits, lw_error *err) {
    lw_mnist mnist;
    LW_TRY(lw_rep_mnist(rep, &mnist, err));
    lw_split all = {mnist.train, mnist.train_labels}, test = {mnist.test, mnist.test_labels};
    int64_t count = mnist.train->rows;
    int64_t held = rep->quick ? QUICK_ROWS : LW_MIN(VALIDATION_ROWS, count / 2);
    LW_TRY(take(rep, all, 0, rep->quick ? QUICK_ROWS : LW_MIN(rows, count - held), &digits->train,
                err));
    LW_TRY(take(rep, all, count - held, held, &digits->validation, err));
    return take(rep, test, 0, rep->quick ? QUICK_ROWS : mnist.test->rows, &digits->test, err);
}

lw_status lw_rep_percent_wrong(lw_replicate *rep, const lw_model *model, lw_split split,
                               double *percent, lw_error *err) {
    lw_model_scores scores;
    LW_TRY(lw_rep_score(rep, model, split.inputs, split.labels, &scores, err, " "));
    *percent = 100 * scores.error;
    return LW_OK;
}

lw_status lw_rep_samples(lw_replicate *rep, const lw_model *model, const lw_options *options,
                         lw_matrix *samples, lw_error *err) {
    lw_result *result;
    LW_TRY(lw_model_sample(model, options, &result, err));
    LW_TRY(lw_rep_own_result(rep, result, err));
    const lw_array *array = lw_layers_array(result->arrays, 0);
    *samples = lw_matrix_over((void *)array->data, array->type, array->rows, array->columns);
    return LW_OK;
}

lw_status lw_nearest_images(lw_matrix rows, lw_matrix known, int64_t *nearest,
                            lw_moments *distances, lw_error *err) {
    lw_pool pool = {0};
    lw_matrix squares = lw_matrix_new(&pool, rows.type, rows.rows, known.rows);
    lw_status status =
        squares.data ? lw_pairwise(LW_SQUARED_EUCLIDEAN, rows, known, LW_PAIRS_SET, squares, err)
                     : lw_fail_memory(err);
    for (int64_t i = 0; status == LW_OK && i < rows.rows; i++) {
        nearest[i] = 0;
        for (int64_t j = 1; j < known.rows; j++)
            if (lw_matrix_get(squares, i, j) < lw_matrix_get(squares, i, nearest[i]))
                nearest[i] = j;
        lw_moments_add(distances,
                       sqrt(lw_matrix_get(squares, i, nearest[i]) / (double)rows.columns) / 255);
    }
    lw_pool_free(&pool);
    return status;
}

double lw_chain_correlation(lw_matrix before, lw_matrix after) {
    double product = 0, squares = 0;
    for (int64_t j = 0; j < after.columns; j++) {
        double first = 0, second = 0;
        for (int64_t i = 0; i < after.rows; i++) {
            first += lw_matrix_get(before, i, j) / (double)after.rows;
            second += lw_matrix_get(after, i, j) / (double)after.rows;
        }
        for (int64_t i = 0; i < after.rows; i++) {
            double a = lw_matrix_get(before, i, j) - first, b = lw_matrix_get(after, i, j) - second;
            product += a * b;
            squares += (a * a + b * b) / 2;
        }
    }
    return product / squares;
}

void lw_rep_digit_sheet(lw_replicate *rep, lw_matrix images, int64_t across, const char *title,
                        const char *caption) {
    lw_figure figure = {.title = title, .caption = caption};
    lw_figure_images(&figure, images, LW_DIGIT_SIDE, LW_DIGIT_SIDE, across, 0, 255);
    lw_rep_figure(rep, &figure);
}
