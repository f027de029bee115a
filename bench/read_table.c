/* Reads a table, with its labels if a second name is given. Prints the seconds, and the sum of one
 * cell from each row as a check. */
#include <stdio.h>
#include <stdlib.h>

#include "base/job.h"
#include "data/cells.h"
#include "io/read.h"

int main(int count, const char **names) {
    if (count < 2) return fputs("usage: read_table FILE [FILE:COLUMN]\n", stderr), EXIT_FAILURE;
    lw_beside labels = {names[2]};
    lw_layers *layers;
    lw_error err;
    lw_cells cells;
    double start = lw_seconds(), sum = 0;
    if (lw_read_together(names + 1, 1, &labels, 1, NULL, &layers, &err) != LW_OK ||
        lw_cells_open(&cells, layers->items[0].array, &err) != LW_OK)
        return fprintf(stderr, "%s\n", err.cause), EXIT_FAILURE;
    double seconds = lw_seconds() - start;
    for (int64_t i = 0; i < cells.array->rows; i++)
        sum += lw_cells_number(&cells, i, i % LW_MIN(100, cells.array->columns));
    printf("%.6f %.12g\n", seconds, sum);
    lw_cells_close(&cells);
    lw_layers_free(layers);
    lw_array_free(labels.array);
    return EXIT_SUCCESS;
}
