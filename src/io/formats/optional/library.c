#include "io/formats/optional/library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"
#include "io/bytes.h"

lw_status lw_library_bind(const char *soname, const char *const *names, void *calls,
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

lw_status lw_library_check_file(const lw_array *bytes, lw_error *err) {
    if (lw_bytes_are_mapped(bytes)) return LW_OK;
    return lw_fail(err, LW_ERR_FORMAT,
                   "MAT and HDF5 are not read from a pipe or from gzip; unpack it to a file first");
}

lw_status lw_library_absent(const char *python_reader, lw_error *err) {
    return lw_fail(
        err, LW_ERR_FORMAT,
        "this build reads neither MAT nor HDF5 files; load the arrays in Python with %s, "
        "or build layerwise with matio and HDF5 installed",
        python_reader);
}
