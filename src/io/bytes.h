/* The content of a file, as an array of bytes that other arrays can keep alive. */
#ifndef LW_IO_BYTES_H
#define LW_IO_BYTES_H

#include "data/cells.h"

enum { LW_DEFLATE_RATIO = 1032 }; /* the most that deflate can shrink data by */

/* Maps the file, or unpacks it if it is gzipped. "-" is standard input. `rows` is the size; the
 * file's name is kept. */
lw_status lw_bytes_read(const char *path, lw_array **bytes, lw_error *err);

/* An array in C order whose elements are `bytes` from `offset` on. Fails if they are too few. */
lw_status lw_bytes_view(const lw_array *bytes, int64_t offset, lw_type type, int axes,
                        const int64_t *shape, lw_array **array, lw_error *err);

/* Fails, as for a truncated file, unless `size` bytes lie from `offset` on. */
lw_status lw_bytes_check(const lw_array *bytes, int64_t offset, int64_t size, lw_error *err);

/* Fails if `size` bytes are more than this file may unpack to. The second also fails if there is no
 * memory for them now. */
lw_status lw_bytes_check_ratio(const lw_array *bytes, double size, lw_error *err);
lw_status lw_bytes_check_unpacking(const lw_array *bytes, double size, lw_error *err);

/* An entry of a file that is unpacked only while it is being read. */
typedef struct {
    const lw_array *bytes;
    const char *name;
    int64_t size;          /* of its elements, unpacked */
    int64_t index, offset; /* in an archive: its number, and the bytes before its elements */
} lw_packed;

/* Makes `*array` get its elements from `load`, whose context is a copy of `entry`, and keep the
 * file's bytes alive. Frees the array on failure. */
lw_status lw_bytes_defer(lw_packed entry, lw_status (*load)(void *, void **, lw_error *),
                         lw_array **array, lw_error *err);

/* Whether the bytes are those of a file on disk, which a library can open by its name. */
bool lw_bytes_are_mapped(const lw_array *bytes);

bool lw_bytes_are_utf16(const lw_array *bytes);
bool lw_bytes_start_with(const lw_array *bytes, const char *magic, int64_t length);

#endif
