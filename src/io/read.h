/* From names on a command line to layers, and to the arrays that go beside them. */
#ifndef LW_IO_READ_H
#define LW_IO_READ_H

#include <layerwise/read.h>

#include "base/settings.h"
#include "data/layers.h"

/* The options of lw_array_read and lw_layers_read. */
extern const lw_setting lw_read_table[];

/* An array that is read with the layers, such as the labels, and is not one of them. */
typedef struct {
    const char *name; /* "FILE" or "FILE:KEY"; NULL to read nothing */
    lw_array *array;  /* the caller frees it, also on failure */
    bool apart;       /* its rows are not the layers', so --id does not join them */
    bool ids;         /* without a name: the id of each joined row, or NULL without --id */
} lw_beside;

lw_status lw_read_together(const char *const *names, int64_t count, lw_beside *beside,
                           int beside_count, const lw_options *options, lw_layers **layers,
                           lw_error *err);

#endif
