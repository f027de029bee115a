/* What the writers write, the readers read back. */
#include <stdio.h>
#include <unistd.h>

#include "io/formats/safetensors.h"
#include "io/read.h"
#include "io/write/csv_field.h"
#include "io/write/write.h"
#include "tests/c/check.h"

static lw_error err;

static void check_values(const lw_array *array, const double *expected, int64_t count) {
    double found[16];
    assert_int_equal(array->rows * array->columns, count);
    assert_ok(lw_array_copy(array, LW_FLOAT64, found, &err));
    assert_memory_equal(found, expected, count * sizeof *found);
}

TEST(safetensors_keep_order_metadata_and_checksum) {
    static const int16_t shorts[] = {1, -2, 3, 4, 5, 6};
    static const double scalar = 0.1;
    lw_layers *given = lw_layers_create(), *found;
    lw_array *array;
    assert_ok(
        lw_array_wrap(shorts, LW_INT16, 2, (int64_t[]){3, 2}, (int64_t[]){2, 6}, &array, &err));
    assert_ok(lw_layers_take(given, "z", array, &err));
    assert_ok(lw_array_wrap(&scalar, LW_FLOAT64, 0, NULL, NULL, &array, &err));
    assert_ok(lw_layers_take(given, "a", array, &err));
    json_t *metadata = json_pack("{ss}", "kind", "rbm"), *read;
    assert_ok(lw_safetensors_write("m.safetensors", given, metadata, &err));
    assert_ok(lw_safetensors_read("m.safetensors", &found, &read, &err));
    assert_true(json_equal(metadata, read));
    assert_string_equal(found->items[0].name, "z");
    check_values(found->items[0].array, (double[]){1, 4, -2, 5, 3, 6}, 6);
    check_values(found->items[1].array, &scalar, 1);
    uint32_t before, after;
    assert_ok(lw_safetensors_checksum(given, &before, &err));
    assert_ok(lw_safetensors_checksum(found, &after, &err));
    assert_int_equal(before, after);
    json_decref(metadata);
    json_decref(read);
    lw_layers_free(given);
    lw_layers_free(found);
    remove("m.safetensors");
}

static lw_status stream(const char *path, int blocks) {
    lw_write_entry entries[] = {{"wide", LW_FLOAT32, 3, {3, 1, 2}}, {"thin", LW_FLOAT64, 1, {3}}};
    lw_writer *writer;
    assert_ok(lw_writer_open(path, entries, 2, &writer, &err));
    for (int i = 0; i < blocks; i++) {
        double values[] = {i, i + 0.5, -i / 3.0};
        lw_matrix block[] = {lw_matrix_over(values, LW_FLOAT64, 1, 2),
                             lw_matrix_over(values + 2, LW_FLOAT64, 1, 1)};
        assert_ok(lw_writer_append_after(writer, NULL, block, &err));
    }
    return lw_writer_close(writer, LW_OK, &err);
}

TEST(rows_stream_into_several_arrays_and_a_short_stream_harms_nothing) {
    for (const char *const *path = (const char *const[]){"s.npz", "s.safetensors", NULL}; *path;
         path++) {
        lw_layers *found;
        assert_ok(stream(*path, 3));
        assert_int_equal(stream(*path, 2), LW_ERR_ARGUMENT);
        assert_ok(lw_layers_read(path, 1, NULL, &found, &err));
        assert_int_equal(found->items[0].array->axes, 3);
        check_values(found->items[0].array, (double[]){0, 0.5, 1, 1.5, 2, 2.5}, 6);
        check_values(found->items[1].array, (double[]){0, -1 / 3.0, -2 / 3.0}, 3);
        lw_layers_free(found);
        remove(*path);
    }
}

TEST(text_stays_text_in_a_spreadsheet) {
    static const char *const cases[][2] = {
        {"cat", "cat"},      {"-1.5e3", "-1.5e3"}, {"=1+1", "'=1+1"},      {"-2+3", "'-2+3"},
        {"@x", "'@x"},       {"a,b", "\"a,b\""},   {"a\"b", "\"a\"\"b\""}, {"-", "'-"},
        {" =1", "\"' =1\""}, {"a\nb", "\"a\nb\""}, {"x;=1", "\"x;=1\""}};
    for (int64_t i = 0; i < LW_COUNT(cases); i++) {
        lw_text line = {0};
        lw_csv_text(&line, cases[i][0]);
        assert_string_equal(line.data, cases[i][1]);
        free(line.data);
    }
}

int main(void) {
    char folder[] = "test-write-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(safetensors_keep_order_metadata_and_checksum),
        cmocka_unit_test(rows_stream_into_several_arrays_and_a_short_stream_harms_nothing),
        cmocka_unit_test(text_stays_text_in_a_spreadsheet),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return chdir("..") != 0 || rmdir(folder) != 0 || failures;
}
