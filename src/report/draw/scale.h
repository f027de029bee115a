/* An axis made definite: its range, its ticks, and where values land in the drawing. */
#ifndef LW_REPORT_DRAW_SCALE_H
#define LW_REPORT_DRAW_SCALE_H

#include "report/figure.h"

enum { LW_MOST_TICKS = 64 };

/* What the data spans. Start from LW_EMPTY_RANGE. */
typedef struct {
    double low, high;
    bool fractional;
} lw_data_range;

#define LW_EMPTY_RANGE ((lw_data_range){INFINITY, -INFINITY, false})

typedef struct {
    const lw_axis *axis;
    double low, high;
    double from, to; /* their places in the drawing, which the caller sets */
    double ticks[LW_MOST_TICKS];
    int count;
} lw_axis_scale;

/* Passes over what the axis cannot show. */
void lw_data_range_add(lw_data_range *extent, const lw_axis *axis, double value);

/* With about `wanted` ticks, and a share `margin` of the range free at ends that the data set. */
lw_axis_scale lw_scale_make(const lw_axis *axis, lw_data_range extent, double margin, int wanted);

/* A value beyond the range lands on its edge. */
double lw_scale_place(const lw_axis_scale *scale, double value);

/* Appends the label of a tick, as markup of at most `most` characters. */
void lw_scale_label(const lw_axis_scale *scale, int tick, int most, lw_text *out);

/* The length of the longest label, in characters. */
int lw_scale_label_length(const lw_axis_scale *scale, int most, bool *failed);

#endif
