/* A pool for a function's own scratch memory, freed on every way out of its block:
 *
 *     LW_SCOPED lw_pool pool = {0};
 *
 * so that the function can fail with LW_TRY and needs no wrapper to clean up after it. */
#ifndef LW_BASE_SCOPE_H
#define LW_BASE_SCOPE_H

#include "base/error.h"
#include "base/memory.h"

#define LW_SCOPED __attribute__((cleanup(lw_pool_free)))

#endif
