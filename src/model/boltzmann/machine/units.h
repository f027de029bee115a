/* A layer of units from one exponential family.
 *
 * Given its field f (bias plus weighted input), a layer has the distribution
 * p(s) = exp(f . s + log_base(s) - log_partition(f)). Sampling, learning, enumeration and annealing
 * know a family only through this table. Every function works on one row of `size` floats. */
#ifndef LW_MODEL_BOLTZMANN_MACHINE_UNITS_H
#define LW_MODEL_BOLTZMANN_MACHINE_UNITS_H

#include "data/matrix.h"
#include "simd/draws.h"

typedef struct lw_unit_kind lw_unit_kind;

typedef struct {
    const lw_unit_kind *kind;
    const lw_draw_loops *draws;
    int64_t size;
    int64_t levels; /* a binomial unit's trials; the units in a categorical group */

    float *bias;   /* of the plain energy, in which nothing is centred */
    float *mean;   /* the running mean under the data */
    float *offset; /* what learning centres the states on */
    float *own;    /* one parameter a unit, for a family that has `learn` */

    lw_matrix lateral; /* symmetric, with a zero diagonal; binomial layers only; may have no data */
} lw_unit_layer;

struct lw_unit_kind {
    /* Writes a draw and the mean. It may take any amount from `random`, which is this row's own. */
    void (*draw)(const lw_unit_layer *units, const float *field, lw_random *random, float *mean,
                 float *state);
    void (*mean)(const lw_unit_layer *units, const float *field, float *mean);

    /* The likeliest state, for herding. NULL takes the mean. */
    void (*mode)(const lw_unit_layer *units, const float *field, float *state);

    /* The inverse of `mean`, kept finite at the ends of the range. */
    void (*field)(const lw_unit_layer *units, const float *mean, float *field);

    double (*log_partition)(const lw_unit_layer *units, const float *field);
    double (*log_base)(const lw_unit_layer *units, const float *state);

    /* The logarithm of the number of states, and the state with one index. NULL if infinite. */
    double (*log_states)(const lw_unit_layer *units);
    void (*state_at)(const lw_unit_layer *units, int64_t index, float *state);

    /* For a family with `own` parameters, else NULL: their start from the data's variance, and
     * one step from a batch of the data and of the model's samples. */
    void (*start)(lw_unit_layer *units, const float *variance);
    void (*learn)(lw_unit_layer *units, lw_matrix data, lw_matrix samples, double rate);
};

/* Counts from 0 to `levels`; binary units have one level. */
extern const lw_unit_kind lw_binomial_units;

/* Groups of `levels` units of which exactly one is on, such as a label. */
extern const lw_unit_kind lw_categorical_units;

/* Counts with the mean exp(field). */
extern const lw_unit_kind lw_poisson_units;

/* Real values with the mean field / precision. Their own parameter is the precision. */
extern const lw_unit_kind lw_gaussian_units;

/* log count!, for a whole number. */
double lw_log_factorial(double count);

#endif
