/* What the course of the estimated error through the layers shows, in plain words. Each rule is
 * stated in docs/reading-results.md. A step leads from one layer to the next. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/study.h"
#include "base/text.h"
#include "data/finding.h"

static const double LEAST_RATIO = 1.1, LEAST_CHANGE = 0.005; /* of a rise or a fall */
static const double IDLE_ERROR = 0.03, IDLE_COMPONENTS = 0.1;
enum { ZIGZAG_STEPS = 4, NAMED = 6 };

typedef struct {
    const lw_study *study;
    const lw_layers *layers;
    lw_result *result;
    int64_t *which; /* room for the layers of a finding */
} course;

static const char *name(const course *c, int64_t layer) {
    return c->layers->items[layer].name;
}

static double error(const course *c, int64_t layer) {
    return lw_layer_has_signal(c->study, layer) ? lw_layer_mean(c->study, layer, LW_ESTIMATED_ERROR)
                                                : 1;
}

static bool exceeds(const course *c, int64_t layer, int64_t other) {
    return lw_layer_is_worse(c->study, layer, other) &&
           error(c, layer) >= fmax(LEAST_RATIO * error(c, other), error(c, other) + LEAST_CHANGE);
}

/* 1 for a rise on the step into `layer`, -1 for a fall, and otherwise 0. */
static int direction(const course *c, int64_t layer) {
    return exceeds(c, layer, layer - 1) - exceeds(c, layer - 1, layer);
}

static void add_span(const course *c, const char *kind, int64_t first, int64_t last,
                     json_t *sentence) {
    for (int64_t i = first; i <= last; i++) c->which[i - first] = i;
    lw_finding_add(c->result, kind, c->layers, c->which, last - first + 1, sentence);
}

/* Finds the shortest run of steps that holds over half of the fall from the first layer to the
 * best. A fall counts only below the least error so far. */
static void discrimination(const course *c, double *least) {
    int64_t best = c->study->best, steps = c->layers->count - 1, from = 0, to = best;
    if (steps < 2 || best < 1 || !exceeds(c, 0, best)) return;
    for (int64_t i = 0; i <= best; i++) least[i] = fmin(error(c, i), i ? least[i - 1] : INFINITY);
    double fall = least[0] - least[best];
    for (int64_t i = 0; i < best; i++)
        for (int64_t j = i + 1; j <= best && j - i <= to - from; j++)
            if (least[i] - least[j] > fall / 2 &&
                (j - i < to - from || least[i] - least[j] > least[from] - least[to]))
                from = i, to = j;
    bool early = 3 * to <= steps && least[0] - least[to] >= fall * 2 / 3;
    if (early) from = 0;
    add_span(c, early ? "early_discrimination" : "discrimination", from, to,
             lw_json_format("%s between %s and %s: the estimated error falls from %.3f to %.3f "
                            "there, %.0f%% of its whole fall.",
                            early ? "Discrimination is early. Most of it happens"
                                  : "Most discrimination happens",
                            name(c, from), name(c, to), least[from], least[to],
                            100 * (least[from] - least[to]) / fall));
}

/* "a, b and c", for the first `count` of c->which. The caller frees it. */
static char *listing(const course *c, int64_t count) {
    lw_text text = {0};
    int64_t named = count > NAMED ? NAMED - 1 : count;
    for (int64_t i = 0; i < named; i++)
        lw_text_format(&text, "%s%s",
                       i == 0           ? ""
                       : i == count - 1 ? " and "
                                        : ", ",
                       name(c, c->which[i]));
    if (named < count) lw_text_format(&text, " and %" PRId64 " more", count - named);
    c->result->failed |= text.failed;
    return text.data;
}

static void losses(const course *c) {
    int64_t count = 0, worst = 0;
    for (int64_t i = 1; i < c->layers->count; i++) {
        if (direction(c, i) <= 0) continue;
        c->which[count++] = i;
        if (!worst || error(c, i) - error(c, i - 1) > error(c, worst) - error(c, worst - 1))
            worst = i;
    }
    char *names = listing(c, count);
    if (names)
        lw_finding_add(c->result, "information_loss", c->layers, c->which, count,
                       lw_json_format("Task information is lost in %s: the estimated error rises "
                                      "%sfrom %.3f in %s to %.3f in %s.",
                                      names, count > 1 ? "most " : "", error(c, worst - 1),
                                      name(c, worst - 1), error(c, worst), name(c, worst)));
    free(names);
}

static bool is_idle(const course *c, int64_t layer) {
    double before = lw_layer_mean(c->study, layer - 1, LW_COMPONENTS);
    return lw_layer_has_signal(c->study, layer) && lw_layer_has_signal(c->study, layer - 1) &&
           fabs(error(c, layer) - error(c, layer - 1)) <= IDLE_ERROR * error(c, layer - 1) + 1e-4 &&
           fabs(lw_layer_mean(c->study, layer, LW_COMPONENTS) - before) <=
               fmax(1, IDLE_COMPONENTS * before);
}

static void idle_layers(const course *c) {
    int64_t count = 0;
    for (int64_t i = 1; i < c->layers->count; i++)
        if (is_idle(c, i)) c->which[count++] = i;
    char *names = listing(c, count);
    if (names)
        lw_finding_add(c->result, "adds_nothing", c->layers, c->which, count,
                       lw_json_format("Nothing is added for this task by %s: error and components "
                                      "stay as in the layer before.",
                                      names));
    free(names);
}

static void oscillation(const course *c) {
    int64_t longest = 0, end = 0;
    for (int64_t i = 1, run = 0, before = 0; i < c->layers->count; i++) {
        int now = direction(c, i);
        run = now == 0 ? 0 : now == -before ? run + 1 : 1;
        before = now;
        if (run > longest) longest = run, end = i;
    }
    if (longest < ZIGZAG_STEPS) return;
    add_span(c, "oscillation", end - longest, end,
             lw_json_format("The layers oscillate: from %s to %s the estimated error rises and "
                            "falls by turns.",
                            name(c, end - longest), name(c, end)));
}

void lw_study_findings(const lw_study *study, lw_result *result) {
    lw_pool pool = {0};
    const lw_layers *layers = study->data.layers;
    course c = {study, layers, result, LW_NEW(&pool, int64_t, layers->count)};
    double *least = LW_NEW(&pool, double, layers->count);
    result->failed |= pool.failed;
    if (!pool.failed) {
        discrimination(&c, least);
        losses(&c);
        idle_layers(&c);
        oscillation(&c);
    }
    lw_pool_free(&pool);
}
