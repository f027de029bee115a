/* NumPy's .npy format, which the members of an .npz share. numpy.lib.format specifies it;
 * versions 1.0 to 3.0 are read. */
#ifndef LW_IO_FORMATS_NPY_H
#define LW_IO_FORMATS_NPY_H

#include "base/array.h"

enum { LW_NPY_HEADER_LIMIT = 1 << 16 };

typedef struct {
    lw_type type;
    char kind; /* NumPy's letter for it */
    bool swapped, fortran;
    bool converted; /* text and long doubles cannot be used where they lie */
    int axes;
    int64_t shape[LW_MAX_AXES], element_size;
    int64_t length, data_size; /* the data starts after `length` bytes */
    const char *refusal;       /* why the elements cannot be read, or NULL */
} lw_npy_header;

/* From the first `size` bytes of a file. A type that is not read is no failure, but a `refusal`. */
lw_status lw_npy_parse(const char *data, int64_t size, lw_npy_header *header, lw_error *err);

/* Gives an array of the header's type and shape the header's byte order and memory order. */
void lw_npy_arrange(const lw_npy_header *header, lw_array *array);

/* The array whose elements are `bytes` from `offset` on: a view of them, unless it is converted. */
lw_status lw_npy_array(const lw_npy_header *header, const lw_array *bytes, int64_t offset,
                       lw_array **array, lw_error *err);

/* The type as NumPy spells it: "f4". */
const char *lw_npy_code(lw_type type);

#endif
