#include "model/boltzmann/products.h"

#include <omp.h>
#include <string.h>

#include "core/job.h"

/* A list costs about twice as much for each entry as BLAS does. */
static const double DENSE = 0.55;

enum { BLOCK = LW_SPARSE_BLOCK, GLANCE = 512, NUMBERS_A_THREAD = 4096, PRODUCTS_A_NUMBER = 64 };

lw_products lw_products_new(lw_pool *pool, int64_t rows, int64_t width) {
    lw_products products = {.loops = lw_simd_sparse(), .threads = lw_threads()};
    products.workshops = LW_NEW(pool, lw_workshop, products.threads);
    for (int t = 0; products.workshops && t < products.threads; t++) {
        lw_workshop *shop = &products.workshops[t];
        shop->by_row.starts = LW_NEW(pool, int64_t, lw_product(rows, width / BLOCK + 2));
        shop->by_row.entries = lw_pool_raw(pool, lw_product(rows, width), sizeof(lw_entry));
        shop->by_column.starts = LW_NEW(pool, int64_t, BLOCK + 2);
        shop->by_column.entries = lw_pool_raw(pool, lw_product(rows, BLOCK), sizeof(lw_entry));
        shop->turned = LW_NEW(pool, float, BLOCK *LW_STRIP);
        if (t > 0) shop->partial = lw_matrix_raw(pool, LW_FLOAT32, rows, width);
    }
    return products;
}

int lw_products_threads(const lw_products *products, int64_t numbers) {
    int64_t most = LW_MIN(products->threads, lw_threads());
    return (int)LW_MAX(1, LW_MIN(most, numbers / NUMBERS_A_THREAD));
}

static int threads_for(const lw_products *products, int64_t rows, lw_matrix weights) {
    int threads =
        lw_products_threads(products, rows * weights.rows * weights.columns / PRODUCTS_A_NUMBER);
    return (int)LW_MAX(1, LW_MIN(threads, weights.rows / LW_STRIP));
}

/* The calling thread's part of the weights' rows. */
static void share_of(int64_t rows, int64_t *first, int64_t *end) {
    int64_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
    *first = lw_round_up(rows * thread / threads, LW_PAD);
    *end = LW_MIN(rows, lw_round_up(rows * (thread + 1) / threads, LW_PAD));
}

/* From a glance at states all over the matrix. Either way the product is right. */
static bool is_dense(lw_matrix states) {
    int64_t count = LW_MIN(GLANCE, states.rows * states.columns), active = 0;
    uint32_t row = 0, column = 0; /* shares of the sides, in steps of two irrational numbers */
    for (int64_t k = 0; k < count; k++, row += 0xc13fa9a9, column += 0x91e10da5)
        active += lw_floats(states, row * states.rows >> 32)[column * states.columns >> 32] != 0;
    return active > DENSE * count;
}

static lw_sparse list_block(const lw_products *products, lw_sparse list, lw_matrix states,
                            int64_t first, int64_t end, float scale) {
    list.rows = states.rows;
    products->loops->list(lw_matrix_columns(states, first, LW_MIN(BLOCK, end - first)), scale,
                          list);
    return list;
}

/* Each thread sums over its own rows of the weights, and then the sums are added. */
static void multiply_plain(lw_products *products, lw_matrix states, float scale, lw_matrix weights,
                           lw_matrix out) {
    const lw_workshop *shop = &products->workshops[omp_get_thread_num()];
    lw_matrix sums = shop == products->workshops
                         ? out
                         : lw_matrix_block(shop->partial, 0, 0, out.rows, out.columns);
    int64_t first, end;
    share_of(weights.rows, &first, &end);
    for (int64_t k = first; k < end; k += BLOCK)
        products->loops->multiply(list_block(products, shop->by_row, states, k, end, scale),
                                  lw_matrix_rows(weights, k, LW_MIN(BLOCK, end - k)), k > first,
                                  sums);
    if (omp_get_num_threads() == 1) return;
#pragma omp barrier
#pragma omp for schedule(static) nowait
    for (int64_t i = 0; i < out.rows; i++)
        for (int t = 1; t < omp_get_num_threads(); t++)
            products->loops->add(lw_floats(out, i), 1, lw_floats(products->workshops[t].partial, i),
                                 out.columns, lw_floats(out, i));
}

static void multiply_transposed(lw_products *products, lw_matrix states, float scale,
                                lw_matrix weights, lw_matrix out) {
    const lw_workshop *shop = &products->workshops[omp_get_thread_num()];
    lw_sparse list = shop->by_row;
    list.rows = states.rows;
    for (int64_t k = 0; k < states.columns; k += BLOCK, list.starts += states.rows)
        list_block(products, list, states, k, states.columns, scale);
    int64_t first, end;
    share_of(weights.rows, &first, &end);
    for (int64_t j = first; j < end; j += LW_STRIP) {
        int64_t width = LW_MIN(LW_STRIP, end - j);
        list.starts = shop->by_row.starts;
        for (int64_t k = 0; k < states.columns; k += BLOCK, list.starts += states.rows)
            products->loops->multiply_transposed(
                list, lw_matrix_block(weights, j, k, width, LW_MIN(BLOCK, states.columns - k)),
                k > 0, lw_matrix_columns(out, j, width), shop->turned);
    }
}

void lw_products_field(lw_products *products, lw_matrix states, float scale, lw_matrix weights,
                       lw_orientation weights_as, lw_matrix out) {
    if (is_dense(states)) {
        lw_multiply(scale, states, LW_PLAIN, weights, weights_as, 0, out);
        return;
    }
#pragma omp parallel num_threads(threads_for(products, states.rows, weights))
    (weights_as == LW_PLAIN ? multiply_plain : multiply_transposed)(products, states, scale,
                                                                    weights, out);
}

/* A counting sort of the rows' entries by their column. */
static lw_sparse by_column(lw_sparse rows, int64_t columns, lw_sparse sorted) {
    int64_t *next = sorted.starts + 1;
    sorted.rows = columns;
    memset(next, 0, (columns + 1) * sizeof *next);
    for (int64_t k = 0, end = rows.starts[rows.rows]; k < end; k++)
        next[rows.entries[k].index + 1]++;
    for (int64_t j = 0; j < columns; j++) next[j + 1] += next[j];
    for (int64_t i = 0; i < rows.rows; i++)
        for (int64_t k = rows.starts[i], end = rows.starts[i + 1]; k < end; k++)
            sorted.entries[next[rows.entries[k].index]++] =
                (lw_entry){(int32_t)i, rows.entries[k].value};
    return sorted;
}

void lw_products_correlate(lw_products *products, lw_matrix states, lw_matrix others,
                           lw_matrix out) {
    if (is_dense(states)) {
        lw_multiply(1, states, LW_TRANSPOSED, others, LW_PLAIN, 1, out);
        return;
    }
#pragma omp parallel num_threads(threads_for(products, states.rows, out))
    {
        const lw_workshop *shop = &products->workshops[omp_get_thread_num()];
        int64_t first, end;
        share_of(out.rows, &first, &end);
        for (int64_t k = first; k < end; k += BLOCK) {
            lw_matrix rows = lw_matrix_rows(out, k, LW_MIN(BLOCK, end - k));
            lw_sparse list = list_block(products, shop->by_row, states, k, end, 1);
            products->loops->accumulate(by_column(list, rows.rows, shop->by_column), others, rows);
        }
    }
}
