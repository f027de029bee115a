#include "experiments/replicate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum { ARRAY, LAYERS, RESULT, MODEL, OPTIONS } owned_type;

struct lw_owned {
    owned_type type;
    void *object;
};

const char *lw_rep_vtext(lw_replicate *rep, const char *format, va_list arguments) {
    LW_LOCAL_TEXT(text);
    lw_text_append(&text, "", 0);
    lw_text_vformat(&text, format, arguments);
    const char *copy = text.failed ? NULL : lw_pool_format(&rep->pool, "%s", text.data);
    rep->failed |= !copy;
    return copy ? copy : "";
}

const char *lw_rep_text(lw_replicate *rep, const char *format, ...) {
    LW_REP_FORMAT(text, format);
    return text;
}

void lw_rep_claim(lw_replicate *rep, int claim, double value) {
    rep->measured[claim] = true;
    rep->values[claim] = value;
}

void lw_rep_number(lw_replicate *rep, double value, const char *name, ...) {
    LW_REP_FORMAT(key, name);
    lw_json_set(rep->numbers, key, lw_json_real(value), &rep->failed);
}

void lw_rep_numbers(lw_replicate *rep, const double *values, int64_t count, const char *name, ...) {
    LW_REP_FORMAT(key, name);
    lw_json_set(rep->numbers, key, lw_json_reals(values, count), &rep->failed);
}

double lw_rep_draw(const lw_replicate *rep, const char *setting, double low, double high) {
    lw_random random = lw_random_stream(rep->seed, setting, 0);
    return low + (high - low) * lw_random_uniform(&random);
}

void lw_rep_figure(lw_replicate *rep, lw_figure *figure) {
    lw_page_figure(rep->page, figure);
}

void lw_rep_table(lw_replicate *rep, lw_table *table, const char *name) {
    lw_page_table(rep->page, *table, name);
    *table = (lw_table){0};
}

static void release_object(struct lw_owned owned) {
    switch (owned.type) {
    case ARRAY: lw_array_free(owned.object); break;
    case LAYERS: lw_layers_free(owned.object); break;
    case RESULT: lw_result_free(owned.object); break;
    case MODEL: lw_model_free(owned.object); break;
    case OPTIONS: lw_options_free(owned.object); break;
    }
}

static lw_status own(lw_replicate *rep, owned_type type, void *object, lw_error *err) {
    struct lw_owned owned = {type, object};
    if (object &&
        lw_reserve(&rep->owned, &rep->owned_capacity, rep->owned_count + 1, sizeof owned)) {
        rep->owned[rep->owned_count++] = owned;
        return LW_OK;
    }
    release_object(owned);
    return lw_fail_memory(err);
}

lw_status lw_rep_own_array(lw_replicate *rep, lw_array *array, lw_error *err) {
    return own(rep, ARRAY, array, err);
}

lw_status lw_rep_own_layers(lw_replicate *rep, lw_layers *layers, lw_error *err) {
    return own(rep, LAYERS, layers, err);
}

lw_status lw_rep_own_result(lw_replicate *rep, lw_result *result, lw_error *err) {
    return own(rep, RESULT, result, err);
}

lw_status lw_rep_own_model(lw_replicate *rep, lw_model *model, lw_error *err) {
    return own(rep, MODEL, model, err);
}

void lw_rep_release(lw_replicate *rep, int64_t count) {
    while (rep->owned_count > count) release_object(rep->owned[--rep->owned_count]);
}

void lw_rep_close(lw_replicate *rep) {
    lw_rep_release(rep, 0);
    free(rep->owned);
    lw_pool_free(&rep->pool);
}

/* Whether "!NAME" is among the words of `rest`, which may be NULL. */
static bool is_taken_back(const char *name, const char *rest) {
    size_t length = strlen(name);
    for (; rest && (rest = strchr(rest, '!')); rest++)
        if (strncmp(rest + 1, name, length) == 0 && strchr(" ", rest[1 + length])) return true;
    return false;
}

lw_status lw_rep_options(lw_replicate *rep, lw_options **options, lw_error *err, const char *words,
                         ...) {
    LW_REP_FORMAT(text, words);
    char *rest = lw_pool_format(&rep->pool, "seed=%" PRId64 " %s", rep->seed, text);
    if (!rest || rep->failed) return lw_fail_memory(err);
    LW_TRY(own(rep, OPTIONS, *options = lw_options_create(), err));
    lw_options_set_progress(*options, rep->job->progress, rep->job->user);
    while (rest) {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        if (*name && *name != '!' && !is_taken_back(name, rest))
            LW_TRY(lw_options_set(*options, name, value ? value : "true", err));
    }
    return LW_OK;
}

lw_status lw_rep_wrap(lw_replicate *rep, lw_matrix matrix, lw_array **array, lw_error *err) {
    if (!matrix.data) return lw_fail_memory(err);
    LW_TRY(lw_tensor_view(&(lw_tensor){.values = matrix}, array, err));
    return own(rep, ARRAY, *array, err);
}

lw_status lw_rep_rows(lw_replicate *rep, const lw_array *array, const int64_t *rows, int64_t count,
                      lw_array **selection, lw_error *err) {
    if (!rows) {
        count = LW_MIN(count, array->rows);
        int64_t *first = LW_NEW(&rep->pool, int64_t, count);
        if (!first) return lw_fail_memory(err);
        for (int64_t i = 0; i < count; i++) first[i] = i;
        rows = first;
    }
    LW_TRY(lw_array_select(array, rows, count, NULL, 0, selection, err));
    return own(rep, ARRAY, *selection, err);
}

lw_status lw_rep_shuffle(lw_replicate *rep, const lw_array *array, lw_array **shuffled,
                         lw_error *err) {
    int64_t *order = LW_NEW(&rep->pool, int64_t, array->rows);
    if (!order) return lw_fail_memory(err);
    lw_random random = lw_random_stream(rep->seed, "shuffle", 0);
    lw_random_permutation(&random, order, array->rows);
    return lw_rep_rows(rep, array, order, array->rows, shuffled, err);
}

void lw_rep_shuffle_values(const lw_replicate *rep, double *values, int64_t count) {
    lw_random random = lw_random_stream(rep->seed, "shuffle", 0);
    for (int64_t i = count - 1; i > 0; i--) {
        int64_t other = lw_random_below(&random, i + 1);
        double value = values[i];
        values[i] = values[other];
        values[other] = value;
    }
}
