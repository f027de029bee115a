/* The one safetensors reader and writer, for activations, models and checkpoints. Metadata is a
 * JSON object of strings. The order of the tensors is kept in it, as "layerwise_order". */
#ifndef LW_IO_FORMATS_SAFETENSORS_H
#define LW_IO_FORMATS_SAFETENSORS_H

#include "base/json.h"
#include "data/layers.h"

/* The tensors are mapped, and perhaps unaligned: read them through data/cells.h. `metadata` may be
 * NULL; otherwise it gets an object, less the order, to json_decref. Both are NULL on failure. */
lw_status lw_safetensors_read(const char *path, lw_layers **tensors, json_t **metadata,
                              lw_error *err);

/* `metadata` may be NULL. */
lw_status lw_safetensors_write(const char *path, const lw_layers *tensors, const json_t *metadata,
                               lw_error *err);

/* The CRC-32 of each tensor's name with its closing zero and then its elements as the file holds
 * them, in the order of `tensors`. It is the same before writing and after reading. */
lw_status lw_safetensors_checksum(const lw_layers *tensors, uint32_t *checksum, lw_error *err);

#endif
