/* Writes arrays of one file to another, so that tests can open our output with other libraries. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "io/read.h"
#include "io/write/write.h"

static lw_status rewrite(const char *from, const char *to, const char *const *keys,
                         lw_layers *layers, lw_error *err) {
    for (; *keys; keys++) {
        char name[1024];
        lw_array *array;
        snprintf(name, sizeof name, "%s:%s", from, *keys);
        LW_TRY(lw_array_read(name, NULL, &array, err));
        LW_TRY(lw_layers_take(layers, *keys, array, err));
    }
    return lw_write_layers(to, layers, err);
}

int main(int count, const char **words) {
    if (count < 4) return fputs("usage: rewrite FROM TO KEY...\n", stderr), EXIT_FAILURE;
    lw_layers *layers = lw_layers_create();
    lw_error err;
    lw_status status =
        layers ? rewrite(words[1], words[2], words + 3, layers, &err) : lw_fail_memory(&err);
    if (status != LW_OK) fprintf(stderr, "%s\n", err.cause);
    lw_layers_free(layers);
    return status == LW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
