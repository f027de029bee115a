/* The loops of the flow graph, on floats. */
#ifndef LW_SIMD_FLOW_H
#define LW_SIMD_FLOW_H

#include <stdbool.h>

#include <layerwise/graph.h>

#include "simd/isa.h"

/* c(i, j) = start + the sum over s and k of a[i a_row + s a_segment + k a_step] times
 * b[s b_segment + k b_step + j]. Segments let a convolution read its image in place.
 * Rows of b are read up to a whole vector. Rows of c may overlap when it is added to. */
typedef struct {
    int64_t rows, columns, depth, segments;
    const float *a;
    int64_t a_row, a_step, a_segment;
    const float *b;
    int64_t b_step, b_segment;
    float *c;
    int64_t c_row;
    const float *bias; /* the start of each column, readable like b; may be NULL */
    bool add;          /* start from c instead */
} lw_flow_product;

/* One update: values = keep values - rate direction. */
typedef struct {
    enum { LW_RULE_PLAIN, LW_RULE_MOMENTUM, LW_RULE_ADAM } method;
    float rate, keep;
    float first_decay, second_decay, epsilon;
} lw_rule;

/* Windows of height × width over one row of windows of an image. */
typedef struct {
    int64_t count, height, width, channels, line; /* `line` floats from one image row to the next */
    bool mean;
} lw_windows;

typedef struct {
    int64_t lanes;
    void (*product)(const lw_flow_product *product);

    /* The same for one segment and a b too large for the first cache. */
    void (*long_product)(const lw_flow_product *product);

    /* to(j, i) = factor from(i, j), or that added. */
    void (*transpose)(const float *from, int64_t from_row, int64_t rows, int64_t columns,
                      float factor, bool add, float *to, int64_t to_row);

    void (*activate)(lw_activation activation, float *values, int64_t count);

    /* Multiplies a gradient by the activation's slope, which follows from its values. */
    void (*slope)(lw_activation activation, const float *values, float *gradient, int64_t count);

    /* to += factor from. */
    void (*accumulate)(float factor, const float *from, int64_t count, float *to);

    /* sums += each of the rows. */
    void (*sum_rows)(const float *from, int64_t rows, int64_t stride, int64_t count, float *sums);

    void (*pool)(const lw_windows *windows, const float *image, float *pooled);

    /* Adds to `sink`. Of equal maxima, the first gets the gradient. */
    void (*unpool)(const lw_windows *windows, const float *image, const float *pooled,
                   const float *gradient, float *sink);

    void (*update)(const lw_rule *rule, const float *gradient, int64_t count, float *values,
                   float *first, float *second);

    /* Updates c by the product as its gradient, which never leaves the registers. The moments are
     * laid out like c. It takes one segment, an `a_row` of 1, and whole vectors of columns. */
    void (*learn)(const lw_rule *rule, const lw_flow_product *gradient, float *first,
                  float *second);
} lw_flow_loops;

LW_SIMD_DECLARE(lw_flow_loops, flow)

#endif
