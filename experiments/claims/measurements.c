#include "experiments/claims/measurements.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"

static lw_phrase processor_name(void) {
    lw_phrase name = {"an unknown processor"};
    char line[512];
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %200[^\n]", name.text) == 1) break;
    if (file) fclose(file);
    return name;
}

static char *line_of(const lw_measurement *m) {
    const lw_experiment *experiment = m->experiment;
    bool failed = false;
    json_t *line =
        json_pack("{ss sI ss ss sf}", "experiment", experiment->name, "seed", (json_int_t)m->seed,
                  "size", m->full ? experiment->full_size : experiment->size, "version", LW_VERSION,
                  "seconds", m->seconds);
    lw_json_set(line, "processor", lw_json_string(processor_name().text), &failed);
    json_t *values = lw_json_set(line, "value_and_control", json_object(), &failed);
    for (int c = 0; c < lw_claim_count(experiment); c++)
        if (m->measured[c])
            lw_json_set(values, experiment->claims[c].quantity,
                        lw_json_reals((double[]){m->values[c], m->controls[c]}, 2), &failed);
    char *text = failed ? NULL : lw_json_dump(line, JSON_REAL_PRECISION(7));
    json_decref(line);
    return text;
}

lw_status lw_measurement_append(const char *path, const lw_measurement *measurement,
                                lw_error *err) {
    char *text = line_of(measurement);
    if (!text) return lw_fail_memory(err);
    FILE *file = fopen(path, "ae");
    bool written = file && fprintf(file, "%s\n", text) > 0;
    if (file && fclose(file) != 0) written = false;
    lw_status status = written ? LW_OK : lw_fail_system(err, path, "write the file");
    free(text);
    return status;
}

static bool is_text(const char *text, const char *other) {
    return other && strcmp(text, other) == 0;
}

static lw_status store(lw_measurements *all, const lw_measurement *m, lw_error *err) {
    int64_t at = 0;
    while (at < all->count && (all->items[at].experiment != m->experiment ||
                               all->items[at].full != m->full || all->items[at].seed != m->seed))
        at++;
    if (!m->processor || !lw_reserve(&all->items, &all->capacity, at + 1, sizeof *m))
        return lw_fail_memory(err);
    all->items[at] = *m;
    all->count = LW_MAX(all->count, at + 1);
    return LW_OK;
}

/* LW_ERR_FORMAT comes without a message. */
static lw_status add_line(json_t *line, const lw_experiment *const *experiments,
                          lw_measurements *all, lw_error *err) {
    const char *name, *size, *processor;
    json_int_t seed;
    json_t *values;
    lw_measurement m = {0};
    if (json_unpack(line, "{ss ss sI sF ss so}", "experiment", &name, "size", &size, "seed", &seed,
                    "seconds", &m.seconds, "processor", &processor, "value_and_control", &values))
        return LW_ERR_FORMAT;
    while (*experiments && !is_text(name, (*experiments)->name)) experiments++;
    m.experiment = *experiments;
    m.full = m.experiment && is_text(size, m.experiment->full_size);
    if (!m.experiment || !(m.full || is_text(size, m.experiment->size))) {
        all->outdated++;
        return LW_OK;
    }
    m.seed = seed;
    m.processor = lw_pool_format(&all->pool, "%s", processor);
    for (int c = 0; c < lw_claim_count(m.experiment); c++) {
        const json_t *pair = json_object_get(values, m.experiment->claims[c].quantity);
        m.measured[c] = pair != NULL;
        m.values[c] = lw_json_number(json_array_get(pair, 0));
        m.controls[c] = lw_json_number(json_array_get(pair, 1));
    }
    return store(all, &m, err);
}

lw_status lw_measurements_read(const char *path, const lw_experiment *const *experiments,
                               lw_measurements *all, lw_error *err) {
    FILE *file = fopen(path, "re");
    if (!file) return lw_fail_system(err, path, "open the file");
    char *text = NULL;
    size_t room = 0;
    lw_status status = LW_OK;
    for (int64_t number = 1; status == LW_OK && getline(&text, &room, file) >= 0; number++) {
        json_t *line;
        if (!text[strspn(text, " \t\r\n")]) continue;
        status = lw_json_parse(text, strlen(text), 0, &line, err);
        if (status != LW_OK) break;
        status = add_line(line, experiments, all, err);
        json_decref(line);
        if (status == LW_ERR_FORMAT)
            lw_error_set(err, status, path, number,
                         "this is no measurement of 'layerwise reproduce'; delete the line");
    }
    if (status == LW_OK && !feof(file)) status = lw_fail_system(err, path, "read the file");
    free(text);
    fclose(file);
    return status;
}

void lw_measurements_free(lw_measurements *all) {
    free(all->items);
    lw_pool_free(&all->pool);
}

void lw_evidence_add(lw_evidence evidence[LW_MOST_CLAIMS], const lw_measurement *measurement) {
    for (int c = 0; c < LW_MOST_CLAIMS; c++) {
        if (!measurement->measured[c]) continue;
        lw_moments_add(&evidence[c].values, measurement->values[c]);
        lw_moments_add(&evidence[c].controls, measurement->controls[c]);
    }
}
