/* What a binding to another language needs beyond the jobs: files read as the command line reads
 * them, strings out of arrays, and results that outlive their process. */
#ifndef LAYERWISE_BINDING_H
#define LAYERWISE_BINDING_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Non-zero if `option`, spelled with '-', is one of those of reading and not of a job. */
LW_API int lw_read_takes(const char *option);

/* 2 if a column of this heading holds ids, as "id" and "file_name" do; 1 if it does where no value
 * repeats, as "trial"; else 0. */
LW_API int lw_heading_names_ids(const char *heading);

/* As lw_layers_read, and also reads the `beside_count` arrays named in `beside`, such as the
 * labels, into `arrays`, which has as many places. They are not taken for layers where they
 * share a file with them. The caller frees each array, also on failure. */
LW_API lw_status lw_layers_read_beside(const char *const *names, int64_t count,
                                       const char *const *beside, int beside_count,
                                       const lw_options *options, lw_array **arrays,
                                       lw_layers **layers, lw_error *err);

/* Applies the reading options "layer-axis", "layers" and "sample-axis" to layers in memory. The
 * new `*layers` share the elements of `given`; free them with lw_layers_free.
 * Fails with LW_ERR_DATA if an array lacks an axis, or a pattern matches no layer. */
LW_API lw_status lw_layers_arrange(const lw_layers *given, const lw_options *options,
                                   lw_layers **layers, lw_error *err);

/* The rows of `labels` in the order of those of `inputs`, where both have ids, and its columns in
 * the order of the `count` `names`, where it has those headings; without its columns of ids. Free
 * `*aligned` with lw_array_free.
 * Fails with LW_ERR_DATA where ids or headings are missing, extra or repeated. */
LW_API lw_status lw_array_align(const lw_array *labels, const lw_array *inputs,
                                const char *const *names, int64_t count, lw_array **aligned,
                                lw_error *err);

/* Writes the elements of an array of LW_TEXT, in C order, as one JSON list with null for what is
 * missing. Release `*json` with lw_text_free.
 * Fails with LW_ERR_ARGUMENT for an array of numbers. */
LW_API lw_status lw_array_render(const lw_array *array, char **json, lw_error *err);

/* OpenMP keeps, for each thread, the most threads that its jobs use by default. This returns the
 * calling thread's number, and replaces it if `limit` is positive. A binding that runs a job on
 * another thread carries the number over. */
LW_API int lw_thread_limit(int limit);

/* The bytes that this process may still fill, by the machine, its cgroups, Slurm and `ulimit`. */
LW_API int64_t lw_memory_left(void);

/* Which job made the result, such as "analysis". The string lives as long as the library. */
LW_API const char *lw_result_kind(const lw_result *result);

/* Makes a result again from what lw_result_kind gave, its rendering as "json", and its `arrays`,
 * which may be NULL. `*result` keeps its own reference to each array.
 * Fails with LW_ERR_FORMAT if `json` is damaged or is not that of a result. */
LW_API lw_status lw_result_restore(const char *kind, const char *json, const lw_layers *arrays,
                                   lw_result **result, lw_error *err);

#endif
