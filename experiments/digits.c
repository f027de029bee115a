#include "experiments/digits.h"

#include <math.h>

#include "base/error.h"
#include "base/random.h"

enum { SIDE = LW_DRAWN_SIDE, MOST_POINTS = 16 };

/* One stroke for each digit, through points "xy" of a grid of 10 × 10 with y running down. */
static const char *const strokes[] = {
    "50 31 24 27 49 68 75 72 50", "32 50 55 59",       "22 40 60 72 64 29 59 89",
    "21 50 72 44 76 68 49 28",    "50 16 86 66 63 69", "70 30 24 54 76 68 49 28",
    "60 32 26 39 69 76 54 26",    "20 50 80 54 39",    "54 22 50 72 54 27 49 77 54",
    "72 50 21 24 55 72 66 59",
};

typedef struct {
    double x, y;
} point;

static double between(lw_random *random, double low, double high) {
    return low + (high - low) * lw_random_uniform(random);
}

/* An unsteady hand moves each point, and then the whole digit. */
static int trace(const char *stroke, lw_random *random, point points[MOST_POINTS]) {
    double angle = between(random, -0.3, 0.3), slant = between(random, -0.25, 0.25);
    point size = {between(random, 1.1, 1.6), between(random, 1.2, 1.55)};
    point centre = {SIDE / 2.0 + between(random, -1.5, 1.5),
                    SIDE / 2.0 + between(random, -1.5, 1.5)};
    int count = 0;
    for (; *stroke; stroke += stroke[2] ? 3 : 2) {
        double y = size.y * (stroke[1] - '0' - 4.5 + 0.5 * lw_random_normal(random));
        double x = size.x * (stroke[0] - '0' - 4.5 + 0.5 * lw_random_normal(random)) + slant * y;
        points[count++] = (point){centre.x + x * cos(angle) - y * sin(angle),
                                  centre.y + x * sin(angle) + y * cos(angle)};
    }
    return count;
}

static double squared_distance(point p, point from, point to) {
    point along = {to.x - from.x, to.y - from.y}, away = {p.x - from.x, p.y - from.y};
    double share =
        (away.x * along.x + away.y * along.y) / (along.x * along.x + along.y * along.y + 1e-9);
    share = LW_MIN(1, LW_MAX(0, share));
    point gap = {away.x - share * along.x, away.y - share * along.y};
    return gap.x * gap.x + gap.y * gap.y;
}

static void draw(int digit, lw_random *random, uint8_t *pixels) {
    point points[MOST_POINTS];
    int count = trace(strokes[digit], random, points);
    double pen = between(random, 1, 1.7);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double nearest = INFINITY;
            for (int i = 1; i < count; i++) {
                double distance =
                    squared_distance((point){x + 0.5, y + 0.5}, points[i - 1], points[i]);
                nearest = LW_MIN(nearest, distance);
            }
            *pixels++ = (uint8_t)(255 * fmin(1, fmax(0, pen - sqrt(nearest))));
        }
    }
}

lw_status lw_digits_draw(int64_t seed, const char *purpose, int64_t count, lw_array **images,
                         lw_array **labels, lw_error *err) {
    void *pixels, *classes;
    *labels = NULL;
    LW_TRY(lw_array_create(LW_UINT8, 3, (int64_t[]){count, SIDE, SIDE}, images, &pixels, err));
    LW_TRY(lw_array_create(LW_UINT8, 1, &count, labels, &classes, err));
    for (int64_t i = 0; i < count; i++) {
        lw_random random = lw_random_stream(seed, purpose, i);
        ((uint8_t *)classes)[i] = i % LW_COUNT(strokes);
        draw(i % LW_COUNT(strokes), &random, (uint8_t *)pixels + i * SIDE * SIDE);
    }
    return LW_OK;
}
