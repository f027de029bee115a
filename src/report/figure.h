/* A figure, described as data and drawn as SVG.
 *
 *     lw_figure figure = {.title = "Error", .x = {"steps"}, .y = {"test error", .log = true}};
 *     lw_figure_add(&figure, (lw_series){"centred", LW_LINE, count, .x = steps, .y = errors});
 *     lw_page_figure(page, &figure);
 *
 * A figure holds series, or one heat map, or one grid of images. Numbers are copied as they are
 * added; strings are borrowed until it is drawn (lw_pool_format(&figure.pool, ...) makes them). */
#ifndef LW_REPORT_FIGURE_H
#define LW_REPORT_FIGURE_H

#include "base/json.h"
#include "base/text.h"
#include "data/matrix.h"

typedef struct {
    const char *label;
    bool log;
    double low, high;         /* both 0, or either NaN: taken from the data */
    const char *const *names; /* categories at 0, 1, ..., instead of numbers */
    int64_t count;            /* of the names */
    bool bare;                /* no ticks: the units mean nothing */
} lw_axis;

typedef enum {
    LW_LINE,   /* `spread` is a band */
    LW_POINTS, /* `spread` is error bars, as for the two below */
    LW_PATH,   /* points joined by a line */
    LW_BARS,   /* several series stand side by side at each x */
} lw_mark;

/* A point with a NaN leaves a gap. On a log axis, one that is not positive lies on the edge. */
typedef struct {
    const char *name; /* NULL keeps it out of the legend */
    lw_mark mark;
    int64_t count;
    const double *x; /* NULL for 0, 1, ... */
    const double *y;
    const double *spread;      /* y ± spread; may be NULL */
    const char *const *labels; /* one for each point, shown on hover; may be NULL */
    int colour;                /* from 1, to share one between series; 0 takes the next */
    bool dashed, strong;
    bool guide;          /* grey and dashed: a chance level, a published figure */
    bool labelled;       /* writes the labels beside the points, where there is room */
    const double *below; /* the spread downwards, where it is not that upwards; may be NULL */
    bool banded;         /* the spread is a band, whatever the mark */
} lw_series;

typedef struct {
    lw_matrix values;
    double low, high; /* the ends of the colour scale; both 0: taken from the data */
    int64_t height, width, across;
    bool images;
} lw_figure_grid;

/* Start from the members above `series`, all of which are optional. */
typedef struct {
    const char *title;
    const char *caption; /* under the figure, on a page */
    const char *name;    /* of its file, without ".svg"; made from the title if NULL */
    lw_axis x, y;
    int width, height;  /* of the drawing without its legend; 480 by 320 if 0 */
    int colours;        /* how many there are to tell apart; if 0, as many as the series use */
    bool ordered;       /* the series have an order, as layers do, and their colours show it */
    bool no_legend;     /* as when another figure of the family has it */
    bool legend_only;   /* nothing but the legend, for the figures of its family */
    const char *family; /* on a page, a legend toggles the series of all figures of one family */

    lw_series *series;
    int64_t count, capacity;
    lw_figure_grid grid;
    lw_pool pool;
} lw_figure;

void lw_figure_add(lw_figure *figure, lw_series series);

/* Row i and column j are named by figure->y.names[i] and figure->x.names[j], where those are given.
 * The scale runs from `low` to `high`, and diverges from white at 0 if low == -high. */
void lw_figure_heat_map(lw_figure *figure, lw_matrix values, double low, double high);

/* Each row of `images` is a grey picture of height × width; `across` may be 0 for a square grid.
 * Black is `low` and white `high`. If both are 0 they are filters: each is scaled by itself, with
 * 0 as middle grey. */
void lw_figure_images(lw_figure *figure, lw_matrix images, int64_t height, int64_t width,
                      int64_t across, double low, double high);

/* For figures of a result's JSON: the items of `list`, or with a `key` that member of each item.
 * The figure owns what they return, which is NULL only if memory ran out (drawing then fails). */
double *lw_figure_numbers(lw_figure *figure, const json_t *list, const char *key);
const char **lw_figure_strings(lw_figure *figure, const json_t *list, const char *key);

/* Likewise, from a list of rows. */
lw_matrix lw_figure_matrix(lw_figure *figure, const json_t *rows);

/* Appends an <svg> element that stands by itself. */
void lw_figure_svg(const lw_figure *figure, lw_text *out);
void lw_figure_free(lw_figure *figure);

#endif
