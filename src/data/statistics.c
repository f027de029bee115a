/* One pass of shifted sums (the origin is the first row, which keeps a large mean from cancelling),
 * in a unit that follows each column's magnitude. The unit is a power of two, so it rounds nothing
 * and only keeps the squares from overflowing or vanishing. */
#include "data/statistics.h"

#include <float.h>
#include <math.h>

#include "base/sort.h"
#include "base/system/clones.h"

enum { HEIGHT = 16, WIDTH = 256, MAX_EXPONENT = 1000 }; /* a tile stays in the first cache */

lw_statistics lw_statistics_start(int64_t columns, lw_pool *pool) {
    return (lw_statistics){.columns = columns,
                           .means = LW_NEW(pool, double, columns),
                           .deviations = LW_NEW(pool, double, columns),
                           .least = LW_NEW(pool, double, columns),
                           .most = LW_NEW(pool, double, columns),
                           .origins = LW_NEW(pool, double, columns),
                           .scales = LW_NEW(pool, double, columns)};
}

/* Changes the unit of a column that has outgrown it. */
static void shrink_scale(const lw_statistics *s, int64_t j, double magnitude) {
    double scale = ldexp(1, -LW_MIN(ilogb(magnitude), MAX_EXPONENT)), ratio = scale / s->scales[j];
    s->means[j] *= ratio;
    s->deviations[j] *= ratio * ratio;
    s->scales[j] = scale;
}

/* Adds a float64 tile whose corner is at row `top` and column `left` of the table. */
LW_CLONED static void add_tile(const lw_statistics *s, int64_t top, int64_t left, lw_matrix tile) {
    double *sums = s->means + left, *squares = s->deviations + left, *least = s->least + left,
           *most = s->most + left, *origins = s->origins + left, *scales = s->scales + left;
    for (int64_t j = 0; top == 0 && j < tile.columns; j++) {
        origins[j] = least[j] = most[j] = lw_matrix_get(tile, 0, j);
        scales[j] = ldexp(1, MAX_EXPONENT);
    }
    /* Rows go in pairs, which halves the loads and stores of the running figures. */
    for (int64_t i = 0; i < tile.rows; i += 2) {
        const double *a = lw_matrix_row(tile, i),
                     *b = lw_matrix_row(tile, LW_MIN(i + 1, tile.rows - 1));
#pragma omp simd
        for (int64_t j = 0; j < tile.columns; j++) {
            double low = LW_MIN(a[j], b[j]), high = LW_MAX(a[j], b[j]);
            least[j] = LW_MIN(least[j], low);
            most[j] = LW_MAX(most[j], high);
        }
    }
    for (int64_t j = 0; j < tile.columns; j++) {
        double magnitude = LW_MAX(-least[j], most[j]);
        if (magnitude * scales[j] >= 2) shrink_scale(s, left + j, magnitude);
    }
    for (int64_t i = 0; i < tile.rows; i += 2) {
        const double *a = lw_matrix_row(tile, i),
                     *b = i + 1 < tile.rows ? lw_matrix_row(tile, i + 1) : origins;
#pragma omp simd
        for (int64_t j = 0; j < tile.columns; j++) {
            double origin = origins[j] * scales[j];
            double first = a[j] * scales[j] - origin, second = b[j] * scales[j] - origin;
            sums[j] = sums[j] + first + second;
            squares[j] = squares[j] + first * first + second * second;
        }
    }
}

/* A part of a matrix as float64: the part itself, or its copy in `buffer`. */
static lw_matrix as_float64(lw_matrix part, double *buffer) {
    if (part.type == LW_FLOAT64) return part;
    lw_matrix copy = lw_matrix_over(buffer, LW_FLOAT64, part.rows, part.columns);
    lw_matrix_copy(copy, part);
    return copy;
}

void lw_statistics_add(lw_statistics *statistics, lw_matrix block) {
    double buffer[HEIGHT * WIDTH];
    for (int64_t top = 0; top < block.rows; top += HEIGHT) {
        for (int64_t left = 0; left < block.columns; left += WIDTH) {
            lw_matrix tile = lw_matrix_block(block, top, left, LW_MIN(HEIGHT, block.rows - top),
                                             LW_MIN(WIDTH, block.columns - left));
            add_tile(statistics, statistics->rows + top, left, as_float64(tile, buffer));
        }
    }
    statistics->rows += block.rows;
}

