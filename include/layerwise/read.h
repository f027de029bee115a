/* Reading arrays from files. docs/formats.md lists the formats and the options. */
#ifndef LAYERWISE_READ_H
#define LAYERWISE_READ_H

#include <layerwise/options.h>

/* Reads the one array that `name` means: "FILE", or "FILE:KEY" for an entry of the file. The
 * file may be mapped into memory, so leave it unchanged while `*array` lives.
 * Fails with LW_ERR_IO if the file cannot be read and with LW_ERR_FORMAT if it is damaged or of
 * an unknown kind. It also fails if `name` means no array or several; `err` then lists the
 * entries. */
LW_API lw_status lw_array_read(const char *name, const lw_options *options, lw_array **array,
                               lw_error *err);

/* Reads every array of the `count` files or folders in `names` as one layer each, with samples
 * along the first axis. Maps files and fails as lw_array_read does. */
LW_API lw_status lw_layers_read(const char *const *names, int64_t count, const lw_options *options,
                                lw_layers **layers, lw_error *err);

#endif
