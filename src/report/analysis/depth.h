/* Where the layers of an analysis lie along a figure's horizontal axis, and their figures there. */
#ifndef LW_REPORT_ANALYSIS_DEPTH_H
#define LW_REPORT_ANALYSIS_DEPTH_H

#include "report/figure.h"

/* An axis of these names. A long start and end that all have move to its label, as in
 * "encoder.layers.*.output", and `names` is left with the rest. */
lw_axis lw_axis_of_layers(const char **names, int count, lw_pool *pool);

/* The layers that one line joins: those of a model, or the slices of an array. */
typedef struct {
    const char *name; /* NULL where it has all the layers */
    int count;
    int *layers;    /* positions in the analysis */
    double *places; /* on the axis */
    bool level;     /* one layer without a place, which is drawn across the whole axis */
} lw_depth_line;

typedef struct {
    const json_t *layers;
    lw_axis axis;
    double first, last; /* the ends of the axis */
    lw_depth_line *lines;
    int count;
} lw_depth;

/* Slices lie at their indices. Models share an axis of names if the deepest has the names of all,
 * and otherwise each runs from 0 to 1. If memory runs out there are no lines, and the pool says so.
 */
lw_depth lw_depth_of(const json_t *analysis, lw_pool *pool);

/* A figure with that axis, and `*depth`, which lives in the figure's pool. */
lw_figure lw_depth_figure(const json_t *analysis, const char *title, lw_depth *depth);

/* A figure of each layer, shown as factor × (value − origin). */
typedef struct {
    const char *key; /* KEY_se, where there is one, gives the band */
    double factor, origin;
} lw_depth_value;

/* Adds one line, unless it has no value. `style` gives its name, colour and dashes. */
void lw_depth_draw(const lw_depth *depth, const lw_depth_line *line, lw_depth_value value,
                   lw_series style, lw_figure *figure);

/* Adds every line, each in its own colour. */
void lw_depth_draw_all(const lw_depth *depth, lw_depth_value value, lw_figure *figure);

/* Adds a grey line across the axis. */
void lw_depth_guide(const lw_depth *depth, const char *name, double value, lw_figure *figure);

#endif
