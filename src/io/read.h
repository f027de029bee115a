/* From names on a command line to layers, and to the arrays that go beside them. */
#ifndef LW_IO_READ_H
#define LW_IO_READ_H

#include <layerwise/read.h>

#include "base/settings.h"
#include "data/layers.h"
#include "data/names/match.h"

/* The options of lw_array_read and lw_layers_read. */
extern const lw_setting lw_read_table[];

/* An array that is read with the layers, such as the labels, and is not one of them. */
typedef struct {
    const char *name; /* "FILE" or "FILE:KEY"; NULL to read nothing */
    lw_array *array;  /* the caller frees it */
    bool apart;       /* its rows are not the layers', so they are not joined */
    bool features;    /* rows for a model, with ids and categories, and not labels */

    /* With or without a name: the headings of a trained model's categories. A few rows may not show
     * what such a column is, or that the table has a header. */
    lw_names categories;
    const char *heading; /* one of the model's, to tell the header from the rows around it */
} lw_beside;

/* Reads `count` files, folders or "FILE:KEY" as a new `*layers`, and the arrays beside them. A file
 * is opened once, and what is read beside is left out of its layers. With --id all come
 * in one order of rows. `options` are those of lw_read_table, and may be NULL. On failure all
 * outputs are NULL. */
lw_status lw_read_together(const char *const *names, int64_t count, lw_beside *beside,
                           int beside_count, const lw_options *options, lw_layers **layers,
                           lw_error *err);

#endif
