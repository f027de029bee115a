#include "experiments/lab.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { ARRAY, LAYERS, RESULT, MODEL, OPTIONS } kept_type;

struct lw_kept {
    kept_type type;
    void *object;
};

/* Declares `text`, a string of the lab's, from the arguments after `format`. */
#define FORMAT_INTO(text, format)                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    char *(text) = format_text(lab, format, arguments);                                            \
    va_end(arguments)

LW_PRINTF(2, 0) static char *format_text(lw_lab *lab, const char *format, va_list arguments) {
    LW_LOCAL_TEXT(text);
    lw_text_append(&text, "", 0);
    if (format) lw_text_vformat(&text, format, arguments);
    char *copy = text.failed ? NULL : lw_pool_format(&lab->pool, "%s", text.data);
    lab->failed |= !copy;
    return copy;
}

void lw_lab_claim(lw_lab *lab, bool held, const char *claim, const char *evidence, ...) {
    FORMAT_INTO(text, evidence);
    lw_json_add(lab->claims,
                json_pack("{ss sb ss}", "claim", claim, "held", held, "evidence", text),
                &lab->failed);
}

void lw_lab_number(lw_lab *lab, double value, const char *name, ...) {
    FORMAT_INTO(key, name);
    lw_json_set(lab->numbers, key, lw_json_real(value), &lab->failed);
}

void lw_lab_json(lw_lab *lab, json_t *value, const char *name, ...) {
    FORMAT_INTO(key, name);
    lw_json_set(lab->numbers, key, value, &lab->failed);
}

void lw_lab_figure(lw_lab *lab, lw_figure *figure) {
    lw_page_figure(lab->page, figure);
}

void lw_lab_table(lw_lab *lab, lw_table *table, const char *name) {
    lw_page_table(lab->page, *table, name);
    *table = (lw_table){0};
}

static void release_object(struct lw_kept kept) {
    switch (kept.type) {
    case ARRAY: lw_array_free(kept.object); break;
    case LAYERS: lw_layers_free(kept.object); break;
    case RESULT: lw_result_free(kept.object); break;
    case MODEL: lw_model_free(kept.object); break;
    case OPTIONS: lw_options_free(kept.object); break;
    }
}

static lw_status keep(lw_lab *lab, kept_type type, void *object, lw_error *err) {
    struct lw_kept kept = {type, object};
    if (object && lw_reserve(&lab->kept, &lab->kept_capacity, lab->kept_count + 1, sizeof kept)) {
        lab->kept[lab->kept_count++] = kept;
        return LW_OK;
    }
    release_object(kept);
    return lw_fail_memory(err);
}

lw_status lw_lab_keep_array(lw_lab *lab, lw_array *array, lw_error *err) {
    return keep(lab, ARRAY, array, err);
}

lw_status lw_lab_keep_layers(lw_lab *lab, lw_layers *layers, lw_error *err) {
    return keep(lab, LAYERS, layers, err);
}

lw_status lw_lab_keep_result(lw_lab *lab, lw_result *result, lw_error *err) {
    return keep(lab, RESULT, result, err);
}

lw_status lw_lab_keep_model(lw_lab *lab, lw_model *model, lw_error *err) {
    return keep(lab, MODEL, model, err);
}

void lw_lab_release(lw_lab *lab, int64_t count) {
    while (lab->kept_count > count) release_object(lab->kept[--lab->kept_count]);
}

void lw_lab_close(lw_lab *lab) {
    lw_lab_release(lab, 0);
    free(lab->kept);
    lw_pool_free(&lab->pool);
}

static lw_status parse_words(lw_lab *lab, char *words, lw_options **options, lw_error *err) {
    char seed[32], *rest = NULL;
    if (!words) return lw_fail_memory(err);
    LW_TRY(keep(lab, OPTIONS, *options = lw_options_create(), err));
    lw_options_set_progress(*options, lab->job->progress, lab->job->user);
    snprintf(seed, sizeof seed, "%" PRId64, lab->seed);
    LW_TRY(lw_options_set(*options, "seed", seed, err));
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *sign = strchr(word, '=');
        if (sign) *sign = '\0';
        LW_TRY(lw_options_set(*options, word, sign ? sign + 1 : "true", err));
    }
    return LW_OK;
}

