#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *lw_version(void) {
    return LW_VERSION;
}

void lw_error_set(lw_error *err, lw_status status, const char *file, int64_t line,
                  const char *cause, ...) {
    if (!err) return;
    /* Built aside, since the arguments may point into the error that is being reworded. */
    lw_error filled = {.status = status, .line = line};
    snprintf(filled.file, sizeof filled.file, "%s", file ? file : "");
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(filled.cause, sizeof filled.cause, cause, arguments);
    va_end(arguments);
    *err = filled;
}

bool lw_error_set_system(lw_error *err, const char *file, const char *action) {
    bool memory = errno == ENOMEM;
    lw_error_set(err, memory ? LW_ERR_MEMORY : LW_ERR_IO, file, 0, "cannot %s: %s", action,
                 memory ? "out of memory" : strerror(errno));
    return memory;
}
