/* A folder for outputs. */
#ifndef LW_IO_WRITE_MAKE_FOLDER_H
#define LW_IO_WRITE_MAKE_FOLDER_H

#include <layerwise/status.h>

/* Makes the folder and those above it, unless it is there. Fails if it cannot be written in. */
lw_status lw_folder_make(const char *path, lw_error *err);

#endif
