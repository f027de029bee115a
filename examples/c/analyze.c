/* Analyses two layers that are in memory: points on two rings, and their distances from the
 * centre. Build it with: cc analyze.c $(pkg-config --cflags --libs layerwise) -lm */
#include <math.h>
#include <stdio.h>

#include <layerwise.h>

enum { ROWS = 400 };

static float points[ROWS][2], radii[ROWS];
static int32_t rings[ROWS];

static void make_data(void) {
    for (int i = 0; i < ROWS; i++) {
        rings[i] = i % 2;
        radii[i] = (float)(1 + rings[i] + 0.3 * sin(7.0 * i));
        points[i][0] = radii[i] * (float)cos(i);
        points[i][1] = radii[i] * (float)sin(i);
    }
}

static lw_status add_layer(lw_layers *layers, const char *name, const void *values, int features,
                           lw_error *err) {
    lw_array *array = NULL;
    lw_status status =
        lw_array_wrap(values, LW_FLOAT32, 2, (int64_t[]){ROWS, features}, NULL, &array, err);
    if (status == LW_OK) status = lw_layers_add(layers, name, array, err);
    lw_array_free(array); /* `layers` keeps its own hold */
    return status;
}

int main(void) {
    lw_error err;
    lw_array *labels = NULL;
    lw_result *result = NULL;
    lw_layers *layers = lw_layers_create();
    lw_options *options = lw_options_create();
    make_data();

    lw_status status = lw_array_wrap(rings, LW_INT32, 1, (int64_t[]){ROWS}, NULL, &labels, &err);
    if (status == LW_OK) status = add_layer(layers, "points", points, 2, &err);
    if (status == LW_OK) status = add_layer(layers, "radii", radii, 1, &err);
    if (status == LW_OK) status = lw_options_set(options, "rank", "50", &err);
    if (status == LW_OK) status = lw_analyze(layers, labels, options, &result, &err);

    if (status != LW_OK) fprintf(stderr, "%s\n", err.cause);
    for (int i = 0; status == LW_OK && i < lw_layers_count(layers); i++)
        printf("%s: noise %.3f with %.0f components\n", lw_layers_name(layers, i),
               lw_result_number(result, "layers/%d/noise", i),
               lw_result_number(result, "layers/%d/components", i));

    lw_result_free(result);
    lw_options_free(options);
    lw_layers_free(layers);
    lw_array_free(labels);
    return status != LW_OK;
}
