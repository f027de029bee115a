/* The smallest inputs on which every command still does all its work. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include <layerwise.h>

#include "base/error.h"
#include "base/options.h"
#include "base/random.h"
#include "base/text.h"
#include "io/write/make_folder.h"
#include "io/write/output.h"
#include "io/write/write.h"
#include "tests/faults/run.h"

enum { ROWS = 24, SIDE = 4, MOLECULES = 12, MANY = 1000 /* rows, for Lanczos's method */ };

static lw_status write_text(const char *path, lw_text *text, lw_error *err) {
    lw_status status = lw_output_write(path, text->data, text->length, err);
    free(text->data);
    *text = (lw_text){0};
    return status;
}

static lw_status write_arrays(lw_random *random, lw_error *err) {
    static float pictures[ROWS][SIDE * SIDE], bits[ROWS][SIDE * SIDE], gram[ROWS][ROWS];
    static float top[ROWS][2], target[ROWS], tags[ROWS][2], one_hot[ROWS][3];
    static float many[MANY], noise[ROWS], zeros[ROWS];
    static int32_t classes[ROWS];
    for (int i = 0; i < ROWS; i++) {
        classes[i] = i % 2;
        for (int j = 0; j < SIDE * SIDE; j++) {
            pictures[i][j] = 0.6 * lw_random_uniform(random) + 0.4 * (j % 2 == classes[i]);
            bits[i][j] = pictures[i][j] > 0.5;
        }
        for (int j = 0; j < 2; j++) {
            top[i][j] = pictures[i][j] + classes[i];
            tags[i][j] = bits[i][j];
        }
        one_hot[i][i % 3] = 1;
        noise[i] = i == 7 ? 1000 : lw_random_uniform(random);
        target[i] = top[i][0] - top[i][1];
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++) gram[i][j] = top[i][0] * top[j][0] + top[i][1] * top[j][1];
    static float rdms[2][ROWS][ROWS];
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < ROWS; j++)
                rdms[k][i][j] = (top[i][k] - top[j][k]) * (top[i][k] - top[j][k]);
    for (int i = 0; i < MANY; i++) many[i] = lw_random_uniform(random);
    const struct {
        const char *path;
        const void *data;
        int axes;
        int64_t shape[3];
    } arrays[] = {{"layers/x.npy", pictures, 3, {ROWS, SIDE, SIDE}},
                  {"layers/top.npy", top, 2, {ROWS, 2}},
                  {"course/1.npy", top, 2, {ROWS, 2}},
                  {"course/2.npy", top, 2, {ROWS, 2}},
                  {"course/3.npy", noise, 1, {ROWS}},
                  {"course/4.npy", zeros, 1, {ROWS}},
                  {"many.npy", many, 1, {MANY}},
                  {"few.npy", many, 1, {MOLECULES}},
                  {"one-hot.npy", one_hot, 2, {ROWS, 3}},
                  {"x.npy", pictures, 3, {ROWS, SIDE, SIDE}},
                  {"top.npy", top, 2, {ROWS, 2}},
                  {"bits.npy", bits, 3, {ROWS, SIDE, SIDE}},
                  {"gram.npy", gram, 2, {ROWS, ROWS}},
                  {"rdm.npy", rdms, 3, {2, ROWS, ROWS}},
                  {"tags.npy", tags, 2, {ROWS, 2}},
                  {"t.npy", target, 1, {ROWS}},
                  {"y.npy", classes, 1, {ROWS}}};
    LW_TRY(lw_folder_make("layers", err));
    LW_TRY(lw_folder_make("course", err));
    LW_TRY(lw_output_write("course/notes.md", "", 0, err));
    for (int64_t i = 0; i < LW_COUNT(arrays); i++) {
        lw_array *array;
        LW_TRY(lw_array_wrap(arrays[i].data, arrays[i].data == classes ? LW_INT32 : LW_FLOAT32,
                             arrays[i].axes, arrays[i].shape, NULL, &array, err));
        lw_status status = lw_write_array(arrays[i].path, "array", array, err);
        lw_array_free(array);
        LW_TRY(status);
    }
    return LW_OK;
}

