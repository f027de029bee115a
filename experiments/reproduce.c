#include "experiments/reproduce.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "experiments/claims/manual.h"
#include "experiments/outcome.h"
#include "io/write/make_folder.h"
#include "io/write/output.h"

#define ENTRY(name) extern const lw_experiment lw_experiment_##name;
#include "experiments.inc"
#undef ENTRY

typedef struct {
    const char *data, *out, *page;
    int64_t seeds;
    bool quick, full;
} settings;

const lw_setting lw_reproduce_table[] = {
    {"data", LW_SET_STRING, offsetof(settings, data), "DIR", NULL,
     "the folder of data sets (default: that of 'data fetch')"},
    {"out", LW_SET_STRING, offsetof(settings, out), "DIR", "reproduced",
     "gets a folder for each experiment, the measurements and the trained models"},
    {"page", LW_SET_STRING, offsetof(settings, page), "FILE.md", NULL,
     "the page of all claims (default: claims.md in --out)"},
    {"seeds", LW_SET_INTEGER, offsetof(settings, seeds), "N", NULL,
     "how many to run, from --seed on (default: 3 to 20, by the experiment)", 1, 10000},
    {"quick", LW_SET_SWITCH, offsetof(settings, quick), NULL, NULL,
     "one seed and its control on little data, too small to judge the claims"},
    {"full", LW_SET_SWITCH, offsetof(settings, full), NULL, NULL,
     "run at the paper's size where the default is smaller; hours for some"},
    {0},
};

typedef struct {
    const lw_experiment *items[1
#define ENTRY(name) +1 // NOLINT(bugprone-macro-parentheses)
#include "experiments.inc"
#undef ENTRY
    ]; /* in the papers' order, and then NULL */
} experiment_list;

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
    if (*bare(a) == *bare(b) && (*a == 't') != (*b == 't')) return *a == 't' ? 1 : -1; /* tables */
    int order = lw_natural_compare(bare(a), bare(b));
    return order ? order : strcmp(a, b);
}

static experiment_list all_experiments(void) {
    experiment_list all = {{
#define ENTRY(name) &lw_experiment_##name,
#include "experiments.inc"
#undef ENTRY
    }};
    qsort(all.items, LW_COUNT(all.items) - 1, sizeof *all.items, compare_names);
    return all;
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
static bool selects(const experiment_list *all, const char *name, const lw_experiment *experiment) {
    for (int i = 0; all->items[i]; i++)
        if (is_named(all->items[i], name)) return all->items[i] == experiment;
    return is_in_group(experiment, name);
}

static lw_status check_names(const experiment_list *all, const char *const *names, int count,
                             lw_error *err) {
    for (int n = 0; n < count; n++) {
        bool known = false;
        for (int i = 0; all->items[i]; i++) known |= selects(all, names[n], all->items[i]);
        if (!known)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "there is no experiment '%.100s'; 'reproduce list' names them",
                           names[n]);
    }
    return LW_OK;
}

static lw_status run_one(const lw_experiment *experiment, lw_job *job, lw_data_folder *data,
                         bool may_skip, json_t *entry, lw_error *err) {
    const settings *given = job->settings;
    lw_replicate first = {data,
                          given->out,
                          given->quick,
                          given->full && experiment->full_size,
                          .seed = job->seed,
                          .job = job};
    int64_t usual = given->quick ? 1 : LW_MAX(experiment->seeds, LW_FEWEST_SEEDS);
    data->lacks_file = false;
    lw_status status = lw_experiment_run(
        experiment, &first, given->seeds == LW_UNSET ? usual : given->seeds, entry, err);
    if (status == LW_OK || !data->lacks_file || !may_skip) return status;
    return json_object_set_new(entry, "skipped", json_true()) ? lw_fail_memory(err) : LW_OK;
}

