#include "report/draw/canvas.h"
#include "report/draw/palette.h"
#include "report/markup.h"

void lw_draw_text(const lw_canvas *canvas, double x, double y, const char *anchor, const char *more,
                  const char *text, int most) {
    if (!text) return;
    lw_text_format(canvas->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"%s>", x, y, anchor,
                   more);
    lw_markup_short(canvas->out, text, most);
    lw_text_format(canvas->out, "</text>");
}

unsigned lw_series_colour(const lw_figure *figure, const lw_series *series) {
    if (series->guide) return 0x8a94a3;
    int count = figure->colours;
    for (int64_t i = 0; i < figure->count; i++) count = LW_MAX(count, figure->series[i].colour);
    return lw_palette_series(series->colour - 1, count, figure->ordered);
}

void lw_draw_stroke(const lw_canvas *canvas, const lw_series *series) {
    double width = series->guide || canvas->figure->count > LW_MANY_SERIES ? 1.2 : 1.7;
    lw_text_format(canvas->out,
                   " fill=\"none\" stroke=\"#%06x\" stroke-width=\"%.1f\" "
                   "stroke-linejoin=\"round\"%s",
                   lw_series_colour(canvas->figure, series), series->strong ? 2.8 : width,
                   series->dashed || series->guide ? " stroke-dasharray=\"5 4\"" : "");
}

/* Shapes tell series apart where colours alone would not. */
void lw_draw_marker(const lw_canvas *canvas, const lw_series *series, double x, double y,
                    double radius) {
    int index = LW_MAX(series->colour - 1, 0);
    int shape = canvas->figure->ordered ? 0 : (index + index / 10) % 5;
    double r = radius * (shape == 0 ? 1 : shape == 1 ? 0.9 : 1.25), d = 2 * r;
    lw_text *out = canvas->out;
    if (shape == 0)
        lw_text_format(out, "M%.1f %.1fa%.2g %.2g 0 1 0 .01 0z", x, y - r, r, r);
    else if (shape == 1)
        lw_text_format(out, "M%.1f %.1fh%.2gv%.2gh%.2gz", x - r, y - r, d, d, -d);
    else if (shape == 2)
        lw_text_format(out, "M%.1f %.1fl%.2g %.2gh%.2gz", x, y - r, r, 1.7 * r, -d);
    else if (shape == 3)
        lw_text_format(out, "M%.1f %.1fl%.2g %.2g %.2g %.2g %.2g %.2gz", x, y - r, r, r, -r, r, -r,
                       -r);
    else
        lw_text_format(out, "M%.1f %.1fl%.2g %.2gh%.2gz", x, y + r, r, -1.7 * r, -d);
}
