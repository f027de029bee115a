#include "analysis/settings.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

#define MEASURE_WORDS                                                                              \
    "ridge, knn, effective-dimension, loo, logistic, class-errors, suspects, more-labels, "        \
    "scatter, similarity"

#define AT(member) offsetof(lw_analysis_settings, member)

const lw_setting lw_analysis_table[] = {
    {"samples", LW_SET_INTEGER, AT(samples), "N|all", "2000",
     "rows to analyse, the same for every layer", 4, INFINITY},
    {"repeats", LW_SET_INTEGER, AT(repeats), "N", NULL,
     "subsamples to average (default: 5, or 1 if all rows are used)", 1, 10000},
    {"rank", LW_SET_INTEGER, AT(rank), "N|all", NULL,
     "components to follow (default: half the samples, at most 512)", 1, INFINITY},
    {"quantiles", LW_SET_REALS, AT(quantiles), "Q,Q,...", "0.1,0.5,0.9",
     "kernel widths, as quantiles of the distances", 0, 1},
    LW_KERNEL_SETTINGS(lw_analysis_settings),
    {"balance", LW_SET_SWITCH, AT(balance), NULL, NULL, "draw as many rows from every class"},
    {"unique", LW_SET_SWITCH, AT(unique), NULL, NULL, "keep repeated rows once"},
    {"groups", LW_SET_ARRAY, AT(groups), "ARRAY", NULL,
     "each row's stimulus or subject, so that repeats cannot fake signal"},
    {"boundary", LW_SET_INTEGER, AT(boundary), "N", NULL,
     "keep the N rows nearest to where the classes meet in the first layer", 4, INFINITY},
    {"uncentered-labels", LW_SET_SWITCH, AT(uncentered_labels), NULL, NULL,
     "leave the labels their mean, as the thesis does"},
    {"refine", LW_SET_SWITCH, AT(refine), NULL, NULL,
     "settle the two best layers by a cross-validated probe"},
    {"refine-samples", LW_SET_INTEGER, AT(refine_samples), "N|all", "4000",
     "rows for that probe, if more than --samples", 4, INFINITY},
    {"measures", LW_SET_STRING, AT(measures), "NAME,...|all", NULL, "also measure: " MEASURE_WORDS},
    {"neighbors", LW_SET_INTEGER, AT(neighbors), "K", "5", "for the measure knn", 1, 1000},
    {"coordinates", LW_SET_INTEGER, AT(coordinates), "N", NULL,
     "give every row its N leading kernel PCA coordinates", 1, INFINITY},
    LW_GROUP(lw_analysis_settings, solver, lw_solver_table),
    {"resume", LW_SET_SWITCH, AT(resume), NULL, NULL,
     "go on from the layers that an interrupted run finished"},
    {"checkpoint", LW_SET_STRING, AT(checkpoint), "FILE", NULL,
     "where those are kept meanwhile (default: in ~/.cache)"},
    LW_GROUP(lw_analysis_settings, data, lw_dataset_table),
    {0},
};

static unsigned measures_named(const char *word, size_t length) {
    char name[32] = "";
    for (size_t i = 0; i < length && length < sizeof name; i++)
        name[i] = word[i] == '_' ? '-' : word[i];
    if (strcasecmp(name, "all") == 0) return 2 * LW_MEASURE_SIMILARITY - 1;
    if (strcasecmp(name, "report") == 0)
        return LW_MEASURE_MORE_LABELS | LW_MEASURE_SCATTER | LW_MEASURE_SIMILARITY;
    unsigned measure = 1;
    for (const char *known = MEASURE_WORDS; *known; known += strspn(known, ", "), measure <<= 1) {
        if (strcspn(known, ",") == length && strncasecmp(known, name, length) == 0) return measure;
        known += strcspn(known, ",");
    }
    return 0;
}

lw_status lw_measures_parse(const char *words, unsigned *measures, lw_error *err) {
    *measures = 0;
    for (size_t length; words && *(words += strspn(words, ", ")); words += length) {
        length = strcspn(words, ", ");
        unsigned named = measures_named(words, length);
        if (!named)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "--measures takes " MEASURE_WORDS ", report or all, not '%.*s'",
                           (int)LW_MIN(length, 100), words);
        *measures |= named;
    }
    return LW_OK;
}
