/* A whole figure as one <svg> element. */
#include <math.h>

#include "report/draw/canvas.h"
#include "report/draw/palette.h"
#include "report/markup.h"

static void draw(lw_canvas *canvas) {
    const lw_figure *figure = canvas->figure;
    if (figure->title && !figure->legend_only) {
        lw_draw_text(canvas, 10, 17, "start", " font-size=\"14\" font-weight=\"600\"",
                     figure->title, (int)(canvas->width / 7.4));
        canvas->bottom = 24;
    }
    if (figure->grid.values.data)
        (figure->grid.images ? lw_draw_images : lw_draw_heat_map)(canvas);
    else if (!figure->legend_only)
        lw_draw_series(canvas);
    if (!figure->no_legend) lw_draw_legend(canvas);
}

void lw_figure_svg(const lw_figure *figure, lw_text *out) {
    LW_LOCAL_TEXT(body);
    lw_canvas canvas = {figure, &body, figure->width ? figure->width : 480,
                        figure->height ? figure->height : 320};
    if (!figure->pool.failed) draw(&canvas);

    /* The height is known only now, since it depends on the legend. */
    double height = ceil(canvas.bottom) + 2;
    lw_text_format(out,
                   "<svg xmlns=\"http://www.w3.org/2000/svg\" "
                   "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%.0f\" height=\"%.0f\" "
                   "viewBox=\"0 0 %.0f %.0f\" font-family=\"system-ui, Helvetica, Arial, "
                   "sans-serif\" font-size=\"12\" fill=\"#%06x\" role=\"group\"",
                   canvas.width, height, canvas.width, height, LW_INK);
    lw_markup_attribute(out, "aria-label", figure->title);
    lw_markup_attribute(out, "data-family", figure->family);
    lw_text_format(out, ">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n");
    lw_text_append(out, body.data, body.length);
    lw_text_format(out, "</svg>\n");
    out->failed |= body.failed || figure->pool.failed;
}
