/* Lines, bands, points and bars. */
#include <float.h>
#include <math.h>

#include "report/draw/canvas.h"
#include "report/draw/palette.h"
#include "report/markup.h"

enum { MOST_LABELS = 200 };

static double x_at(const lw_series *series, int64_t i) {
    return series->x ? series->x[i] : (double)i;
}

static bool is_drawn(const lw_series *series, int64_t i) {
    return !isnan(x_at(series, i)) && !isnan(series->y[i]);
}

/* The value moved by its spread: up for a `side` of 1, and down for -1. */
static double edge_at(const lw_series *series, int64_t i, double side) {
    const double *spread = side < 0 && series->below ? series->below : series->spread;
    return series->y[i] + (spread && !isnan(spread[i]) ? side * spread[i] : 0);
}

/* Path data through the points from `first` to `last`, in either direction, `side` spreads above
 * them. Points that the eye could not tell from the one before are left out. */
static void trace(const lw_canvas *canvas, const lw_series *series, int64_t first, int64_t last,
                  double side, const char *command) {
    double before[2] = {NAN, NAN};
    for (int64_t i = first, step = last < first ? -1 : 1; i != last + step; i += step) {
        double x = lw_scale_place(&canvas->x, x_at(series, i));
        double y = lw_scale_place(&canvas->y, edge_at(series, i, side));
        if (i != last && hypot(x - before[0], y - before[1]) < 1) continue;
        lw_text_format(canvas->out, "%s%.1f %.1f", i == first ? command : " ", x, y);
        before[0] = x, before[1] = y;
    }
}

static void trace_runs(const lw_canvas *canvas, const lw_series *series, bool band) {
    lw_text_format(canvas->out, " d=\"M0 0");
    for (int64_t first = 0, end; first < series->count; first = end + 1) {
        for (end = first; end < series->count && is_drawn(series, end);) end++;
        if (end == first) continue;
        trace(canvas, series, first, end - 1, band, "M");
        if (band) trace(canvas, series, end - 1, first, -1, "L");
    }
    lw_text_format(canvas->out, "\"/>");
}

/* Where a series' bars stand beside those of the others, and how wide they are. */
typedef struct {
    double shift, width;
} bar_layout;

static bar_layout layout_of(const lw_canvas *canvas, const lw_series *series) {
    const lw_figure *figure = canvas->figure;
    if (series->mark != LW_BARS) return (bar_layout){0, 0};
    int count = 0, position = 0;
    double pitch = fmin(canvas->x.to - canvas->x.from, 120);
    for (const lw_series *other = figure->series; other < figure->series + figure->count; other++) {
        if (other->mark != LW_BARS) continue;
        if (other == series) position = count;
        count++;
        for (int64_t i = 1; i < other->count; i++)
            pitch = fmin(pitch, fabs(lw_scale_place(&canvas->x, x_at(other, i)) -
                                     lw_scale_place(&canvas->x, x_at(other, i - 1))));
    }
    double width = 0.8 * pitch / LW_MAX(count, 1);
    return (bar_layout){(position - (count - 1) / 2.0) * width, width};
}

static void draw_marks(const lw_canvas *canvas, const lw_series *series, bar_layout bars,
                       int64_t total) {
    double radius = total > 1500 ? 1.5 : total > 200 ? 2 : total > 40 ? 3 : 4;
    double base = lw_scale_place(&canvas->y, 0);
    lw_text_format(canvas->out, "<path fill=\"#%06x\"%s d=\"M0 0",
                   lw_series_colour(canvas->figure, series),
                   total > 200 && series->mark == LW_POINTS ? " fill-opacity=\".75\"" : "");
    for (int64_t i = 0; i < series->count; i++) {
        if (!is_drawn(series, i)) continue;
        double x = lw_scale_place(&canvas->x, x_at(series, i)) + bars.shift;
        double y = lw_scale_place(&canvas->y, series->y[i]);
        if (series->mark == LW_BARS)
            lw_text_format(canvas->out, "M%.1f %.1fV%.1fh%.1fV%.1fz", x - 0.47 * bars.width, base,
                           y, 0.94 * bars.width, base);
        else
            lw_draw_marker(canvas, series, x, y, series->strong ? 1.4 * radius : radius);
    }
    lw_text_format(canvas->out, "\"/>");
}

