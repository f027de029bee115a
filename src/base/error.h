/* Filling an lw_error. Each macro yields the status, so that a caller can return it. */
#ifndef LW_BASE_ERROR_H
#define LW_BASE_ERROR_H

#include <stdbool.h>

#include <layerwise/status.h>

void lw_error_set(lw_error *err, lw_status status, const char *file, int64_t line,
                  const char *cause, ...) LW_PRINTF(5, 6);

/* `action` completes "cannot ...", and errno gives the reason. True if that is want of memory. */
bool lw_error_set_system(lw_error *err, const char *file, const char *action);

#define lw_fail_at(err, status, file, line, ...)                                                   \
    (lw_error_set(err, status, file, line, __VA_ARGS__), (status))
#define lw_fail_in(err, status, file, ...) lw_fail_at(err, status, file, 0, __VA_ARGS__)
#define lw_fail(err, status, ...) lw_fail_at(err, status, NULL, 0, __VA_ARGS__)
#define lw_fail_memory(err) lw_fail(err, LW_ERR_MEMORY, "out of memory")
#define lw_fail_cancelled(err) lw_fail(err, LW_ERR_CANCELLED, "interrupted")
#define lw_fail_system(err, file, action)                                                          \
    (lw_error_set_system(err, file, action) ? LW_ERR_MEMORY : LW_ERR_IO)

/* Returns a failure from a function that has nothing to clean up. */
#define LW_TRY(call)                                                                               \
    do {                                                                                           \
        lw_status tried_ = (call);                                                                 \
        if (tried_ != LW_OK) return tried_;                                                        \
    } while (0)

#endif
