/* Heat maps, and grids of images. */
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "report/draw/canvas.h"
#include "report/draw/palette.h"
#include "report/markup.h"

enum { MOST_CELLS = 4096, MOST_HOVERED = 65536, BAR_STEPS = 48, BAR_ROOM = 66 };

/* Embeds the pixels as a PNG that fills the given box. */
static void draw_pixels(lw_text *out, const uint8_t *pixels, int64_t height, int64_t width,
                        bool coloured, const double box[4]) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = coloured ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *file = malloc(size);
    if (file && png_image_write_to_memory(&image, file, &size, 0, pixels, 0, NULL)) {
        lw_text_format(out,
                       "<image x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
                       "preserveAspectRatio=\"none\" style=\"image-rendering:pixelated\" "
                       "xlink:href=\"data:image/png;base64,",
                       box[0], box[1], box[2], box[3]);
        lw_markup_base64(out, file, (int64_t)size);
        lw_text_format(out, "\"/>\n");
    } else {
        out->failed = true;
    }
    free(file);
}

static unsigned colour_of(const lw_axis_scale *colours, double value) {
    if (isnan(value)) return LW_RULE;
    return lw_palette_scale((value - colours->low) / (colours->high - colours->low),
                            colours->low == -colours->high);
}

static void draw_cells(const lw_canvas *canvas, const lw_axis_scale *colours) {
    lw_matrix values = canvas->figure->grid.values;
    double width = (canvas->x.to - canvas->x.from) / values.columns;
    double height = (canvas->y.to - canvas->y.from) / values.rows;
    for (int64_t i = 0; i < values.rows; i++)
        for (int64_t j = 0; j < values.columns; j++) {
            double value = lw_matrix_get(values, i, j);
            double x = canvas->x.from + j * width, y = canvas->y.from + i * height;
            unsigned colour = colour_of(colours, value);
            lw_text_format(canvas->out, "<path fill=\"#%06x\" d=\"M%.2f %.2fH%.2fV%.2fH%.2fz\"/>",
                           colour, x, y, x + width, y + height, x);
            if (width < 30 || height < LW_LINE_HEIGHT || isnan(value)) continue;
            lw_text_format(canvas->out, "<text x=\"%.1f\" y=\"%.1f\" fill=\"#%s\">", x + width / 2,
                           y + height / 2 + 4, lw_palette_is_dark(colour) ? "fff" : "000");
            lw_text_format(canvas->out, fabs(value) < 10 ? "%.2f</text>" : "%.4g</text>", value);
        }
}

static void draw_cells_as_pixels(const lw_canvas *canvas, const lw_axis_scale *colours) {
    lw_matrix values = canvas->figure->grid.values;
    const lw_axis_scale *x = &canvas->x, *y = &canvas->y;
    uint8_t *pixels = lw_allocate(values.rows * values.columns, 3), *at = pixels;
    canvas->out->failed |= !pixels;
    if (!pixels) return;
    for (int64_t i = 0; i < values.rows; i++)
        for (int64_t j = 0; j < values.columns; j++) {
            unsigned colour = colour_of(colours, lw_matrix_get(values, i, j));
            for (int shift = 16; shift >= 0; shift -= 8) *at++ = colour >> shift & 255;
        }
    draw_pixels(canvas->out, pixels, values.rows, values.columns, true,
                (double[]){x->from, y->from, x->to - x->from, y->to - y->from});
    free(pixels);
}

static void draw_colour_bar(const lw_canvas *canvas, lw_axis_scale *colours) {
    double x = canvas->x.to + 10;
    colours->to = canvas->y.from;
    colours->from = fmin(canvas->y.to, colours->to + 220);
    double step = (colours->from - colours->to) / BAR_STEPS;
    for (int i = 0; i < BAR_STEPS; i++) {
        double value = colours->high - (i + 0.5) / BAR_STEPS * (colours->high - colours->low);
        lw_text_format(canvas->out, "<path fill=\"#%06x\" d=\"M%.1f %.2fh10v%.2fh-10z\"/>",
                       colour_of(colours, value), x, colours->to + i * step, step + 0.3);
    }
    for (int i = 0; i < colours->count; i++) {
        lw_text_format(canvas->out, "<text x=\"%.1f\" y=\"%.1f\" fill=\"#%06x\">", x + 14,
                       lw_scale_place(colours, colours->ticks[i]) + 4, LW_MUTED);
        lw_scale_label(colours, i, LW_LONGEST_LABEL, canvas->out);
        lw_text_format(canvas->out, "</text>");
    }
}

