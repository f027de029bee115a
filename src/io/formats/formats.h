/* The list of the formats of arrays that are read. */
#ifndef LW_IO_FORMATS_FORMATS_H
#define LW_IO_FORMATS_FORMATS_H

#include "io/formats/contents.h"

/* The first format that recognises the file; NULL for one that may be a text table. */
const lw_format *lw_format_of(const lw_array *bytes);

/* The length of a path less ".gz" and the extension of any format or text table. */
size_t lw_format_stem_length(const char *path);

#endif
