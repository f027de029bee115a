/* Reading arrays from files. docs/formats.md lists the formats and the options. */
#ifndef LAYERWISE_READ_H
#define LAYERWISE_READ_H

#include <layerwise/options.h>

/* Reads the one array that `name` means: "FILE", or "FILE:KEY" for an entry of the file. */
LW_API lw_status lw_array_read(const char *name, const lw_options *options, lw_array **array,
                               lw_error *err);

/* Reads every array of `count` files or folders as one layer each. */
LW_API lw_status lw_layers_read(const char *const *names, int64_t count, const lw_options *options,
                                lw_layers **layers, lw_error *err);

#endif
