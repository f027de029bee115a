#include "report/figure.h"

#include <stdlib.h>
#include <string.h>

static void *copy_of(lw_figure *figure, const void *items, int64_t count, size_t size) {
    void *copy = items ? lw_pool_raw(&figure->pool, count, size) : NULL;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

void lw_figure_add(lw_figure *figure, lw_series series) {
    if (!series.y) series.count = 0;
    series.x = copy_of(figure, series.x, series.count, sizeof(double));
    series.y = copy_of(figure, series.y, series.count, sizeof(double));
    series.spread = copy_of(figure, series.spread, series.count, sizeof(double));
    series.below = copy_of(figure, series.below, series.count, sizeof(double));
    series.labels = copy_of(figure, series.labels, series.count, sizeof(char *));
    if (series.colour <= 0 && !series.guide) {
        series.colour = 1;
        for (int64_t i = 0; i < figure->count; i++)
            series.colour = LW_MAX(series.colour, figure->series[i].colour + 1);
    }
    if (lw_reserve(&figure->series, &figure->capacity, figure->count + 1, sizeof series))
        figure->series[figure->count++] = series;
    else
        figure->pool.failed = true;
}

/* Without padding, so that the cells can be read as one list. */
static lw_matrix dense_matrix(lw_figure *figure, int64_t rows, int64_t columns) {
    return lw_matrix_over(LW_NEW(&figure->pool, double, lw_product(rows, columns)), LW_FLOAT64,
                          rows, columns);
}

void lw_figure_heat_map(lw_figure *figure, lw_matrix values, double low, double high) {
    if (!values.data || values.rows == 0 || values.columns == 0) return;
    figure->grid = (lw_figure_grid){dense_matrix(figure, values.rows, values.columns), low, high};
    if (figure->grid.values.data) lw_matrix_copy(figure->grid.values, values);
}

void lw_figure_images(lw_figure *figure, lw_matrix images, int64_t height, int64_t width,
                      int64_t across, double low, double high) {
    if (lw_product(height, width) != images.columns) return;
    lw_figure_heat_map(figure, images, low, high);
    figure->grid = (lw_figure_grid){figure->grid.values, low, high, height, width, across, true};
}

static const json_t *item_of(const json_t *list, size_t index, const char *key) {
    const json_t *item = json_array_get(list, index);
    return key ? json_object_get(item, key) : item;
}

double *lw_figure_numbers(lw_figure *figure, const json_t *list, const char *key) {
    double *numbers = LW_NEW(&figure->pool, double, (int64_t)json_array_size(list));
    for (size_t i = 0; numbers && i < json_array_size(list); i++)
        numbers[i] = lw_json_number(item_of(list, i, key));
    return numbers;
}

const char **lw_figure_strings(lw_figure *figure, const json_t *list, const char *key) {
    const char **strings = LW_NEW(&figure->pool, const char *, (int64_t)json_array_size(list));
    for (size_t i = 0; strings && i < json_array_size(list); i++)
        strings[i] = json_string_value(item_of(list, i, key));
    return strings;
}

lw_matrix lw_figure_matrix(lw_figure *figure, const json_t *rows) {
    lw_matrix m = dense_matrix(figure, (int64_t)json_array_size(rows),
                               (int64_t)json_array_size(json_array_get(rows, 0)));
    for (int64_t i = 0; m.data && i < m.rows; i++)
        for (int64_t j = 0; j < m.columns; j++)
            lw_matrix_set(m, i, j, lw_json_number(json_array_get(json_array_get(rows, i), j)));
    return m;
}

void lw_figure_free(lw_figure *figure) {
    free(figure->series);
    lw_pool_free(&figure->pool);
    *figure = (lw_figure){0};
}
