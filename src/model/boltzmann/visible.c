#include "model/boltzmann/visible.h"

#include <math.h>

const lw_visible_family lw_visible_families[] = {
    {"binary", &lw_binomial_units, false, 0, 1},
    {"binomial", &lw_binomial_units, true, 0, 1, true},
    {"categorical", &lw_categorical_units, true, 0, 1, true},
    {"poisson", &lw_poisson_units, false, 0, INFINITY, true},
    {"gaussian", &lw_gaussian_units, false, -INFINITY, INFINITY},
};
