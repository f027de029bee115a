#include "analysis/measures/table.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "kernel/spectra/widths.h"

#define DECLARE(name, word) extern const lw_measure lw_measure_##name;
LW_MEASURES(DECLARE)
extern const lw_measure lw_measure_coordinates;

#define ROW(name, word) {word, "--measures " word, &lw_measure_##name},
static const struct {
    const char *word, *option;
    const lw_measure *measure;
} table[] = {LW_MEASURES(ROW){"", "--coordinates", &lw_measure_coordinates}};

/* The measure of a row, or one that needs and does nothing if it is not asked for. */
static const lw_measure *asked(const lw_analysis_method *method, int row) {
    static const lw_measure nothing = {0};
    return method->measures >> row & 1 ? table[row].measure : &nothing;
}

static unsigned measures_named(const char *word, size_t length) {
    char name[32] = "";
    for (size_t i = 0; i < length && length < sizeof name; i++)
        name[i] = word[i] == '_' ? '-' : word[i];
    unsigned named = 0;
    for (int row = 0; row < LW_MEASURE_coordinates; row++)
        if (strcasecmp(name, table[row].word) == 0 || strcasecmp(name, "all") == 0 ||
            (strcasecmp(name, "report") == 0 && table[row].measure->in_report))
            named |= 1U << row;
    return named;
}

lw_status lw_measures_parse(const char *words, unsigned *measures, lw_error *err) {
    *measures = 0;
    for (size_t length; words && *(words += strspn(words, ", ")); words += length) {
        length = strcspn(words, ", ");
        unsigned named = measures_named(words, length);
        if (!named)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "--measures takes " LW_MEASURE_WORDS "report or all, not '%.*s'",
                           (int)LW_MIN(length, 100), words);
        *measures |= named;
    }
    return LW_OK;
}

lw_status lw_measures_restrict(lw_analysis_method *method, lw_dataset *data, lw_error *err) {
    for (int row = 0; row < LW_MEASURE_COUNT; row++) {
        const lw_measure *measure = asked(method, row);
        bool lacks_classes = measure->needs & LW_NEEDS_CLASSES && !data->labels.classes;
        bool lacks_spectrum = measure->needs & LW_NEEDS_SPECTRUM && !method->spectrum;
        if (!lacks_classes && !lacks_spectrum) continue;
        method->measures &= ~(1U << row);
        if (lacks_spectrum && !measure->in_report)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "%s needs the spectrum; leave it out, or --score-only",
                           table[row].option);
        if (lacks_classes)
            lw_note(&data->layers->notes, "%s needs classes, so it is left out", table[row].option);
    }
    return LW_OK;
}

const char *lw_measures_needing(const lw_analysis_method *method, unsigned needs) {
    for (int row = 0; row < LW_MEASURE_COUNT; row++)
        if (asked(method, row)->needs & needs) return table[row].option;
    return NULL;
}

double lw_measures_matrices(const lw_analysis_method *method) {
    double most = 0;
    for (int row = 0; row < LW_MEASURE_COUNT; row++)
        most = fmax(most, asked(method, row)->matrices);
    return most;
}

/* Where the numbers of a row begin. */
static int64_t place_of(const lw_analysis_method *method, int row) {
    int64_t place = 0;
    for (int before = 0; before < row; before++) {
        const lw_measure *measure = asked(method, before);
        place += measure->length ? measure->length(method)
                                 : (measure->keys[0] != NULL) + (measure->keys[1] != NULL);
    }
    return place;
}

int64_t lw_measures_size(const lw_analysis_method *method) {
    return place_of(method, LW_MEASURE_COUNT);
}

void lw_measures_list(const lw_analysis_method *method,
                      void (*visit)(void *context, const char *key, int64_t place, int64_t length),
                      void *context) {
    for (int row = 0; row < LW_MEASURE_COUNT; row++) {
        const lw_measure *measure = asked(method, row);
        for (int k = 0; k < LW_COUNT(measure->keys) && measure->keys[k]; k++)
            visit(context, measure->keys[k], place_of(method, row) + k,
                  measure->length ? measure->length(method) : 0);
    }
}

typedef struct {
    lw_trial_input input;
    double *values;
} trial_pass;

static lw_status measure_those(const trial_pass *pass, unsigned need, lw_error *err) {
    const lw_analysis_method *method = pass->input.method;
    for (int row = 0; row < LW_MEASURE_COUNT; row++) {
        const lw_measure *measure = asked(method, row);
        if (!(measure->needs & need)) continue;
        LW_LOCAL_POOL(pool);
        lw_status status =
            measure->of_trial(&pass->input, &pool, pass->values + place_of(method, row), err);
        if (status == LW_OK && pool.failed) status = lw_fail_memory(err);
        LW_TRY(status);
    }
    return LW_OK;
}

static lw_status visit_vectors(void *context, int width, const lw_spectrum *spectrum,
                               lw_error *err) {
    trial_pass *pass = context;
    (void)width;
    pass->input.spectrum = spectrum;
    return measure_those(pass, LW_NEEDS_VECTORS, err);
}

lw_status lw_measures_of_trial(const lw_analysis_method *method, const lw_subsample *subsample,
                               lw_widths *widths, const lw_outcome *outcome, lw_error *err) {
    trial_pass pass = {{method, subsample, &widths->distances}, outcome->measures};
    if (lw_measures_needing(method, LW_NEEDS_VECTORS)) {
        int best = (int)outcome->figures->best_width;
        widths->vectors = true;
        widths->only = &best;
        lw_status status = lw_widths_solve(widths, subsample->y, visit_vectors, &pass, err);
        widths->only = NULL;
        LW_TRY(status);
    }
    if (!lw_measures_needing(method, LW_NEEDS_DISTANCES)) return LW_OK;
    LW_TRY(lw_widths_euclidean(widths, err));
    return measure_those(&pass, LW_NEEDS_DISTANCES, err);
}

/* Measures that share their function are served by one call. */
lw_status lw_measures_of_run(lw_run_input input, lw_error *err) {
    const lw_analysis_method *method = input.method;
    input.class_errors = asked(method, LW_MEASURE_class_errors)->of_run;
    input.suspects = asked(method, LW_MEASURE_suspects)->of_run;
    for (int row = 0; row < LW_MEASURE_COUNT; row++) {
        const lw_measure *measure = asked(method, row);
        bool served = !measure->of_run;
        for (int before = 0; before < row; before++)
            served |= asked(method, before)->of_run == measure->of_run;
        if (served) continue;
        LW_LOCAL_POOL(pool);
        input.pool = &pool;
        lw_status status = measure->of_run(&input, err);
        LW_TRY(status);
    }
    return LW_OK;
}