void lw_statistics_finish(lw_statistics *statistics) {
    const lw_statistics *s = statistics;
    for (int64_t j = 0; s->rows > 0 && j < s->columns; j++) {
        double step = s->means[j] / (double)s->rows, scale = s->scales[j];
        s->means[j] = (s->origins[j] * scale + step) / scale;
        s->deviations[j] = sqrt(fmax(0, s->deviations[j] / (double)s->rows - step * step)) / scale;
    }
}

lw_statistics lw_statistics_of(lw_matrix x, lw_pool *pool) {
    lw_statistics statistics = lw_statistics_start(x.columns, pool);
    if (pool->failed) return statistics;
    lw_statistics_add(&statistics, x);
    lw_statistics_finish(&statistics);
    return statistics;
}

lw_statistics lw_statistics_of_cells(const lw_cells *cells, const int64_t *rows, int64_t count,
                                     lw_pool *pool) {
    int64_t columns = cells->array->columns;
    lw_statistics statistics = lw_statistics_start(columns, pool);
    if (pool->failed) return statistics;
#pragma omp parallel for if (columns > WIDTH)
    for (int64_t left = 0; left < columns; left += WIDTH) {
        double buffer[HEIGHT * WIDTH];
        for (int64_t top = 0; top < count; top += HEIGHT) {
            lw_matrix tile = lw_matrix_over(buffer, LW_FLOAT64, LW_MIN(HEIGHT, count - top),
                                            LW_MIN(WIDTH, columns - left));
            if (rows)
                lw_cells_gather(cells, rows + top, left, tile);
            else
                lw_cells_read(cells, top, left, tile);
            add_tile(&statistics, top, left, tile);
        }
    }
    statistics.rows = count;
    lw_statistics_finish(&statistics);
    return statistics;
}

void lw_statistics_factors(const lw_statistics *statistics, double constant, double *factors) {
    for (int64_t j = 0; j < statistics->columns; j++) {
        double factor = 1 / statistics->deviations[j];
        factors[j] = isfinite(factor) ? factor : constant;
    }
}

static double clip(double value, double limit) {
    value = LW_MIN(limit, value);
    return LW_MAX(-limit, value);
}

/* Writes `count` elements of the given type. Returns how many of the values are not finite. */
LW_CLONED static int64_t scale_row(const double *values, const double *shifts,
                                   const double *factors, double limit, int64_t count, lw_type type,
                                   void *out) {
    int64_t missing = 0;
    for (int64_t j = 0; j < count; j++) missing += !(fabs(values[j]) <= DBL_MAX);
    if (type == LW_FLOAT32)
        for (int64_t j = 0; j < count; j++)
            ((float *)out)[j] = (float)clip((values[j] - shifts[j]) * factors[j], limit);
    else
        for (int64_t j = 0; j < count; j++)
            ((double *)out)[j] = clip((values[j] - shifts[j]) * factors[j], limit);
    return missing;
}

double lw_statistics_median_deviation(const lw_statistics *statistics, double *scratch) {
    int64_t count = 0;
    for (int64_t j = 0; j < statistics->columns; j++)
        if (statistics->deviations[j] >= DBL_MIN) scratch[count++] = statistics->deviations[j];
    if (count == 0) return 0;
    return lw_select(scratch, count, (count - 1) / 2) / 2 +
           lw_select(scratch, count, count / 2) / 2;
}

bool lw_scale_columns(lw_matrix to, lw_matrix from, const double *shifts, const double *factors,
                      double limit) {
    double buffer[WIDTH], ones[WIDTH];
    int64_t missing = 0;
    for (int j = 0; !factors && j < WIDTH; j++) ones[j] = 1;
    for (int64_t i = 0; i < from.rows; i++) {
        for (int64_t left = 0; left < from.columns; left += WIDTH) {
            int64_t width = LW_MIN(WIDTH, from.columns - left);
            missing += scale_row(as_float64(lw_matrix_block(from, i, left, 1, width), buffer).data,
                                 shifts + left, factors ? factors + left : ones, limit, width,
                                 to.type, lw_matrix_block(to, i, left, 1, width).data);
        }
    }
    return missing == 0;
}
