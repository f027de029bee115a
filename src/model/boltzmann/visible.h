/* The families that the input layer may belong to, by the words of --units. */
#ifndef LW_MODEL_BOLTZMANN_VISIBLE_H
#define LW_MODEL_BOLTZMANN_VISIBLE_H

#include "model/boltzmann/units.h"

#define LW_VISIBLE_WORDS "binary|binomial|categorical"

enum { LW_BINARY_INPUT, LW_BINOMIAL_INPUT, LW_CATEGORICAL_INPUT };

typedef struct {
    const char *name;
    const lw_unit_kind *kind;
    bool takes_levels; /* it needs --levels */
    double low, high;  /* the range of a value; a binomial unit's ends at its levels */
} lw_visible_family;

/* In the order of the words. */
extern const lw_visible_family lw_visible_families[];

#endif
