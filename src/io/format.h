/* What an array format provides. io/read.c tries them in turn. */
#ifndef LW_IO_FORMAT_H
#define LW_IO_FORMAT_H

#include "core/layers.h"
#include "io/bytes.h"

typedef struct {
    bool (*recognises)(const lw_array *bytes);

    /* Adds the file's arrays in stored order, named by their keys; "" where there is no key. */
    lw_status (*read)(const lw_array *bytes, lw_layers *entries, lw_error *err);
} lw_format;

extern const lw_format lw_format_npy, lw_format_npz, lw_format_idx, lw_format_safetensors;

#endif
