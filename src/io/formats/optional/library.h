/* Calling HDF5 or matio, which are loaded only when a file needs them. A table of a library's
 * functions is declared and filled from one list: #define CALLS(X) X(first) X(second). */
#ifndef LW_IO_FORMATS_OPTIONAL_LIBRARY_H
#define LW_IO_FORMATS_OPTIONAL_LIBRARY_H

#include "io/formats/contents.h"

/* The error of a build without these libraries. */
lw_status lw_library_absent(const char *python_reader, lw_error *err);

#ifdef LW_HDF5_LIBRARY
#include <hdf5.h>

/* A name may be a macro for one version of a function, so it is expanded before it is quoted. */
#define LW_QUOTED(name) #name
#define LW_CALL_NAME(name) LW_QUOTED(name),
#define LW_CALL_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

#define LW_GUARD_CALLS(X) X(H5Eget_auto2) X(H5Eset_auto2)

typedef struct {
    LW_GUARD_CALLS(LW_CALL_MEMBER)
    H5E_auto2_t printer; /* the host's, which is put back */
    void *printer_data;
} lw_hdf5_guard;

/* Fills the table at `calls` from `names`, a list that ends with NULL. Until lw_library_leave, HDF5
 * (which matio calls too) then prints nothing, and no other thread enters it, which not every build
 * allows. Fails without having entered if the library is not installed, or `bytes` is not a plain
 * file: these libraries open files by name. */
lw_status lw_library_enter(const lw_array *bytes, const char *soname, const char *const *names,
                           void *calls, lw_hdf5_guard *guard, lw_error *err);
void lw_library_leave(const lw_hdf5_guard *guard);

#endif

#endif
