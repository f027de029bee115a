/* The tables and figures of an analysis. Each takes the result's JSON. */
#ifndef LW_REPORT_ANALYSIS_PARTS_H
#define LW_REPORT_ANALYSIS_PARTS_H

#include "report/page.h"

/* tables.c. One whose measures were not asked for has no cells. */
lw_table lw_layers_table(const json_t *analysis, bool in_full);
lw_table lw_measures_table(const json_t *analysis);
lw_table lw_class_errors_table(const json_t *analysis);
lw_table lw_suspects_table(const json_t *layer, int64_t most);

/* figures.c. Each adds to the page what the analysis holds, perhaps nothing. */
void lw_add_course_figures(const json_t *analysis, lw_page *page);
void lw_add_measure_figures(const json_t *analysis, lw_page *page);
void lw_add_scatter_figures(const json_t *analysis, lw_page *page);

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

/* NULL if no layer has signal. */
const json_t *lw_best_layer(const json_t *analysis);

bool lw_json_lists(const json_t *list, const json_t *item);

#endif
