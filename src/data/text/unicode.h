/* Text that differs only in how its characters are composed is the same text. */
#ifndef LW_DATA_TEXT_UNICODE_H
#define LW_DATA_TEXT_UNICODE_H

#include "base/memory.h"

/* `text` in Normalization Form C, in `pool`. Returns `text` itself if that is NULL, ASCII or no
 * UTF-8, and if memory runs out, which the pool records. */
const char *lw_unicode_composed(const char *text, lw_pool *pool);

/* What is left of `text` without its case, the width and style of its letters, and full stops and
 * blanks at its end. Otherwise as above. */
const char *lw_unicode_folded(const char *text, lw_pool *pool);

#endif
