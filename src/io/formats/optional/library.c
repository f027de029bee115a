#include "io/formats/optional/library.h"

lw_status lw_library_absent(const char *python_reader, lw_error *err) {
    return lw_fail_format(
        err,
        "this build reads neither MAT nor HDF5 files; load the arrays in Python with %s, "
        "or build layerwise with matio and HDF5 installed",
        python_reader);
}

#ifdef LW_HDF5_LIBRARY
#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

/* A child that was forked while another thread read a file would find the lock held for good. */
__attribute__((constructor)) static void finish_reading_before_forks(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

static lw_status bind_calls(const char *soname, const char *const *names, void *calls,
                            lw_error *err) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    bool whole = library != NULL;
    for (char *slot = calls; whole && *names; names++, slot += sizeof(void *)) {
        void *function = dlsym(library, *names);
        memcpy(slot, &function, sizeof function);
        whole = function != NULL;
    }
    if (!whole)
        lw_error_set(err, LW_ERR_IO, NULL, 0, "install the library that reads this format: %s",
                     dlerror());
    if (library) dlclose(library);
    return whole ? LW_OK : LW_ERR_IO;
}

lw_status lw_library_enter(const lw_array *bytes, const char *soname, const char *const *names,
                           void *calls, lw_hdf5_guard *guard, lw_error *err) {
    static const char *const own[] = {LW_GUARD_CALLS(LW_CALL_NAME) NULL};
    if (!lw_bytes_are_mapped(bytes))
        return lw_fail_format(
            err, "MAT and HDF5 are not read from a pipe or from gzip; unpack it to a file first");
    LW_TRY(bind_calls(LW_HDF5_LIBRARY, own, guard, err));
    LW_TRY(bind_calls(soname, names, calls, err));
    pthread_mutex_lock(&lock);
    guard->H5Eget_auto2(H5E_DEFAULT, &guard->printer, &guard->printer_data);
    guard->H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return LW_OK;
}

void lw_library_leave(const lw_hdf5_guard *guard) {
    guard->H5Eset_auto2(H5E_DEFAULT, guard->printer, guard->printer_data);
    pthread_mutex_unlock(&lock);
}

#endif
