#include <stdio.h>

#include <layerwise.h>

#include "base/error.h"
#include "base/memory.h"
#include "tests/faults/run.h"

enum { SIZES, ELEMENTS, POSITIONS, NAMES, ARRAYS };

typedef struct {
    lw_array *arrays[ARRAYS], *labels;
    lw_layers *layers;
    lw_molecules *molecules;
    lw_result *result, *restored;
    char *texts[3];
} held;

static lw_status call_all(held *h, lw_error *err) {
    static const int64_t sizes[] = {2, 2};
    static const double positions[4][3] = {{0}, {0.7}, {0}, {1.1}};
    static const char *const elements[] = {"H", "H", "C", "O"};
    static const char *const names[] = {"hydrogen, the lightest", "carbon monoxide"};
    lw_array **arrays = h->arrays;
    LW_TRY(lw_array_wrap(sizes, LW_INT64, 1, (int64_t[]){2}, NULL, &arrays[SIZES], err));
    LW_TRY(lw_array_wrap(elements, LW_TEXT, 1, (int64_t[]){4}, NULL, &arrays[ELEMENTS], err));
    LW_TRY(
        lw_array_wrap(positions, LW_FLOAT64, 2, (int64_t[]){4, 3}, NULL, &arrays[POSITIONS], err));
    LW_TRY(lw_array_wrap(names, LW_TEXT, 1, (int64_t[]){2}, NULL, &arrays[NAMES], err));
    LW_TRY(lw_molecules_create(arrays[SIZES], arrays[ELEMENTS], arrays[POSITIONS], NULL,
                               &h->molecules, err));
    LW_TRY(lw_molecules_set(h->molecules, "name", arrays[NAMES], err));
    LW_TRY(lw_molecules_set(h->molecules, "atoms", arrays[SIZES], err));
    LW_TRY(lw_molecules_featurize(h->molecules, NULL, &h->result, err));
    LW_TRY(lw_result_render(h->result, "json", &h->texts[0], err));
    LW_TRY(lw_result_restore(lw_result_kind(h->result), h->texts[0], lw_result_arrays(h->result),
                             &h->restored, err));
    LW_TRY(lw_result_render(h->restored, "json", &h->texts[1], err));
    LW_TRY(lw_result_save(h->restored, "out/restored.npz", err));
    LW_TRY(lw_layers_read_beside((const char *[]){"labels.csv:weight"}, 1,
                                 (const char *[]){"labels.csv:kind"}, 1, NULL, &h->labels,
                                 &h->layers, err));
    return lw_array_render(h->labels, &h->texts[2], err);
}

lw_status call_as_binding(lw_error *err) {
    held h = {0};
    lw_status status = call_all(&h, err);
    for (int i = 0; i < LW_COUNT(h.texts); i++) {
        if (status == LW_OK) puts(h.texts[i]);
        lw_text_free(h.texts[i]);
    }
    lw_result_free(h.restored);
    lw_result_free(h.result);
    lw_molecules_free(h.molecules);
    lw_layers_free(h.layers);
    lw_array_free(h.labels);
    for (int i = 0; i < ARRAYS; i++) lw_array_free(h.arrays[i]);
    return status;
}
