/* FN types have no infinity, and UZ types have their NaN where others have a negative zero. */
#include "io/formats/float8.h"

#include <math.h>
#include <string.h>

#include "io/formats/computed.h"

typedef enum { IEEE, FN, FNUZ, POWER_OF_TWO } special_values;

typedef struct {
    const char *name;
    int mantissa_bits, bias;
    special_values specials;
} float8_type;

static const float8_type types[] = {{"F8_E4M3", 3, 7, FN},
                                    {"F8_E5M2", 2, 15, IEEE},
                                    {"F8_E4M3FNUZ", 3, 8, FNUZ},
                                    {"F8_E5M2FNUZ", 2, 16, FNUZ},
                                    {"F8_E8M0", 0, 127, POWER_OF_TWO}};

static const float8_type *find_type(const char *name) {
    for (int64_t i = 0; i < LW_COUNT(types); i++)
        if (strcmp(types[i].name, name) == 0) return &types[i];
    return NULL;
}

bool lw_is_float8(const char *type_name) {
    return find_type(type_name) != NULL;
}

static float widen(const float8_type *type, int byte) {
    if (type->specials == POWER_OF_TWO) return byte == 0xff ? NAN : ldexpf(1, byte - type->bias);
    int bits = type->mantissa_bits, exponent = (byte & 0x7f) >> bits,
        mantissa = byte & ((1 << bits) - 1);
    float sign = byte & 0x80 ? -1 : 1;
    if (type->specials == IEEE && exponent == 0x7f >> bits) return mantissa ? NAN : sign * INFINITY;
    if (type->specials == FN ? (byte & 0x7f) == 0x7f : type->specials == FNUZ && byte == 0x80)
        return NAN;
    if (exponent) mantissa += 1 << bits;
    return sign * ldexpf((float)mantissa, LW_MAX(exponent, 1) - type->bias - bits);
}

static lw_status fill(const lw_computation *how, void *out, lw_error *err) {
    (void)err;
    float values[256];
    const uint8_t *bytes = how->sources[0]->data;
    for (int byte = 0; byte < 256; byte++) values[byte] = widen(how->details, byte);
    for (int64_t i = 0; i < how->array->rows * how->array->columns; i++)
        ((float *)out)[i] = values[bytes[i]];
    return LW_OK;
}

lw_status lw_float8_array(lw_array *bits, const char *type_name, lw_array **array, lw_error *err) {
    lw_computation how = {fill, &bits, 1, find_type(type_name), sizeof(float8_type)};
    return lw_array_computed(how, LW_FLOAT32, bits->axes, bits->shape, array, err);
}
