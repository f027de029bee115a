/* Calls to HDF5, also those that matio makes, go between these two. They keep it from printing, and
 * from being called by two threads, which not every build of it allows. */
#ifndef LW_IO_FORMATS_OPTIONAL_GUARD_H
#define LW_IO_FORMATS_OPTIONAL_GUARD_H

#include <hdf5.h>

#include "io/formats/optional/library.h"

#define LW_GUARD_CALLS(X) X(H5Eget_auto2) X(H5Eset_auto2)

typedef struct {
    LW_GUARD_CALLS(LW_CALL_MEMBER)
    H5E_auto2_t printer; /* the host's, which is put back */
    void *printer_data;
} lw_hdf5_guard;

lw_status lw_hdf5_enter(lw_hdf5_guard *guard, lw_error *err);
void lw_hdf5_leave(const lw_hdf5_guard *guard);

#endif
