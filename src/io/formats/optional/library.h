/* Calling a shared library that is loaded only when a file needs it. A table of its functions is
 * declared and filled from one list: #define CALLS(X) X(first) X(second). */
#ifndef LW_IO_FORMATS_OPTIONAL_LIBRARY_H
#define LW_IO_FORMATS_OPTIONAL_LIBRARY_H

#include "base/array.h"

/* A function's name may be a macro for one of its versions, so it is expanded before it is quoted.
 */
#define LW_QUOTED(name) #name
#define LW_CALL_NAME(name) LW_QUOTED(name),
#define LW_CALL_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

/* Fills the table at `calls` from `names`, a list that ends with NULL. The library stays loaded. */
lw_status lw_library_bind(const char *soname, const char *const *names, void *calls, lw_error *err);

/* These libraries open files by name, so a pipe or a gzipped file does not serve. */
lw_status lw_library_check_file(const lw_array *bytes, lw_error *err);

/* The error of a build without this part. */
lw_status lw_library_absent(const char *python_reader, lw_error *err);

#endif