static void draw_error_bars(const lw_canvas *canvas, const lw_series *series, bar_layout bars) {
    lw_text_format(canvas->out, "<path stroke=\"#%06x\" d=\"M0 0",
                   series->mark == LW_BARS ? LW_INK : lw_series_colour(canvas->figure, series));
    for (int64_t i = 0; i < series->count; i++) {
        if (!is_drawn(series, i) || edge_at(series, i, -1) == edge_at(series, i, 1)) continue;
        lw_text_format(canvas->out, "M%.1f %.1fh6m-3 0V%.1fm-3 0h6",
                       lw_scale_place(&canvas->x, x_at(series, i)) + bars.shift - 3,
                       lw_scale_place(&canvas->y, edge_at(series, i, -1)),
                       lw_scale_place(&canvas->y, edge_at(series, i, 1)));
    }
    lw_text_format(canvas->out, "\"/>");
}

/* The boxes that labels and their points have taken so far. */
typedef struct {
    struct {
        double x, y, width;
    } boxes[2 * MOST_LABELS];
    int count;
} label_boxes;

static bool reserve_box(label_boxes *room, double x, double y, double width, bool anyway) {
    if (room->count == LW_COUNT(room->boxes)) return false;
    for (int i = 0; i < room->count && !anyway; i++)
        if (fabs(y - room->boxes[i].y) < 11 && x < room->boxes[i].x + room->boxes[i].width &&
            room->boxes[i].x < x + width)
            return false;
    room->boxes[room->count].x = x;
    room->boxes[room->count].y = y;
    room->boxes[room->count++].width = width;
    return true;
}

/* Tries the places around each point in turn. Labels are drawn after all marks, the strong ones
 * first, so that those are sure of their room. */
static void draw_labels(const lw_canvas *canvas, const lw_series *series, label_boxes *room) {
    lw_text_format(canvas->out,
                   "<g class=\"series\" stroke=\"#fff\" stroke-width=\"3\" paint-order=\"stroke\"");
    lw_markup_attribute(canvas->out, "data-name", series->name);
    lw_text_format(canvas->out, ">");
    for (int64_t i = 0; i < series->count; i++) {
        if (!is_drawn(series, i)) continue;
        double x = lw_scale_place(&canvas->x, x_at(series, i));
        double y = lw_scale_place(&canvas->y, series->y[i]);
        double width = LW_LETTER * LW_MIN(lw_markup_length(series->labels[i]), LW_LONGEST_LABEL);
        for (int place = 0; place < 6; place++) {
            double left = place % 2 ? x - 8 - width : x + 8;
            double middle = y + (place < 2 ? 0 : place < 4 ? -12 : 12);
            if (left < canvas->x.from || left + width > canvas->width ||
                !reserve_box(room, left, middle, width, false))
                continue;
            lw_draw_text(canvas, place % 2 ? x - 8 : left, middle + 4, place % 2 ? "end" : "start",
                         series->strong ? " font-weight=\"600\"" : "", series->labels[i],
                         LW_LONGEST_LABEL);
            break;
        }
    }
    lw_text_format(canvas->out, "</g>\n");
}

