#include "model/boltzmann/products.h"

#include <omp.h>
#include <string.h>

#include "core/job.h"

/* A list costs about twice as much for each entry as BLAS does. */
static const double DENSE = 0.55;

lw_products lw_products_new(lw_pool *pool, int64_t rows, int64_t width) {
    lw_products products = {.loops = lw_simd_sparse(), .threads = lw_threads()};
    int64_t entries = lw_product(rows, width);
    products.by_row.starts = LW_NEW(pool, int64_t, rows + 1);
    products.by_row.entries = lw_pool_raw(pool, entries, sizeof(lw_entry));
    products.by_column.starts = LW_NEW(pool, int64_t, width + 2);
    products.by_column.entries = lw_pool_raw(pool, entries, sizeof(lw_entry));
    products.scratch_size = lw_round_up(width, LW_PAD) * LW_STRIP;
    products.scratch = lw_pool_raw(pool, products.scratch_size * products.threads, sizeof(float));
    return products;
}

int lw_products_threads(const lw_products *products, int64_t numbers) {
    return (int)LW_MAX(1, LW_MIN(LW_MIN(products->threads, lw_threads()), numbers / 4096));
}

/* False, and early, where the states are too dense for a list to pay. */
static bool list_rows(lw_products *products, lw_matrix states) {
    lw_sparse *list = &products->by_row;
    list->rows = states.rows;
    for (int64_t i = 0, count = 0; i < states.rows; i++) {
        count += products->loops->list(lw_floats(states, i), states.columns, list->entries + count);
        list->starts[i + 1] = count;
        if (count > DENSE * (double)(LW_MIN(states.rows, 2 * i + 8) * states.columns)) return false;
    }
    return true;
}

/* A counting sort of the rows' entries by their column. */
static void list_columns(lw_products *products, int64_t columns) {
    const lw_sparse rows = products->by_row;
    int64_t *next = products->by_column.starts + 1;
    lw_entry *sorted = products->by_column.entries;
    products->by_column.rows = columns;
    memset(next, 0, (columns + 1) * sizeof *next);
    for (int64_t k = 0; k < rows.starts[rows.rows]; k++) next[rows.entries[k].index + 1]++;
    for (int64_t j = 0; j < columns; j++) next[j + 1] += next[j];
    for (int64_t i = 0; i < rows.rows; i++)
        for (int64_t k = rows.starts[i], end = rows.starts[i + 1]; k < end; k++)
            sorted[next[rows.entries[k].index]++] = (lw_entry){(int32_t)i, rows.entries[k].value};
}

static int threads_for(const lw_products *products, lw_matrix out) {
    return lw_products_threads(products,
                               products->by_row.starts[products->by_row.rows] * out.columns / 32);
}

void lw_products_field(lw_products *products, lw_matrix states, float scale, lw_matrix weights,
                       lw_orientation weights_as, lw_matrix out) {
    if (!list_rows(products, states)) {
        lw_multiply(scale, states, LW_PLAIN, weights, weights_as, 0, out);
        return;
    }
#pragma omp parallel for schedule(static) num_threads(threads_for(products, out))
    for (int64_t j = 0; j < out.columns; j += LW_STRIP) {
        int64_t width = LW_MIN(LW_STRIP, out.columns - j);
        lw_matrix strip = lw_matrix_columns(out, j, width);
        if (weights_as == LW_PLAIN)
            products->loops->multiply(products->by_row, scale, lw_matrix_columns(weights, j, width),
                                      strip);
        else
            products->loops->multiply_transposed(
                products->by_row, scale, lw_matrix_rows(weights, j, width), strip,
                products->scratch + omp_get_thread_num() * products->scratch_size);
    }
}

void lw_products_correlate(lw_products *products, lw_matrix states, lw_matrix others,
                           lw_matrix out) {
    if (!list_rows(products, states)) {
        lw_multiply(1, states, LW_TRANSPOSED, others, LW_PLAIN, 1, out);
        return;
    }
    list_columns(products, states.columns);
#pragma omp parallel for schedule(static) num_threads(threads_for(products, out))
    for (int64_t i = 0; i < out.rows; i += LW_PAD) {
        lw_sparse part = products->by_column;
        part.starts += i;
        part.rows = LW_MIN(LW_PAD, out.rows - i);
        products->loops->accumulate(part, others, lw_matrix_rows(out, i, part.rows));
    }
}
