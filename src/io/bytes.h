/* The content of a file, as an array of bytes that other arrays can keep alive. */
#ifndef LW_IO_BYTES_H
#define LW_IO_BYTES_H

#include "core/array.h"

/* Maps the file, or unpacks it if it is gzipped. `rows` is the size; the file's name is kept. */
lw_status lw_bytes_read(const char *path, lw_array **bytes, lw_error *err);

/* An array in C order whose elements are `bytes` from `offset` on. Fails if they are too few. */
lw_status lw_bytes_view(const lw_array *bytes, int64_t offset, lw_type type, int axes,
                        const int64_t *shape, lw_array **array, lw_error *err);

bool lw_bytes_start_with(const lw_array *bytes, const char *magic, int64_t length);

/* An unsigned integer of `size` bytes. */
uint64_t lw_little_endian(const void *at, int size);
uint64_t lw_big_endian(const void *at, int size);

#endif