lw_status lw_lab_options(lw_lab *lab, lw_options **options, lw_error *err, const char *words, ...) {
    FORMAT_INTO(text, words);
    return parse_words(lab, text, options, err);
}

lw_status lw_lab_train(lw_lab *lab, const char *kind, const lw_train_config *config,
                       lw_model **model, lw_result **record, lw_error *err, const char *words,
                       ...) {
    FORMAT_INTO(text, words);
    lw_options *options;
    lw_result *result;
    LW_TRY(parse_words(lab, text, &options, err));
    if (!lw_kind_named(kind)) return lw_fail(err, LW_ERR_DATA, "there is no kind '%s'", kind);
    LW_TRY(lw_train(lw_kind_named(kind), config, options, model, &result, err));
    if (record) *record = result;
    lw_status status = keep(lab, RESULT, result, err);
    LW_TRY(keep(lab, MODEL, *model, err));
    return status;
}

lw_status lw_lab_encode(lw_lab *lab, const lw_model *model, const lw_array *inputs,
                        const lw_layers **layers, lw_error *err, const char *words, ...) {
    FORMAT_INTO(text, words);
    lw_options *options;
    lw_result *result;
    LW_TRY(parse_words(lab, text, &options, err));
    LW_TRY(lw_model_encode(model, inputs, options, &result, err));
    *layers = result->arrays;
    return keep(lab, RESULT, result, err);
}

lw_status lw_lab_score(lw_lab *lab, const lw_model *model, const lw_array *inputs,
                       const lw_array *labels, lw_result **result, lw_error *err, const char *words,
                       ...) {
    FORMAT_INTO(text, words);
    lw_options *options;
    LW_TRY(parse_words(lab, text, &options, err));
    LW_TRY(lw_model_score(model, inputs, labels, options, result, err));
    return keep(lab, RESULT, *result, err);
}

lw_status lw_lab_analyze(lw_lab *lab, const lw_layers *layers, const lw_array *labels,
                         lw_result **result, lw_error *err, const char *words, ...) {
    FORMAT_INTO(text, words);
    lw_options *options;
    LW_TRY(parse_words(lab, text, &options, err));
    /* The thesis's conventions: plain distances, independent rows, and means over five draws. */
    static const char *const thesis[][2] = {
        {"unscaled", "true"}, {"held-out", "rows"}, {"repeats", "5"}};
    for (int64_t i = lw_options_find(options, "standardize") != NULL; i < LW_COUNT(thesis); i++)
        if (!lw_options_find(options, thesis[i][0]))
            LW_TRY(lw_options_set(options, thesis[i][0], thesis[i][1], err));
    LW_TRY(lw_analyze(layers, labels, options, result, err));
    return keep(lab, RESULT, *result, err);
}

lw_status lw_lab_wrap(lw_lab *lab, lw_matrix matrix, lw_array **array, lw_error *err) {
    if (!matrix.data) return lw_fail_memory(err);
    LW_TRY(lw_tensor_view(&(lw_tensor){.values = matrix}, array, err));
    return keep(lab, ARRAY, *array, err);
}

lw_status lw_lab_rows(lw_lab *lab, const lw_array *array, const int64_t *rows, int64_t count,
                      lw_array **selection, lw_error *err) {
    if (!rows) {
        count = LW_MIN(count, array->rows);
        int64_t *first = LW_NEW(&lab->pool, int64_t, count);
        if (!first) return lw_fail_memory(err);
        for (int64_t i = 0; i < count; i++) first[i] = i;
        rows = first;
    }
    LW_TRY(lw_array_select(array, rows, count, NULL, 0, selection, err));
    return keep(lab, ARRAY, *selection, err);
}

void lw_lab_curves(lw_lab *lab, const lw_result *analysis, int64_t rank, const char *title) {
    const json_t *layers = json_object_get(analysis->json, "layers");
    lw_figure figure = {
        .title = title, .x = {"dimensions d"}, .y = {"error e(d)", .high = 1}, .ordered = true};
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i), *curve = json_object_get(layer, "curve");
        lw_figure_add(&figure, (lw_series){lw_json_get_string(layer, "name"), LW_LINE,
                                           LW_MIN(rank + 1, (int64_t)json_array_size(curve)),
                                           .y = lw_figure_numbers(&figure, curve, NULL)});
    }
    lw_lab_figure(lab, &figure);
}
