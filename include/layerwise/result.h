/* What a job returns: the JSON object of its command, and any arrays too large for JSON. */
#ifndef LAYERWISE_RESULT_H
#define LAYERWISE_RESULT_H

#include <layerwise/array.h>

typedef struct lw_result lw_result;

/* Frees the result, and with it every string and array that was borrowed from it. */
LW_API void lw_result_free(lw_result *result);

/* The value at a path of JSON keys and indices, given as for printf: ("layers/%d/noise", 2).
 * A boolean is 0 or 1, and a list gives its length. Null or absent is NaN. */
LW_API double lw_result_number(const lw_result *result, const char *path, ...) LW_PRINTF(2, 3);

/* Likewise for a string, which the result owns. Null or absent is NULL. */
LW_API const char *lw_result_string(const lw_result *result, const char *path, ...) LW_PRINTF(2, 3);

/* The arrays that came with the result, perhaps none. The result owns them. */
LW_API const lw_layers *lw_result_arrays(const lw_result *result);

/* Renders the result in a `format`: "json"; "text", the command's table; "html", a report that
 * works offline; or "svg" or "csv", the report's first figure or table. Release `*text`, which
 * is UTF-8, with lw_text_free.
 * Fails with LW_ERR_ARGUMENT for another format, or if the result has no figure. */
LW_API lw_status lw_result_render(const lw_result *result, const char *format, char **text,
                                  lw_error *err);

/* Frees text that the library returned through a `char **`. */
LW_API void lw_text_free(char *text);

/* Writes the result to `path`, whole or not at all, in the format that the extension names:
 * .html, .json, .txt, .svg or .csv as above, or its arrays as .npz or .safetensors.
 * Fails with LW_ERR_IO if the file cannot be written, and with LW_ERR_ARGUMENT for another
 * extension or if the result lacks the figure or the arrays. */
LW_API lw_status lw_result_save(const lw_result *result, const char *path, lw_error *err);

#endif
