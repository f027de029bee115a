/* Floats of eight bits, as safetensors names them. */
#ifndef LW_IO_FORMATS_FLOAT8_H
#define LW_IO_FORMATS_FLOAT8_H

#include "base/array.h"

bool lw_is_float8(const char *type_name);

/* The float32 values of `bits`, an array of bytes in C order, as a computed array. */
lw_status lw_float8_array(lw_array *bits, const char *type_name, lw_array **array, lw_error *err);

#endif
