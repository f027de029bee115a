/* Between UTF-8 and the code points that NumPy and MATLAB store. */
#ifndef LW_IO_FORMATS_UNICODE_H
#define LW_IO_FORMATS_UNICODE_H

#include <stdint.h>

/* Writes up to four bytes, and returns their number. What is no character becomes U+FFFD. */
int lw_utf8_encode(uint32_t point, char *out);

/* Fills `count` little-endian code points from `text`, which may be NULL, and pads with zeros. */
void lw_utf32_encode(const char *text, char *out, int64_t count);

#endif
