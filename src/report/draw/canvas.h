/* What the files that draw a figure share. Lengths are in the SVG's own units. */
#ifndef LW_REPORT_DRAW_CANVAS_H
#define LW_REPORT_DRAW_CANVAS_H

#include "report/draw/scale.h"

enum { LW_LETTER = 7, LW_LINE_HEIGHT = 14, LW_LONGEST_LABEL = 24, LW_MANY_SERIES = 12 };

/* Each function below draws from `bottom` down, and moves it past what it drew. */
typedef struct {
    const lw_figure *figure;
    lw_text *out;
    double width, height, bottom;
    lw_axis_scale x, y;
} lw_canvas;

void lw_draw_series(lw_canvas *canvas);
void lw_draw_legend(lw_canvas *canvas);
void lw_draw_heat_map(lw_canvas *canvas);
void lw_draw_images(lw_canvas *canvas);

/* Places canvas->x and canvas->y, leaving `right` free beside them, and draws their ticks and
 * labels. With a `shape`, the frame's height is that share of its width. */
void lw_draw_axes(lw_canvas *canvas, double right, double shape);

/* The attribute from which the page's script learns where values lie. */
void lw_draw_frame_attribute(const lw_canvas *canvas);

/* `anchor` is "start", "middle" or "end"; `more` holds further attributes. */
void lw_draw_text(const lw_canvas *canvas, double x, double y, const char *anchor, const char *more,
                  const char *text, int most);

unsigned lw_series_colour(const lw_figure *figure, const lw_series *series);

/* The stroke's attributes, and one marker as path data. */
void lw_draw_stroke(const lw_canvas *canvas, const lw_series *series);
void lw_draw_marker(const lw_canvas *canvas, const lw_series *series, double x, double y,
                    double radius);

#endif
