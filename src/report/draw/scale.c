#include "report/draw/scale.h"

#include <math.h>
#include <stdlib.h>

#include "report/markup.h"

/* Beyond this, differences of values overflow. */
static const double largest = 1e300;

void lw_data_range_add(lw_data_range *extent, const lw_axis *axis, double value) {
    if (!(fabs(value) < largest) || (axis->log && value < 1 / largest)) return;
    extent->low = fmin(extent->low, value);
    extent->high = fmax(extent->high, value);
    extent->fractional |= value != round(value);
}

static void add_tick(lw_axis_scale *scale, double value) {
    double slack = 1e-9 * (scale->axis->log ? value : scale->high - scale->low);
    if (value >= scale->low - slack && value <= scale->high + slack && scale->count < LW_MOST_TICKS)
        scale->ticks[scale->count++] = value == 0 ? 0 : value; /* never "-0" */
}

/* The nearest of 1, 2 and 5 times a power of ten. */
static double round_step(double rough) {
    double unit = pow(10, floor(log10(rough))), ratio = rough / unit;
    return unit * (ratio < 1.5 ? 1 : ratio < 3.5 ? 2 : ratio < 7.5 ? 5 : 10);
}

static void linear_ticks(lw_axis_scale *scale, int wanted, bool whole) {
    double step = round_step((scale->high - scale->low) / wanted);
    if (whole) step = fmax(step, 1);
    double first = floor(scale->low / step);
    for (int i = 0; i < LW_MOST_TICKS; i++) add_tick(scale, (first + i) * step);
}

static void log_ticks(lw_axis_scale *scale, int wanted) {
    double decades = log10(scale->high) - log10(scale->low);
    int step = (int)LW_MAX(1, ceil(decades / (wanted + 2)));
    if (decades < 0.8) {
        linear_ticks(scale, wanted, false);
        return;
    }
    for (int power = (int)floor(log10(scale->low)); power <= log10(scale->high) + 1; power++) {
        if (power % step == 0) add_tick(scale, pow(10, power));
        if (3 * decades > wanted + 3) continue;
        add_tick(scale, 2 * pow(10, power));
        add_tick(scale, 5 * pow(10, power));
    }
}

static void set_range(lw_axis_scale *scale, lw_data_range extent, double margin) {
    const lw_axis *axis = scale->axis;
    bool given = axis->low != 0 || axis->high != 0;
    bool low_given = given && isfinite(axis->low) && (!axis->log || axis->low > 0);
    bool high_given = given && isfinite(axis->high) && (!axis->log || axis->high > 0);
    if (extent.low > extent.high) extent.low = extent.high = 1;
    double low = low_given ? axis->low : extent.low, high = high_given ? axis->high : extent.high;
    if (axis->log) low = log10(low), high = log10(high);
    if (high - low <= 1e-9 * fabs(low) + 1 / largest) {
        double room = axis->log || fabs(low) < 1 / largest ? 0.5 : 0.1 * fabs(low);
        high = low + room;
        low -= low_given ? 0 : room;
    }
    double room = margin * (high - low);
    if (!low_given && (axis->log || low != 0)) low -= room;
    if (!high_given) high += room;
    scale->low = axis->log ? pow(10, fmax(low, -305)) : low;
    scale->high = axis->log ? pow(10, fmin(high, 305)) : high;
}

lw_axis_scale lw_scale_make(const lw_axis *axis, lw_data_range extent, double margin, int wanted) {
    lw_axis_scale scale = {.axis = axis};
    wanted = LW_MIN(LW_MAX(wanted, 2), LW_MOST_TICKS);
    if (axis->names) {
        scale.low = -0.5;
        scale.high = LW_MAX(axis->count, 1) - 0.5;
        int64_t step = LW_MAX(1, (axis->count + wanted - 1) / wanted);
        if (step > 1) step = (int64_t)round_step(2.0 * (double)axis->count / wanted);
        for (int64_t i = 0; i < axis->count; i += step) add_tick(&scale, i);
        return scale;
    }
    set_range(&scale, extent, margin);
    if (axis->bare) return scale;
    if (axis->log)
        log_ticks(&scale, wanted);
    else
        linear_ticks(&scale, wanted, !extent.fractional && scale.high - scale.low >= 2);
    return scale;
}

double lw_scale_place(const lw_axis_scale *scale, double value) {
    double low = scale->low, high = scale->high;
    value = fmin(fmax(value, low), high);
    double share = scale->axis->log ? (log(value) - log(low)) / (log(high) - log(low))
                                    : (value - low) / (high - low);
    return scale->from + share * (scale->to - scale->from);
}

static void append_power(lw_text *out, int power) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    lw_text_format(out, "10%s", power < 0 ? "⁻" : "");
    for (int unit = 100; unit > 0; unit /= 10)
        if (abs(power) >= unit || unit == 1)
            lw_text_format(out, "%s", raised[abs(power) / unit % 10]);
}

void lw_scale_label(const lw_axis_scale *scale, int tick, int most, lw_text *out) {
    double value = scale->ticks[tick], size = fabs(value);
    if (scale->axis->names) {
        lw_markup_short(out, scale->axis->names[(int64_t)value], most);
        return;
    }
    lw_text_format(out, "%s", value < 0 ? "−" : "");
    bool extreme = scale->axis->log ? scale->ticks[0] < 9e-4 || scale->high > 1e6
                                    : size > 0 && (size < 9e-5 || size >= 1e7);
    if (!extreme || size == 1) {
        lw_text_format(out, "%.8g", size);
        return;
    }
    int power = (int)floor(log10(size) + 1e-9);
    double mantissa = size / pow(10, power);
    if (fabs(mantissa - 1) > 1e-6) lw_text_format(out, "%.5g×", mantissa);
    append_power(out, power);
}

int lw_scale_label_length(const lw_axis_scale *scale, int most, bool *failed) {
    int longest = 0;
    for (int i = 0; i < scale->count; i++) {
        LW_LOCAL_TEXT(label);
        lw_scale_label(scale, i, most, &label);
        longest = LW_MAX(longest, lw_markup_length(label.data));
        *failed |= label.failed;
    }
    return LW_MIN(longest, most);
}
