/* The frame of a figure: ticks, their labels, the grid and the legend. */
#include <math.h>

#include "report/draw/canvas.h"
#include "report/draw/palette.h"
#include "report/markup.h"

static void draw_ticks(const lw_canvas *canvas, bool slanted) {
    const lw_axis_scale *x = &canvas->x, *y = &canvas->y;
    lw_text *out = canvas->out;
    lw_text_format(out, "<g fill=\"#%06x\">", LW_MUTED);
    for (int i = 0; i < x->count; i++) {
        lw_text_format(out, "<text transform=\"translate(%.1f %.1f)%s\" text-anchor=\"%s\">",
                       lw_scale_place(x, x->ticks[i]) + (slanted ? 4 : 0),
                       fmax(y->from, y->to) + (slanted ? 10 : 16), slanted ? "rotate(-50)" : "",
                       slanted ? "end" : "middle");
        lw_scale_label(x, i, LW_LONGEST_LABEL, out);
        lw_text_format(out, "</text>");
    }
    for (int i = 0; i < y->count; i++) {
        lw_text_format(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">", x->from - 6,
                       lw_scale_place(y, y->ticks[i]) + 4);
        lw_scale_label(y, i, LW_LONGEST_LABEL, out);
        lw_text_format(out, "</text>");
    }
    lw_text_format(out, "</g>\n");
}

static void draw_grid(const lw_canvas *canvas) {
    const lw_axis_scale *x = &canvas->x, *y = &canvas->y;
    lw_text *out = canvas->out;
    lw_text_format(out, "<path stroke=\"#%06x\" d=\"M0 0", LW_RULE);
    for (int i = 0; i < x->count && (!x->axis->names || x->count < x->axis->count); i++)
        lw_text_format(out, "M%.1f %.1fV%.1f", lw_scale_place(x, x->ticks[i]), y->from, y->to);
    for (int i = 0; i < y->count; i++)
        lw_text_format(out, "M%.1f %.1fH%.1f", x->from, lw_scale_place(y, y->ticks[i]), x->to);
    lw_text_format(out, "\"/><path fill=\"none\" stroke=\"#%06x\" d=\"M%.1f %.1fV%.1fH%.1f\"/>\n",
                   x->axis->bare ? LW_RULE : LW_FRAME, x->from, y->to, y->from, x->to);
}

void lw_draw_axes(lw_canvas *canvas, double right, double shape) {
    lw_axis_scale *x = &canvas->x, *y = &canvas->y;
    bool *failed = &canvas->out->failed;
    double longest = LW_LETTER * lw_scale_label_length(x, LW_LONGEST_LABEL, failed);
    x->from = 10 +
              (y->axis->names ? 1.1 : 1) * LW_LETTER *
                  lw_scale_label_length(y, LW_LONGEST_LABEL, failed) +
              (y->axis->label ? 22 : 0);
    x->to = canvas->width - right;
    bool slanted = x->count > 1 && longest + 2 > (x->to - x->from) / x->count;
    if (slanted) x->from = fmax(x->from, 0.62 * longest - (x->to - x->from) / (2 * x->count));
    double below = (slanted ? 16 + 0.75 * longest : x->count ? 22 : 6) + (x->axis->label ? 20 : 0);

    /* Slanted names add to the height instead of squeezing the data. */
    y->to = canvas->bottom + 8;
    y->from = shape ? y->to + shape * (x->to - x->from)
                    : fmax(y->to + 40, canvas->height - fmin(below, 42));
    canvas->bottom = y->from + below;
    if (shape) { /* a heat map has its first row at the top */
        double top = y->to;
        y->to = y->from;
        y->from = top;
    } else {
        draw_grid(canvas);
    }
    draw_ticks(canvas, slanted);
    lw_draw_text(canvas, (x->from + x->to) / 2, canvas->bottom - 5, "middle", "", x->axis->label,
                 (int)(canvas->width / 6));
    lw_draw_text(canvas, -(y->from + y->to) / 2, 14, "middle", " transform=\"rotate(-90)\"",
                 y->axis->label, (int)(canvas->bottom / 6));
}

void lw_draw_frame_attribute(const lw_canvas *canvas) {
    const lw_axis_scale *x = &canvas->x, *y = &canvas->y;
    lw_text_format(canvas->out, " data-frame=\"%.1f %.1f %.12g %.12g %d %.1f %.1f %.12g %.12g %d\"",
                   x->from, x->to, x->low, x->high, x->axis->log, y->from, y->to, y->low, y->high,
                   y->axis->log);
    lw_markup_attribute(canvas->out, "data-x-label", x->axis->label);
    lw_markup_attribute(canvas->out, "data-y-label", y->axis->label);
    lw_markup_strings(canvas->out, "data-x-names", x->axis->names, x->axis->count);
    lw_markup_strings(canvas->out, "data-y-names", y->axis->names, y->axis->count);
}

static void draw_key(const lw_canvas *canvas, const lw_series *series, double x, double y,
                     double width) {
    lw_text *out = canvas->out;
    unsigned colour = lw_series_colour(canvas->figure, series);
    lw_text_format(out, "<g class=\"key\"");
    lw_markup_attribute(out, "data-name", series->name);
    lw_text_format(out, "><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"18\" fill=\"#fff\"/>",
                   x - 2, y - 9, width - 4);
    if (series->mark == LW_LINE || series->mark == LW_PATH) {
        lw_text_format(out, "<path d=\"M%.1f %.1fh18\"", x, y);
        lw_draw_stroke(canvas, series);
        lw_text_format(out, "/>");
    }
    if (series->mark != LW_LINE && !(series->dashed && series->banded)) {
        lw_text_format(out, "<path fill=\"#%06x\" d=\"", colour);
        if (series->mark == LW_BARS)
            lw_text_format(out, "M%.1f %.1fh12v10h-12z", x + 4, y - 5);
        else
            lw_draw_marker(canvas, series, x + 9, y, 4);
        lw_text_format(out, "\"/>");
    }
    lw_draw_text(canvas, x + 23, y + 4, "start", series->strong ? " font-weight=\"600\"" : "",
                 series->name, LW_LONGEST_LABEL + 8);
    lw_text_format(out, "</g>\n");
}

static double key_width(const lw_series *series) {
    return 36 + LW_LETTER * LW_MIN(lw_markup_length(series->name), LW_LONGEST_LABEL + 8);
}

void lw_draw_legend(lw_canvas *canvas) {
    const lw_figure *figure = canvas->figure;
    double left = 12, room = canvas->width - left, total = 0, widest = 0;
    for (int64_t i = 0; i < figure->count; i++) {
        if (!figure->series[i].name) continue;
        total += key_width(&figure->series[i]);
        widest = fmax(widest, key_width(&figure->series[i]));
    }
    if (total == 0) return;

    /* One line is centred; more form columns. */
    bool columns = total > room;
    double x = columns ? left : left + (room - total) / 2, y = canvas->bottom + 14;
    for (int64_t i = 0; i < figure->count; i++) {
        const lw_series *series = &figure->series[i];
        if (!series->name) continue;
        double width = columns ? widest : key_width(series);
        if (columns && x > left && x + width > canvas->width + 8) x = left, y += 18;
        draw_key(canvas, series, x, y, width);
        x += width;
    }
    canvas->bottom = y + 12;
}
