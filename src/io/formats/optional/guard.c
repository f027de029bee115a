#include "base/error.h"

#ifdef LW_HDF5_LIBRARY
#include <pthread.h>

#include "io/formats/optional/guard.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

lw_status lw_hdf5_enter(lw_hdf5_guard *guard, lw_error *err) {
    static const char *const names[] = {LW_GUARD_CALLS(LW_CALL_NAME) NULL};
    *guard = (lw_hdf5_guard){0};
    LW_TRY(lw_library_bind(LW_HDF5_LIBRARY, names, guard, err));
    pthread_mutex_lock(&lock);
    guard->H5Eget_auto2(H5E_DEFAULT, &guard->printer, &guard->printer_data);
    guard->H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return LW_OK;
}

void lw_hdf5_leave(const lw_hdf5_guard *guard) {
    guard->H5Eset_auto2(H5E_DEFAULT, guard->printer, guard->printer_data);
    pthread_mutex_unlock(&lock);
}

#endif