void lw_draw_heat_map(lw_canvas *canvas) {
    const lw_figure *figure = canvas->figure;
    lw_matrix values = figure->grid.values;
    int64_t cells = values.rows * values.columns;
    lw_axis x = figure->x, y = figure->y, range = {.low = figure->grid.low, figure->grid.high};
    lw_data_range extent = LW_EMPTY_RANGE, whole = {0, 0, false};
    for (int64_t i = 0; i < cells; i++)
        lw_data_range_add(&extent, &range, ((double *)values.data)[i]);
    lw_axis_scale colours = lw_scale_make(&range, extent, 0, 4);

    x.count = values.columns, x.low = -0.5, x.high = values.columns - 0.5;
    y.count = values.rows, y.low = -0.5, y.high = values.rows - 0.5;
    double shape = fmin(fmax((double)values.rows / values.columns, 0.25), 1.5);
    double across = 0.68 * canvas->width;
    canvas->x = lw_scale_make(&x, whole, 0, (int)(across / (x.names ? LW_LINE_HEIGHT + 2 : 60)));
    canvas->y =
        lw_scale_make(&y, whole, 0, (int)(shape * across / (y.names ? LW_LINE_HEIGHT - 1 : 50)));
    lw_draw_axes(canvas, BAR_ROOM, shape);

    lw_text_format(canvas->out, "<g class=\"map\" shape-rendering=\"crispEdges\" font-size=\"11\" "
                                "text-anchor=\"middle\"");
    lw_draw_frame_attribute(canvas);
    lw_markup_numbers(canvas->out, "data-values", cells <= MOST_HOVERED ? values.data : NULL,
                      cells);
    lw_text_format(canvas->out, ">");
    (cells <= MOST_CELLS ? draw_cells : draw_cells_as_pixels)(canvas, &colours);
    lw_text_format(canvas->out, "</g>\n");
    draw_colour_bar(canvas, &colours);
}

static void paint_image(const lw_figure_grid *grid, int64_t index, uint8_t *corner,
                        int64_t stride) {
    const double *image = lw_matrix_row(grid->values, index);
    double low = grid->low, high = grid->high;
    if (low == 0 && high == 0) {
        for (int64_t i = 0; i < grid->values.columns; i++) high = fmax(high, fabs(image[i]));
        low = -high;
    }
    for (int64_t i = 0; i < grid->height; i++)
        for (int64_t j = 0; j < grid->width; j++) {
            double share = (image[i * grid->width + j] - low) / (high - low);
            corner[i * stride + j] = isnan(share) ? 128 : lround(255 * fmin(fmax(share, 0), 1));
        }
}

void lw_draw_images(lw_canvas *canvas) {
    const lw_figure_grid *grid = &canvas->figure->grid;
    int64_t count = grid->values.rows;
    int64_t across = grid->across > 0 ? grid->across : (int64_t)ceil(sqrt(count));
    int64_t width = across * (grid->width + 1) - 1;
    int64_t height = (count + across - 1) / across * (grid->height + 1) - 1;
    uint8_t *pixels = lw_allocate(lw_product(width, height), 1);
    canvas->out->failed |= !pixels;
    if (!pixels) return;
    memset(pixels, 255, width * height);
    for (int64_t i = 0; i < count; i++)
        paint_image(grid, i,
                    pixels + i / across * (grid->height + 1) * width +
                        i % across * (grid->width + 1),
                    width);
    double box[] = {10, canvas->bottom + 6, canvas->width - 20,
                    (canvas->width - 20) * height / width};
    draw_pixels(canvas->out, pixels, height, width, false, box);
    canvas->bottom += box[3] + 12;
    free(pixels);
}
