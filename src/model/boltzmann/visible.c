#include "model/boltzmann/visible.h"

#include <math.h>

const lw_visible_family lw_visible_families[] = {
    {"binary", &lw_binomial_units, false, false, 0, 1},
    {"binomial", &lw_binomial_units, true, true, 0, 1},
    {"categorical", &lw_categorical_units, true, true, 0, 1},
    {"poisson", &lw_poisson_units, false, true, 0, INFINITY},
    {"gaussian", &lw_gaussian_units, false, false, -INFINITY, INFINITY},
};
