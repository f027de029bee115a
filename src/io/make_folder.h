/* A folder for outputs. */
#ifndef LW_IO_MAKE_FOLDER_H
#define LW_IO_MAKE_FOLDER_H

#include <layerwise/status.h>

/* Makes the folder and those above it, unless it is there. */
lw_status lw_folder_make(const char *path, lw_error *err);

#endif
