#include "data/picture.h"

#include <math.h>

lw_picture lw_picture_of(int axes, const int64_t *shape) {
    if (axes == 2) return (lw_picture){shape[0], shape[1], 1, false};
    if (axes == 3 && shape[0] < shape[2]) return (lw_picture){shape[1], shape[2], shape[0], true};
    if (axes == 3) return (lw_picture){shape[0], shape[1], shape[2], false};
    int64_t length = 1;
    for (int axis = 0; axis < axes; axis++) length *= shape[axis];
    int64_t side = llround(sqrt((double)length));
    return side * side == length ? (lw_picture){side, side, 1, false}
                                 : (lw_picture){1, length, 1, false};
}
