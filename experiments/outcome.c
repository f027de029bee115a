#include "experiments/outcome.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "experiments/claims/manual.h"
#include "io/write/make_folder.h"
#include "io/write/output.h"

typedef struct {
    const lw_experiment *experiment;
    const lw_replicate *first;
    lw_evidence evidence[LW_MOST_CLAIMS];
    lw_page page; /* with the first seed's figures */
    json_t *entry;
    bool failed;
    lw_pool pool;
} outcome;

static lw_status run_replicate(outcome *o, lw_control control, lw_measurement *m, lw_error *err) {
    lw_page unseen = {0};
    lw_replicate rep = *o->first;
    rep.seed = m->seed;
    rep.control = control;
    rep.shown = !control && m->seed == o->first->seed;
    rep.page = rep.shown ? &o->page : &unseen;
    rep.numbers = json_object();
    lw_status status = o->experiment->run(&rep, err);
    if (rep.failed || rep.pool.failed) status = lw_fail_memory(err);
    for (int c = 0; c < LW_MOST_CLAIMS; c++) {
        (control ? m->controls : m->values)[c] = rep.measured[c] ? rep.values[c] : NAN;
        m->measured[c] |= rep.measured[c];
    }
    if (rep.shown) lw_json_set(o->entry, "numbers", json_incref(rep.numbers), &o->failed);
    json_decref(rep.numbers);
    lw_rep_close(&rep);
    lw_page_free(&unseen);
    return status;
}

static lw_status run_seed(outcome *o, int64_t seed, lw_error *err) {
    lw_measurement m = {o->experiment, o->first->full, seed};
    clock_t started = clock();
    LW_TRY(run_replicate(o, LW_NO_CONTROL, &m, err));
    LW_TRY(run_replicate(o, o->experiment->control, &m, err));
    m.seconds = (double)(clock() - started) / CLOCKS_PER_SEC;
    lw_evidence_add(o->evidence, &m);
    const char *path = lw_pool_format(&o->pool, "%s/" LW_MEASUREMENTS_FILE, o->first->out);
    if (!path) return lw_fail_memory(err);
    return o->first->quick ? LW_OK : lw_measurement_append(path, &m, err);
}

/* Adds the claim to the page and to the list, and returns its verdict. */
static lw_claim_verdict add_claim(outcome *o, int index, json_t *list) {
    const lw_claim *claim = &o->experiment->claims[index];
    const lw_evidence *evidence = &o->evidence[index];
    lw_judgement found = lw_judge(claim, evidence);
    bool ran = found.verdict != LW_NOT_RUN;
    const char *verdict = lw_claim_verdict_words[found.verdict];
    const char *text =
        !ran ? claim->quantity
             : lw_pool_format(&o->pool, "%s: %s; needs %s; the control has %s%s", claim->quantity,
                              lw_evidence_text(evidence, found).text, lw_range_text(claim).text,
                              lw_figure_text(evidence->controls.mean).text,
                              found.control_fails ? "" : ", and does not fail");
    lw_page_item(&o->page, "%s: %s (%s)", claim->statement, verdict, text ? text : "");
    json_t *item = lw_json_add(list,
                               json_pack("{ss ss sb ss ss ss? sI sb}", "claim", claim->statement,
                                         "verdict", verdict, "held", found.verdict == LW_HOLDS,
                                         "evidence", text, "quantity", claim->quantity, "paper",
                                         claim->paper, "seeds", (json_int_t)evidence->values.count,
                                         "control_fails", found.control_fails),
                               &o->failed);
    lw_json_set(item, "range", lw_json_reals((double[]){claim->low, claim->high}, 2), &o->failed);
    lw_json_set(item, "value", lw_json_real(ran ? evidence->values.mean : NAN), &o->failed);
    lw_json_set(item, "interval", lw_json_reals((double[]){found.low, found.high}, 2), &o->failed);
    lw_json_set(item, "control", lw_json_real(ran ? evidence->controls.mean : NAN), &o->failed);
    return found.verdict;
}

static void add_claims(outcome *o) {
    const lw_experiment *experiment = o->experiment;
    const char *size = o->first->quick  ? "A quick run, too small to judge the claims."
                       : o->first->full ? experiment->full_size
                                        : experiment->size;
    lw_page_heading(&o->page, "Claims");
    lw_page_paragraph(&o->page, "%s %s The figures above show the first seed. Control: %s", size,
                      experiment->settings ? experiment->settings : "",
                      lw_control_text(experiment));
    json_t *list = lw_json_set(o->entry, "claims", json_array(), &o->failed);
    bool held = true;
    for (int c = 0; c < lw_claim_count(experiment); c++) held &= add_claim(o, c, list) == LW_HOLDS;
    lw_json_set(o->entry, "held", json_boolean(held), &o->failed);
    lw_json_set(o->entry, "quick", json_boolean(o->first->quick), &o->failed);
    lw_json_set(o->entry, "size", lw_json_string(size), &o->failed);
}

static lw_status write_file(outcome *o, const char *folder, const char *name, const char *content,
                            lw_error *err) {
    const char *path = lw_pool_format(&o->pool, "%s/%s", folder, name);
    if (!path || !content) return lw_fail_memory(err);
    return lw_output_write(path, content, (int64_t)strlen(content), err);
}

static lw_status write_files(outcome *o, const char *folder, lw_error *err) {
    LW_LOCAL_TEXT(html);
    LW_TRY(lw_folder_make(folder, err));
    lw_page_finish(&o->page, &html);
    LW_TRY(write_file(o, folder, "index.html", html.failed ? NULL : html.data, err));
    for (int64_t i = 0; i < o->page.count; i++)
        LW_TRY(write_file(o, folder, o->page.parts[i].name, o->page.parts[i].content.data, err));
    char *numbers = lw_json_dump(o->entry, JSON_INDENT(1));
    lw_status status = write_file(o, folder, "numbers.json", numbers, err);
    free(numbers);
    return status;
}

static lw_status run_seeds(outcome *o, int64_t seeds, lw_error *err) {
    double started = lw_seconds();
    lw_page_title(&o->page, "%s: %s", o->experiment->name, o->experiment->title);
    for (int64_t i = 0; i < seeds; i++) {
        lw_job_stage(o->first->job, o->experiment->name, seeds);
        if (!lw_job_advance(o->first->job, i)) return lw_fail_cancelled(err);
        LW_TRY(run_seed(o, o->first->seed + i, err));
    }
    add_claims(o);
    const char *folder = lw_pool_format(&o->pool, "%s/%s", o->first->out, o->experiment->name);
    lw_json_set(o->entry, "seconds", lw_json_real(lw_seconds() - started), &o->failed);
    lw_json_set(o->entry, "folder", lw_json_string(folder), &o->failed);
    return o->failed || o->pool.failed ? lw_fail_memory(err) : write_files(o, folder, err);
}

lw_status lw_experiment_run(const lw_experiment *experiment, const lw_replicate *first,
                            int64_t seeds, json_t *entry, lw_error *err) {
    outcome o = {experiment, first, .entry = entry};
    lw_status status = run_seeds(&o, seeds, err);
    lw_page_free(&o.page);
    lw_pool_free(&o.pool);
    return status;
}
