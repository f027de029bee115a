#include "experiments/reproduce.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "experiments/lab.h"
#include "io/write/make_folder.h"
#include "io/write/output.h"

#define ENTRY(name) extern const lw_experiment lw_experiment_##name;
#include "experiments.inc"
#undef ENTRY

typedef struct {
    const char *data, *out;
    bool quick;
} settings;

const lw_setting lw_reproduce_table[] = {
    {"data", LW_SET_STRING, offsetof(settings, data), "DIR", NULL,
     "the folder of data sets; docs/reproduce.md describes it"},
    {"out", LW_SET_STRING, offsetof(settings, out), "DIR", "reproduced",
     "gets a folder for each experiment"},
    {"quick", LW_SET_SWITCH, offsetof(settings, quick), NULL, NULL,
     "a short run on little data, too small to judge the claims"},
    {0},
};

/* Without a leading "figure", "fig." or "table", and the dash or blank after it. */
static const char *bare(const char *name) {
    static const char *const words[] = {"figure", "fig", "table", "chapter"};
    for (int i = 0; i < LW_COUNT(words); i++) {
        size_t length = strlen(words[i]);
        if (strncasecmp(name, words[i], length) == 0)
            return name + length + strspn(name + length, "-_. ");
    }
    return name;
}

static bool is_numbered(const char *name) {
    return isdigit((unsigned char)*name) || (*name && name[1] == '.');
}

static int compare_names(const void *first, const void *second) {
    const char *a = (*(const lw_experiment *const *)first)->name;
    const char *b = (*(const lw_experiment *const *)second)->name;
    if (is_numbered(bare(a)) != is_numbered(bare(b))) return is_numbered(bare(a)) ? -1 : 1;
    int order = lw_natural_compare(bare(a), bare(b));
    return order ? order : strcmp(a, b);
}

static const lw_experiment *experiment_at(int index) {
    const lw_experiment *all[] = {
#define ENTRY(name) &lw_experiment_##name,
#include "experiments.inc"
#undef ENTRY
        NULL};
    qsort(all, LW_COUNT(all) - 1, sizeof *all, compare_names);
    return all[index];
}

static bool is_named(const lw_experiment *experiment, const char *name) {
    bool table = strncasecmp(name, "table", 5) == 0;
    return strcasecmp(bare(experiment->name), bare(name)) == 0 &&
           table == (strncmp(experiment->name, "table", 5) == 0);
}

static bool is_in_group(const lw_experiment *experiment, const char *name) {
    const char *own = bare(experiment->name), *chapter = bare(name);
    size_t length = strlen(chapter);
    return strcasecmp(name, "all") == 0 || strcasecmp(name, "list") == 0 ||
           (strncasecmp(own, chapter, length) == 0 && (own[length] == '.' || !own[length]));
}

/* An experiment's own name comes before any group that it might also mean. */
static bool selects(const char *name, const lw_experiment *experiment) {
    for (int i = 0; experiment_at(i); i++)
        if (is_named(experiment_at(i), name)) return experiment_at(i) == experiment;
    return is_in_group(experiment, name);
}

static void add_claims(lw_lab *lab) {
    lw_page_heading(lab->page, "Claims");
    if (lab->quick) lw_page_warning(lab->page, "This was a quick run, too small to judge them.");
    for (size_t i = 0; i < json_array_size(lab->claims); i++) {
        const json_t *claim = json_array_get(lab->claims, i);
        lw_page_item(lab->page, "%s: %s (%s)", lw_json_get(claim, "held") ? "Held" : "Did not hold",
                     lw_json_get_string(claim, "claim"), lw_json_get_string(claim, "evidence"));
    }
}

static lw_status write_file(lw_lab *lab, const char *folder, const char *name, const char *content,
                            lw_error *err) {
    const char *path = lw_pool_format(&lab->pool, "%s/%s", folder, name);
    if (!path || !content) return lw_fail_memory(err);
    return lw_output_write(path, content, (int64_t)strlen(content), err);
}

static lw_status write_files(lw_lab *lab, const char *folder, const json_t *entry, lw_error *err) {
    LW_TRY(lw_folder_make(folder, err));
    lw_text html = {0};
    add_claims(lab);
    lw_page_finish(lab->page, &html);
    char *numbers = lw_json_dump(entry, JSON_INDENT(1));
    lw_status status = write_file(lab, folder, "index.html", html.failed ? NULL : html.data, err);
    if (status == LW_OK) status = write_file(lab, folder, "numbers.json", numbers, err);
    for (int64_t i = 0; status == LW_OK && i < lab->page->count; i++)
        status = write_file(lab, folder, lab->page->parts[i].name, lab->page->parts[i].content.data,
                            err);
    free(numbers);
    free(html.data);
    return status;
}

