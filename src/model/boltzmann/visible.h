/* The families that the input layer may belong to, by the words of --units. */
#ifndef LW_MODEL_BOLTZMANN_VISIBLE_H
#define LW_MODEL_BOLTZMANN_VISIBLE_H

#include "model/boltzmann/units.h"

#define LW_VISIBLE_WORDS "binary|binomial|categorical|poisson|gaussian"

enum {
    LW_BINARY_INPUT,
    LW_BINOMIAL_INPUT,
    LW_CATEGORICAL_INPUT,
    LW_POISSON_INPUT,
    LW_GAUSSIAN_INPUT
};

typedef struct {
    const char *name;
    const lw_unit_kind *kind;
    bool takes_levels; /* it needs --levels */
    bool whole;        /* it takes no fractions */
    double low, high;  /* the range of a value; a binomial unit's ends at its levels */
} lw_visible_family;

/* In the order of the words. */
extern const lw_visible_family lw_visible_families[];

/* Counts with the mean exp(field). */
extern const lw_unit_kind lw_poisson_units;

/* Real values with the mean field / precision. Their own parameter is the precision. */
extern const lw_unit_kind lw_gaussian_units;

#endif
