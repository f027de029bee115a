#include "reliability/settings.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"

#define AT(member) offsetof(lw_reliability_settings, member)

/* In many dimensions every row has some weight, and a test row costs the square of their number. */
enum { EXACT_ROWS = 4000, DEFAULT_NEIGHBOURS = 1000, DEFAULT_COMPONENTS = 2 };

const lw_setting lw_reliability_table[] = {
    {"method", LW_SET_CHOICE, AT(method), "gp|parzen|lrde", "lrde",
     "Gaussian process, Parzen window or local RDE"},
    {"test-labels", LW_SET_ARRAY, AT(test_labels), "ARRAY", NULL,
     "the test rows' true labels, to judge the error bars by"},
    {"predictions", LW_SET_ARRAY, AT(predictions), "ARRAY", NULL,
     "a model's outputs for the test rows, to be ranked by distrust"},
    {"sigma", LW_SET_REAL, AT(width), "S", NULL,
     "width of the kernel exp(-distance^2 / (2 S^2)) (default: chosen)", 0, INFINITY},
    {"lambda", LW_SET_REAL, AT(lambda), "L", NULL,
     "gp: the noise, as a share of the labels' variance (default: chosen)", 0, INFINITY},
    {"locality", LW_SET_REAL, AT(locality), "C", NULL,
     "lrde: the sum of the local kernel, which sets each row's width (default: chosen)", 2,
     INFINITY},
    {"components", LW_SET_INTEGER, AT(components), "D", NULL,
     "lrde: local components that count as signal (default: 2)", 1, LW_MOST_COMPONENTS},
    {"neighbors", LW_SET_INTEGER, AT(neighbours), "N|all", NULL,
     "lrde: the nearest rows to use (default: all up to 4000 rows, else 1000)", 4, INFINITY},
    {"standardize", LW_SET_SWITCH, AT(standardize), NULL, NULL,
     "give every feature the same variance over the training rows"},
    LW_GROUP(lw_reliability_settings, data, lw_dataset_table),
    {0},
};

static lw_status resolve_local_rde(lw_reliability_settings *settings, int64_t rows, lw_error *err) {
    if (!isnan(settings->width) && !isnan(settings->locality))
        return lw_fail(err, LW_ERR_ARGUMENT, "--locality sets the width, so give only one of them");
    if (settings->components == LW_UNSET) settings->components = DEFAULT_COMPONENTS;
    if (settings->neighbours == LW_UNSET)
        settings->neighbours = rows <= EXACT_ROWS ? rows : DEFAULT_NEIGHBOURS;
    settings->neighbours = LW_MIN(settings->neighbours, rows);
    double most = pow((double)LW_MIN(settings->neighbours, rows - 1), 2);
    if (settings->locality >= most)
        return lw_fail(
            err, LW_ERR_ARGUMENT,
            "--locality must be below %.0f, as it is a sum over pairs of %s%" PRId64 " %s", most,
            settings->neighbours < rows ? "--neighbors " : "only ", settings->neighbours,
            settings->neighbours < rows ? "rows" : "training rows");
    return LW_OK;
}

lw_status lw_reliability_resolve_defaults(lw_reliability_settings *settings, int64_t rows,
                                          lw_error *err) {
    if (settings->width == 0) return lw_fail(err, LW_ERR_ARGUMENT, "--sigma must be above 0");
    if (!isnan(settings->lambda) && settings->method != LW_GAUSSIAN_PROCESS)
        return lw_fail(err, LW_ERR_ARGUMENT, "--lambda belongs to --method gp");
    if (settings->method == LW_LOCAL_RDE) return resolve_local_rde(settings, rows, err);
    const char *stray = !isnan(settings->locality)         ? "locality"
                        : settings->components != LW_UNSET ? "components"
                        : settings->neighbours != LW_UNSET ? "neighbors"
                                                           : NULL;
    return stray ? lw_fail(err, LW_ERR_ARGUMENT, "--%s belongs to --method lrde", stray) : LW_OK;
}