static lw_status conduct(const lw_experiment *experiment, lw_lab *lab, const char *out,
                         json_t *entry, lw_error *err) {
    double started = lw_seconds();
    const char *folder = lw_pool_format(&lab->pool, "%s/%s", out, experiment->name);
    lab->claims = lw_json_set(entry, "claims", json_array(), &lab->failed);
    lab->numbers = lw_json_set(entry, "numbers", json_object(), &lab->failed);
    if (lab->failed || !folder) return lw_fail_memory(err);
    lw_page_title(lab->page, "%s: %s", experiment->name, experiment->title);
    LW_TRY(experiment->run(lab, err));
    bool held = true;
    for (size_t i = 0; i < json_array_size(lab->claims); i++)
        held &= lw_json_get(json_array_get(lab->claims, i), "held") == 1;
    lw_json_set(entry, "held", json_boolean(held), &lab->failed);
    lw_json_set(entry, "quick", json_boolean(lab->quick), &lab->failed);
    lw_json_set(entry, "seconds", lw_json_real(lw_seconds() - started), &lab->failed);
    lw_json_set(entry, "folder", lw_json_string(folder), &lab->failed);
    if (lab->failed || lab->pool.failed) return lw_fail_memory(err);
    return write_files(lab, folder, entry, err);
}

static lw_status run_one(const lw_experiment *experiment, lw_job *job, bool may_skip, json_t *entry,
                         lw_error *err) {
    const settings *given = job->settings;
    lw_page page = {0};
    lw_lab lab = {given->data, given->out, given->quick, job->seed, job, &page};
    lw_job_stage(job, experiment->name, 1);
    lw_status status = conduct(experiment, &lab, given->out, entry, err);
    if (status != LW_OK && lab.lacks_data && may_skip)
        status = json_object_set_new(entry, "skipped", json_true()) ? lw_fail_memory(err) : LW_OK;
    lw_lab_close(&lab);
    lw_page_free(&page);
    return status;
}

static lw_status check_names(const char *const *names, int count, lw_error *err) {
    for (int n = 0; n < count; n++) {
        bool known = false;
        for (int i = 0; experiment_at(i); i++) known |= selects(names[n], experiment_at(i));
        if (!known)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "there is no experiment '%.100s'; 'reproduce list' names them",
                           names[n]);
    }
    return LW_OK;
}

static lw_status run_all(const char *const *names, int count, lw_job *job, lw_result *result,
                         lw_error *err) {
    const settings *given = job->settings;
    bool listing = count > 0 && strcasecmp(names[0], "list") == 0;
    LW_TRY(check_names(names, count, err));
    if (!listing) LW_TRY(lw_folder_make(given->out, err));
    json_t *entries = lw_result_set(result, "experiments", json_array());
    const lw_experiment *experiment;
    for (int i = 0; (experiment = experiment_at(i)); i++) {
        bool chosen = false, named = false;
        for (int n = 0; n < count; n++) {
            chosen |= selects(names[n], experiment);
            named |= is_named(experiment, names[n]);
        }
        if (!chosen) continue;
        json_t *entry = lw_json_add(entries,
                                    json_pack("{ss ss ss?}", "name", experiment->name, "title",
                                              experiment->title, "needs", experiment->needs),
                                    &result->failed);
        if (!listing) LW_TRY(run_one(experiment, job, !named, entry, err));
    }
    if (given->quick && !listing)
        lw_result_note(result, "a quick run shows that an experiment works, not whether it holds");
    return LW_OK;
}

lw_status lw_reproduce(const char *const *names, int count, const lw_options *options,
                       lw_result **result, lw_error *err) {
    lw_job job;
    settings given;
    *result = NULL;
    LW_TRY(lw_job_begin(&job, options, lw_reproduce_table, &given, err));
    lw_status status = lw_result_create("reproduction", &job, result, err);
    if (status == LW_OK) status = run_all(names, count, &job, *result, err);
    lw_job_end(&job);
    return lw_result_finish(result, status, err);
}
