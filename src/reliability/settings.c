#include "reliability/settings.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"

#define AT(member) offsetof(lw_reliability_settings, member)

/* In many dimensions every row has some weight, and a test row costs the square of their number. */
enum { EXACT_ROWS = 4000, DEFAULT_NEIGHBOURS = 1000, DEFAULT_COMPONENTS = 2 };

/* Unless the ridge is asked for by name, its kernel matrix stays below 600 MB. */
enum { DEFAULT_FITTED_ROWS = 12000 };

const lw_setting lw_reliability_table[] = {
    {"method", LW_SET_CHOICE, AT(method), "gp|parzen|lrde|ridge", NULL,
     "Gaussian process, Parzen window, local RDE or kernel ridge (default: ridge for numbers, else "
     "lrde)"},
    {"raw", LW_SET_SWITCH, AT(raw), NULL, NULL,
     "give the method's own variance, not calibrated on held-out errors"},
    {"groups", LW_SET_ARRAY, AT(groups), "ARRAY", NULL,
     "training rows to hold out together, such as one subject's; repeated rows always are"},
    {"test-labels", LW_SET_ARRAY, AT(test_labels), "ARRAY", NULL,
     "the test rows' true labels, to judge the error bars by"},
    {"predictions", LW_SET_ARRAY, AT(predictions), "ARRAY", NULL,
     "a model's outputs for the test rows, to be ranked by distrust"},
    {"sigma", LW_SET_REAL, AT(width), "S", NULL,
     "width of the kernel exp(-distance^2 / (2 S^2)) (default: chosen)", 0, INFINITY},
    {"lambda", LW_SET_REAL, AT(lambda), "L", NULL,
     "gp, ridge: the noise, as a share of the labels' variance (default: chosen)", 0, INFINITY},
    {"locality", LW_SET_REAL, AT(locality), "C", NULL,
     "lrde: the sum of the local kernel, which sets each row's width (default: chosen)", 2,
     INFINITY},
    {"components", LW_SET_INTEGER, AT(components), "D", NULL,
     "lrde: local components that count as signal (default: 2)", 1, LW_MOST_COMPONENTS},
    {"neighbors", LW_SET_INTEGER, AT(neighbours), "N|all", NULL,
     "lrde: the nearest rows to use (default: all up to 4000 rows, else 1000)", 4, INFINITY},
    {"standardize", LW_SET_SWITCH, AT(standardize), NULL, NULL,
     "give every feature the same variance over the training rows"},
    {"unscaled", LW_SET_SWITCH, AT(unscaled), NULL, NULL,
     "take the features in their own units (default: held-out error chooses the scaling)"},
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
    if (settings->standardize && settings->unscaled)
        return lw_fail(err, LW_ERR_ARGUMENT, "give --standardize or --unscaled, not both");
    const char *local = !isnan(settings->locality)         ? "locality"
                        : settings->components != LW_UNSET ? "components"
                        : settings->neighbours != LW_UNSET ? "neighbors"
                                                           : NULL;
    settings->fitted_rows = settings->method < 0 ? LW_MIN(rows, DEFAULT_FITTED_ROWS) : rows;
    /* A width or a raw variance means little without its method, so these imply the thesis's. */
    bool wants_local = local || settings->raw || !isnan(settings->width);
    if (settings->method < 0)
        settings->method =
            settings->data.task == LW_REGRESS && !wants_local ? LW_HELD_OUT_RIDGE : LW_LOCAL_RDE;
    if (!isnan(settings->lambda) && !lw_has_kernel_matrix(settings))
        return lw_fail(err, LW_ERR_ARGUMENT, "--lambda belongs to --method gp or ridge");
    if (settings->method == LW_LOCAL_RDE) return resolve_local_rde(settings, rows, err);
    return local ? lw_fail(err, LW_ERR_ARGUMENT, "--%s belongs to --method lrde", local) : LW_OK;
}
