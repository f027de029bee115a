#include "data/rows/hash.h"

enum { CHUNK = 512, CHAINS = 4 /* so that the multiplications overlap */ };

uint64_t lw_hash_row(const lw_cells *cells, int64_t row, uint64_t hash) {
    uint64_t chains[CHAINS] = {0};
    for (int64_t left = 0; left < cells->array->columns; left += CHUNK) {
        double values[CHUNK];
        int64_t count = LW_MIN(CHUNK, cells->array->columns - left);
        lw_cells_read(cells, row, left, lw_matrix_over(values, LW_FLOAT64, 1, count));
        while (count % CHAINS) values[count++] = 0;
        for (int64_t j = 0; j < count; j += CHAINS)
            for (int chain = 0; chain < CHAINS; chain++)
                chains[chain] = lw_hash_real(chains[chain], values[j + chain]);
    }
    for (int chain = 0; chain < CHAINS; chain++) hash = lw_hash(hash, chains[chain]);
    return hash;
}