static lw_status run_chosen(const experiment_list *all, const char *const *names, int count,
                            bool listing, lw_job *job, lw_result *result, lw_error *err) {
    const settings *given = job->settings;
    __attribute__((cleanup(lw_data_close))) lw_data_folder data = {given->data};
    if (!data.path && !(data.path = lw_data_default_folder(&data.pool))) return lw_fail_memory(err);
    json_t *entries = lw_result_set(result, "experiments", json_array());
    for (int i = 0; all->items[i]; i++) {
        const lw_experiment *experiment = all->items[i];
        bool chosen = false, named = false;
        for (int n = 0; n < count; n++) {
            chosen |= selects(all, names[n], experiment);
            named |= is_named(experiment, names[n]);
        }
        if (!chosen) continue;
        json_t *entry = lw_json_add(entries,
                                    json_pack("{ss ss ss?}", "name", experiment->name, "title",
                                              experiment->title, "needs", experiment->needs),
                                    &result->failed);
        if (!listing) LW_TRY(run_one(experiment, job, &data, !named, entry, err));
    }
    return LW_OK;
}

/* Writes the page of claims. Each source is a file of measurements, or a folder with one. */
static lw_status gather(const experiment_list *all, const char *const *sources, int count,
                        const settings *given, lw_result *result, lw_error *err) {
    __attribute__((cleanup(lw_measurements_free))) lw_measurements found = {0};
    LW_LOCAL_TEXT(text);
    for (int i = 0; i < count; i++) {
        struct stat about;
        bool is_folder = stat(sources[i], &about) == 0 && S_ISDIR(about.st_mode);
        const char *path = lw_pool_format(&found.pool, "%s%s", sources[i],
                                          is_folder ? "/" LW_MEASUREMENTS_FILE : "");
        LW_TRY(path ? lw_measurements_read(path, all->items, &found, err) : lw_fail_memory(err));
    }
    if (found.outdated > 0)
        lw_result_note(result, "left out %lld measurements of another version of their experiment",
                       (long long)found.outdated);
    int64_t counts[LW_VERDICTS] = {0};
    lw_claims_page(all->items, &found, &text, counts);
    const char *page =
        given->page ? given->page : lw_pool_format(&found.pool, "%s/claims.md", given->out);
    if (!page || text.failed) return lw_fail_memory(err);
    if (!given->page) LW_TRY(lw_folder_make(given->out, err));
    lw_result_set(result, "page", lw_json_string(page));
    json_t *verdicts = lw_result_set(result, "verdicts", json_object());
    for (int v = 0; v < LW_VERDICTS; v++)
        lw_json_set(verdicts, lw_claim_verdict_words[v], json_integer(counts[v]), &result->failed);
    return lw_output_write(page, text.data, text.length, err);
}

static lw_status run_all(const char *const *names, int count, lw_job *job, lw_result *result,
                         lw_error *err) {
    const settings *given = job->settings;
    const experiment_list all = all_experiments();
    if (given->quick && (given->full || given->page))
        return lw_fail(err, LW_ERR_ARGUMENT, "a --quick run takes neither --full nor --page");
    if (given->page) LW_TRY(lw_output_check(given->page, err));
    if (strcasecmp(names[0], "gather") == 0)
        return gather(&all, count > 1 ? names + 1 : &given->out, LW_MAX(1, count - 1), given,
                      result, err);
    bool listing = strcasecmp(names[0], "list") == 0, measured = false;
    LW_TRY(check_names(&all, names, count, err));
    if (!listing) LW_TRY(lw_folder_make(given->out, err));
    LW_TRY(run_chosen(&all, names, count, listing, job, result, err));
    LW_JSON_EACH(i, entry, json_object_get(result->json, "experiments"))
        measured |= json_object_get(entry, "claims") != NULL;
    if (measured && given->quick)
        lw_result_note(result, "a quick run shows that an experiment works, not whether it holds");
    return measured && !given->quick ? gather(&all, &given->out, 1, given, result, err) : LW_OK;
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
