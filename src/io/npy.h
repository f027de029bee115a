/* The header of NumPy's .npy format, which the members of an .npz share. */
#ifndef LW_IO_NPY_H
#define LW_IO_NPY_H

#include "core/array.h"

enum { LW_NPY_HEADER_LIMIT = 1 << 16 };

typedef struct {
    lw_type type;
    bool swapped, fortran;
    int axes;
    int64_t shape[LW_MAX_AXES], length; /* the data starts after `length` bytes */
} lw_npy_header;

lw_status lw_npy_parse(const char *data, int64_t size, const char *file, lw_npy_header *header,
                       lw_error *err);

/* Gives an array of the header's type and shape the header's byte order and memory order. */
void lw_npy_arrange(const lw_npy_header *header, lw_array *array);

/* The type as NumPy spells it: "f4". */
const char *lw_npy_code(lw_type type);

#endif