static void draw_one(const lw_canvas *canvas, const lw_series *series, int64_t total) {
    lw_text *out = canvas->out;
    unsigned colour = lw_series_colour(canvas->figure, series);
    bar_layout bars = layout_of(canvas, series);
    lw_text_format(out, "<g class=\"series\" data-colour=\"#%06x\"", colour);
    if (series->mark == LW_BARS) lw_text_format(out, " data-shift=\"%.1f\"", bars.shift);
    lw_markup_attribute(out, "data-name", series->name);
    lw_markup_numbers(out, "data-x", series->x, series->count);
    lw_markup_numbers(out, "data-y", series->y, series->count);
    lw_markup_numbers(out, "data-spread", series->spread, series->count);
    lw_markup_strings(out, "data-labels", series->labels, series->count);
    lw_text_format(out, ">");
    bool band = series->mark == LW_LINE || series->banded;
    if (band && series->spread) {
        /* Dozens of bands would hide the lines; a page shows each again when it is pointed at. */
        bool faint = canvas->figure->count > LW_MANY_SERIES && !series->strong && !series->banded;
        lw_text_format(out, "<path class=\"band\" fill=\"#%06x\" fill-opacity=\"%s\"", colour,
                       faint ? ".04" : ".17");
        trace_runs(canvas, series, true);
    }
    if (series->mark == LW_LINE || series->mark == LW_PATH) {
        lw_text_format(out, "<path");
        lw_draw_stroke(canvas, series);
        trace_runs(canvas, series, false);
    }
    if (series->mark != LW_LINE) draw_marks(canvas, series, bars, total);
    if (!band && series->spread) draw_error_bars(canvas, series, bars);
    lw_text_format(out, "</g>\n");
}

static void extend(const lw_figure *figure, const lw_series *series, lw_data_range *x,
                   lw_data_range *y) {
    double half = series->mark != LW_BARS ? 0
                  : series->count > 1     ? fabs(x_at(series, 1) - x_at(series, 0)) / 2
                                          : 0.5;
    if (series->mark == LW_BARS) lw_data_range_add(y, &figure->y, 0);
    /* An axis that ends at 0 gets no margin, and its frame would hide a level line there. */
    if (series->guide && series->count == 2 && series->y[0] == 0 && series->y[1] == 0)
        lw_data_range_add(y, &figure->y, -DBL_MIN);
    for (int64_t i = 0; i < series->count; i++) {
        if (!is_drawn(series, i)) continue;
        double value = series->y[i], low = edge_at(series, i, -1);
        lw_data_range_add(x, &figure->x, x_at(series, i) - half);
        lw_data_range_add(x, &figure->x, x_at(series, i) + half);
        lw_data_range_add(y, &figure->y, edge_at(series, i, 1));
        lw_data_range_add(y, &figure->y, figure->y.log ? fmax(low, value / 2) : low);
    }
}

static int ticks_along(const lw_axis *axis, double length, double spacing) {
    return (int)(length / (axis->names ? LW_LINE_HEIGHT + 3 : spacing));
}

void lw_draw_series(lw_canvas *canvas) {
    const lw_figure *figure = canvas->figure;
    const lw_series *first = figure->series, *end = figure->count ? first + figure->count : first;
    lw_data_range x = LW_EMPTY_RANGE, y = LW_EMPTY_RANGE;
    int64_t marks = 0;
    for (const lw_series *series = first; series != end; series++) {
        extend(figure, series, &x, &y);
        if (series->mark != LW_LINE) marks += series->count;
    }
    canvas->x = lw_scale_make(&figure->x, x, marks ? 0.05 : 0,
                              ticks_along(&figure->x, canvas->width - 70, 75));
    canvas->y =
        lw_scale_make(&figure->y, y, 0.05, ticks_along(&figure->y, canvas->height - 60, 50));
    lw_draw_axes(canvas, figure->x.bare ? 10 : 18, 0);

    label_boxes room = {.count = 0};
    for (const lw_series *series = first; series != end; series++)
        for (int64_t i = 0; series->labelled && i < series->count && room.count < MOST_LABELS; i++)
            reserve_box(&room, lw_scale_place(&canvas->x, x_at(series, i)) - 4,
                        lw_scale_place(&canvas->y, series->y[i]), 8, true);
    lw_text_format(canvas->out, "<g class=\"plot\"");
    lw_draw_frame_attribute(canvas);
    lw_text_format(canvas->out, ">\n");
    for (const lw_series *series = first; series != end; series++) draw_one(canvas, series, marks);
    for (int strong = 1; strong >= 0; strong--)
        for (const lw_series *series = first; series != end; series++)
            if (series->labelled && series->labels && series->strong == strong)
                draw_labels(canvas, series, &room);
    lw_text_format(canvas->out, "</g>\n");
}
