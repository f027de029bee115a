#include "report/analysis/depth.h"

#include <math.h>
#include <string.h>

#include "report/analysis/parts.h"

enum { MOST_MARKED = 40 };  /* layers of a line that still get a point each */
enum { LEAST_SHARED = 12 }; /* bytes that are worth taking out of the names */

static const char *name_of(const lw_depth *depth, int layer) {
    return lw_json_get_string(json_array_get(depth->layers, layer), "name");
}

static bool is_separator(char c) {
    return c && strchr("./_: ", c);
}

lw_axis lw_axis_of_layers(const char **names, int count, lw_pool *pool) {
    lw_axis axis = {.names = names, count};
    if (pool->failed || count < 2) return axis;
    size_t length = strlen(*names), head = length, tail = length, shortest = length;
    for (int i = 1; i < count; i++) {
        size_t own = strlen(names[i]), start = 0, end = 0;
        while (start < head && names[i][start] == names[0][start]) start++;
        while (end < LW_MIN(tail, own) && names[i][own - 1 - end] == names[0][length - 1 - end])
            end++;
        head = start, tail = end, shortest = LW_MIN(shortest, own);
    }
    while (head > 0 && (head >= shortest || !is_separator(names[0][head - 1]))) head--;
    while (tail > 0 && (head + tail >= shortest || !is_separator(names[0][length - tail]))) tail--;
    if (head + tail < LEAST_SHARED) return axis;
    axis.label = lw_pool_format(pool, "%.*s*%s", (int)head, *names, *names + length - tail);
    for (int i = 0; i < count; i++)
        names[i] =
            lw_pool_format(pool, "%.*s", (int)(strlen(names[i]) - head - tail), names[i] + head);
    return axis;
}

static lw_depth_line *add_line(lw_depth *depth, const char *name, int room, lw_pool *pool) {
    lw_depth_line *line = &depth->lines[depth->count++];
    *line = (lw_depth_line){name, 0, LW_NEW(pool, int, room), LW_NEW(pool, double, room)};
    return line;
}

static void add_layer(lw_depth_line *line, int layer, double place) {
    line->layers[line->count] = layer;
    line->places[line->count++] = place;
}

static void place_slices(lw_depth *depth, const json_t *arrays, lw_pool *pool) {
    int count = (int)json_array_size(depth->layers);
    bool *sliced = LW_NEW(pool, bool, count);
    depth->first = INFINITY, depth->last = -INFINITY;
    depth->axis.label =
        lw_pool_format(pool, "index along axis %.0f", lw_json_number_at(arrays, "0/axis"));
    LW_JSON_EACH(k, array, arrays) {
        const json_t *names = json_object_get(array, "layers");
        if (json_array_size(names) == 0) continue;
        lw_depth_line *line =
            add_line(depth, lw_json_get_string(array, "array"), (int)json_array_size(names), pool);
        LW_JSON_EACH(j, name, names) {
            int layer = lw_layer_position(depth->layers, name);
            double index = lw_json_number_at(array, "indices/%zu", j);
            if (layer < 0 || pool->failed) continue;
            add_layer(line, layer, index);
            sliced[layer] = true;
            depth->first = fmin(depth->first, index), depth->last = fmax(depth->last, index);
        }
    }
    for (int i = 0; i < count && !pool->failed; i++) {
        if (sliced[i]) continue;
        lw_depth_line *line = add_line(depth, name_of(depth, i), 1, pool);
        line->level = true;
        if (!pool->failed) add_layer(line, i, 0);
    }
}

