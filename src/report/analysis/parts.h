/* The tables and figures of an analysis. Each takes the result's JSON. */
#ifndef LW_REPORT_ANALYSIS_PARTS_H
#define LW_REPORT_ANALYSIS_PARTS_H

#include "report/page.h"

/* With more layers a figure takes the page's width. More lines could not be told apart by colour.
 */
enum { LW_MANY_LAYERS = 14, LW_WIDE_FIGURE = 1000, LW_MOST_LINES = 10 };

/* one_task.c. The details are what the text has after its table of layers; perhaps nothing. */
void lw_task_text(const json_t *analysis, lw_text *out);
void lw_task_details(const json_t *analysis, lw_text *out);
void lw_task_page(const json_t *analysis, lw_page *page);

/* "2000 of 25093 samples, 17 classes; ...", in the pool; "" if that fails. */
const char *lw_sample_line(const json_t *analysis, lw_pool *pool);

/* tasks.c and unlabelled.c */
void lw_tasks_text(const json_t *analysis, lw_text *out);
void lw_tasks_page(const json_t *analysis, lw_page *page);
void lw_unlabelled_text(const json_t *analysis, lw_text *out);
void lw_unlabelled_page(const json_t *analysis, lw_page *page);

/* scores.c. Each adds nothing where there is no such figure. */
void lw_add_score_figure(const json_t *analysis, const char *title, lw_page *page);
void lw_add_gain_figure(const json_t *analysis, lw_page *page);

/* targets.c */
lw_table lw_targets_table(const json_t *analysis);
void lw_add_target_figures(const json_t *analysis, lw_page *page);

/* tables.c. One whose measures were not asked for has no cells. */
lw_table lw_layers_table(const json_t *analysis, bool in_full);
lw_table lw_models_table(const json_t *analysis);
lw_table lw_measures_table(const json_t *analysis);
lw_table lw_class_errors_table(const json_t *analysis);
lw_table lw_suspects_table(const json_t *layer, int64_t most);

/* figures.c. Each adds to the page what the analysis holds, perhaps nothing. */
void lw_add_course_figures(const json_t *analysis, lw_page *page);
void lw_add_measure_figures(const json_t *analysis, lw_page *page);
void lw_add_scatter_figures(const json_t *analysis, lw_page *page);
void lw_add_similarity_figures(const json_t *analysis, lw_page *page);

/* A figure with a series for each layer, and the start of the one for the layer at `index`. */
lw_figure lw_figure_of_layers(const json_t *analysis, const char *title, lw_axis x, lw_axis y);
lw_series lw_series_of_layer(const json_t *analysis, int index, lw_mark mark);

/* A heat map of one of a comparison's matrices, whose `rows` and `columns` are lists of names or of
 * layers. Returns the figure, for the caller to caption, add and free. */
lw_figure lw_similarity_map(const json_t *matrix, const json_t *rows, const json_t *columns,
                            const char *title, double low);

/* How a score is shown: R² as it is, and the others in percent. A stored analysis may have no
 * score, and then no title. */
typedef struct {
    const char *title, *sign;
    double factor;
    int decimals;
} lw_score_format;

lw_score_format lw_score_format_of(const json_t *analysis);

/* Adds a cell with the layer's `key` and its standard error. `layer` may be NULL. */
void lw_score_cell(lw_table *table, const json_t *layer, const char *key, lw_score_format format);

/* Names such as conv1/output and conv2/output make a model of each layer, which does not count. */
bool lw_has_models(const json_t *analysis);

/* The count is 0 unless there are several numeric targets. A layer wins those that it predicts
 * best, and better than their mean does. */
int64_t lw_target_count(const json_t *analysis);
int64_t lw_targets_won(const json_t *analysis, int layer);

/* -1 if no layer has this name, or `name` is NULL. */
int lw_layer_position(const json_t *layers, const json_t *name);

/* NULL if no layer has signal. */
const json_t *lw_best_layer(const json_t *analysis);

bool lw_json_lists(const json_t *list, const json_t *item);

#endif