/* With what earns a note or a warning: a title, a gap, a repeated row, classes that differ in case
 * alone, a column that counts the rows, and labels in another order. */
static lw_status write_tables(lw_random *random, lw_error *err) {
    lw_text rows = {0}, labels = {0};
    lw_text_format(&rows, "Recordings\n\nid,index,a,b,c\n");
    lw_text_format(&labels, "id;kind;subject;weight;traits;parity\n");
    for (int i = 0; i < ROWS; i++) {
        int k = ROWS - 1 - i;
        lw_text_format(&rows, "r%d,%d,%.2f,%.2f,%s\n", i, i,
                       i < 2 ? 0 : i % 2 + lw_random_uniform(random),
                       i < 2 ? 0 : lw_random_uniform(random), i == 5 ? "NA" : "1");
        lw_text_format(&labels, "r%d;%s;s%d;%d,5;%s;p%d\n", k,
                       k == 3  ? "unknown"
                       : k % 2 ? "cat"
                       : k % 6 ? "dog"
                               : "Dog",
                       k / 2, k,
                       k % 2   ? "big|old"
                       : k % 3 ? "big"
                               : "old",
                       k % 12);
    }
    gzFile packed = gzopen("table.csv.gz", "wb");
    gzwrite(packed, rows.data, rows.length);
    gzclose(packed);
    lw_status status = write_text("table.csv", &rows, err);
    return write_text("labels.csv", &labels, err) == LW_OK ? status : LW_ERR_IO;
}

static lw_status write_molecules(lw_random *random, lw_error *err) {
    lw_text xyz = {0}, gaps = {0};
    lw_text_format(&gaps, "name,gap\nabsent,1\n");
    for (int i = 0; i < MOLECULES; i++) {
        double bond = i < 2 ? 1 : 0.9 + 0.3 * lw_random_uniform(random);
        lw_text_format(&xyz, "3\nname=m%d energy=%.3f fold=%d\n%s 0 0 0\nH %.3f 0 0\nH -0.3 1 0\n",
                       i, bond * bond - (i > 5), i % 2, i > 5 ? "O" : "C", bond);
        lw_text_format(&gaps, "m%d,%.3f\n", i, 1 / bond);
    }
    lw_status status = write_text("set.xyz", &xyz, err);
    return write_text("gaps.csv", &gaps, err) == LW_OK ? status : LW_ERR_IO;
}

static int stop_once_kept(void *path, __attribute__((unused)) const char *stage,
                          __attribute__((unused)) double share) {
    return access(path, F_OK) == 0;
}

static lw_status interrupt_analysis(lw_error *err) {
    static char path[] = "analysis.checkpoint";
    lw_options *options = lw_options_create();
    lw_layers *layers = NULL;
    lw_array *labels = NULL;
    lw_result *result = NULL;
    lw_options_set_progress(options, stop_once_kept, path);
    lw_options_set_all(options, (const char *[]){"checkpoint", path, "rank", "3", NULL}, err);
    clock_tick = 1;
    lw_status status = lw_layers_read((const char *[]){"layers"}, 1, NULL, &layers, err);
    if (status == LW_OK) status = lw_array_read("y.npy", NULL, &labels, err);
    if (status == LW_OK) status = lw_analyze(layers, labels, options, &result, err);
    lw_result_free(result);
    lw_array_free(labels);
    lw_layers_free(layers);
    lw_options_free(options);
    return status == LW_ERR_CANCELLED ? LW_OK : lw_fail(err, LW_ERR_DATA, "it was not interrupted");
}

bool make_inputs(void) {
    lw_error err;
    lw_random random = lw_random_stream(0, "faults", 0);
    bool made = write_arrays(&random, &err) == LW_OK && write_tables(&random, &err) == LW_OK &&
                write_molecules(&random, &err) == LW_OK && interrupt_analysis(&err) == LW_OK;
    if (!made) fprintf(stderr, "%s: %s\n", err.file, err.cause);
    return made;
}