static const char *within_model(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static bool is_of_model(const char *name, const char *model) {
    size_t length = (size_t)(within_model(name) - name);
    return length ? strlen(model) == length - 1 && strncmp(name, model, length - 1) == 0 : !*model;
}

/* Whether each of the line's names is on the axis, in the same order. */
static bool place_by_name(const lw_depth *depth, lw_depth_line *line) {
    int at = 0;
    for (int k = 0; k < line->count; k++, at++) {
        const char *own = within_model(name_of(depth, line->layers[k]));
        while (at < depth->axis.count && strcmp(depth->axis.names[at], own) != 0) at++;
        if (at >= depth->axis.count) return false;
        line->places[k] = at;
    }
    return true;
}

static void share_axis(lw_depth *depth, lw_pool *pool) {
    lw_depth_line *deepest = depth->lines, *end = depth->lines + depth->count;
    for (lw_depth_line *line = depth->lines; line < end; line++)
        if (line->count > deepest->count) deepest = line;
    const char **names = LW_NEW(pool, const char *, deepest->count);
    if (!names) return;
    for (int k = 0; k < deepest->count; k++)
        names[k] = within_model(name_of(depth, deepest->layers[k]));
    depth->axis = (lw_axis){.names = names, deepest->count};
    depth->last = deepest->count - 1;
    bool named = true;
    for (lw_depth_line *line = depth->lines; line < end; line++) {
        line->level = line->count == 1;
        if (line->level) line->name = name_of(depth, *line->layers);
        named &= line->level || place_by_name(depth, line);
    }
    depth->axis =
        named ? lw_axis_of_layers(names, deepest->count, pool) : (lw_axis){"relative depth"};
    if (named) return;
    depth->last = 1;
    for (lw_depth_line *line = depth->lines; line < end; line++)
        for (int k = 0; k < line->count; k++)
            line->places[k] = (double)k / LW_MAX(line->count - 1, 1);
}

/* The lines are in the order of the layers, so that a model has one colour for all tasks. */
static void place_models(lw_depth *depth, lw_pool *pool) {
    int count = (int)json_array_size(depth->layers);
    for (int i = 0; i < count && !pool->failed; i++) {
        const char *name = name_of(depth, i);
        lw_depth_line *line = depth->lines;
        while (line < depth->lines + depth->count && !is_of_model(name, line->name)) line++;
        if (line == depth->lines + depth->count) {
            int length = (int)(within_model(name) - name);
            add_line(depth, lw_pool_format(pool, "%.*s", LW_MAX(length - 1, 0), name), count, pool);
        }
        if (!pool->failed) add_layer(line, i, 0);
    }
    if (!pool->failed) share_axis(depth, pool);
}

static void place_in_order(lw_depth *depth, lw_pool *pool) {
    int count = (int)json_array_size(depth->layers);
    const char **names = LW_NEW(pool, const char *, count);
    lw_depth_line *line = add_line(depth, NULL, count, pool);
    for (int i = 0; i < count && !pool->failed; i++) {
        names[i] = name_of(depth, i);
        add_layer(line, i, i);
    }
    depth->axis = lw_axis_of_layers(names, count, pool);
    depth->last = count - 1;
}

lw_depth lw_depth_of(const json_t *analysis, lw_pool *pool) {
    const json_t *arrays = json_object_get(analysis, "layer_axis");
    lw_depth depth = {json_object_get(analysis, "layers")};
    size_t count = json_array_size(depth.layers), slices = 0;
    LW_JSON_EACH(k, array, arrays) slices += json_array_size(json_object_get(array, "layers"));
    depth.lines = LW_NEW(pool, lw_depth_line, (int64_t)(count + json_array_size(arrays) + 1));
    if (pool->failed) return (lw_depth){0};
    if (slices > 1)
        place_slices(&depth, arrays, pool);
    else if (lw_has_models(analysis) &&
             json_array_size(json_object_get(analysis, "models")) <= LW_MOST_LINES)
        place_models(&depth, pool);
    else
        place_in_order(&depth, pool);
    if (depth.axis.names) depth.first -= 0.5, depth.last += 0.5;
    return pool->failed ? (lw_depth){0} : depth;
}

lw_figure lw_depth_figure(const json_t *analysis, const char *title, lw_depth *depth) {
    lw_figure figure = {.title = title, .family = "models"};
    *depth = lw_depth_of(analysis, &figure.pool);
    figure.x = depth->axis;
    if (json_array_size(depth->layers) > LW_MANY_LAYERS && depth->count > 0 &&
        (!depth->axis.names || depth->axis.count > LW_MANY_LAYERS))
        figure.width = LW_WIDE_FIGURE, figure.height = 380;
    return figure;
}

void lw_depth_draw(const lw_depth *depth, const lw_depth_line *line, lw_depth_value value,
                   lw_series style, lw_figure *figure) {
    LW_LOCAL_POOL(pool);
    int count = line->level ? 2 : line->count;
    double *y = LW_NEW(&pool, double, count), *spread = LW_NEW(&pool, double, count);
    const char **labels = LW_NEW(&pool, const char *, count);
    const char *error_key = lw_pool_format(&pool, "%s_se", value.key);
    bool any = false;
    figure->pool.failed |= pool.failed;
    for (int k = 0; k < count && !pool.failed; k++) {
        const json_t *layer = json_array_get(depth->layers, line->layers[line->level ? 0 : k]);
        y[k] = value.factor * (lw_json_get(layer, value.key) - value.origin);
        spread[k] = value.factor * lw_json_get(layer, error_key);
        labels[k] = lw_json_get_string(layer, "name");
        any |= !isnan(y[k]);
    }
    const double ends[] = {depth->first, depth->last};
    style.mark = line->level || count > MOST_MARKED ? LW_LINE : LW_PATH;
    style.count = count, style.x = line->level ? ends : line->places, style.y = y;
    style.spread = spread, style.labels = labels, style.banded = count > 1;
    if (any) lw_figure_add(figure, style);
}

void lw_depth_draw_all(const lw_depth *depth, lw_depth_value value, lw_figure *figure) {
    for (int k = 0; k < depth->count; k++)
        lw_depth_draw(depth, &depth->lines[k], value,
                      (lw_series){depth->count > 1 ? depth->lines[k].name : NULL, .colour = k + 1},
                      figure);
}

void lw_depth_guide(const lw_depth *depth, const char *name, double value, lw_figure *figure) {
    lw_figure_add(figure, (lw_series){name, LW_LINE, 2, (double[]){depth->first, depth->last},
                                      (double[]){value, value}, .guide = true});
}
