/* An HTML page in one file, written from top to bottom. All text is taken as text, never as markup.
 * Nothing here fails: lw_page_finish says whether memory ran out. */
#ifndef LW_REPORT_PAGE_H
#define LW_REPORT_PAGE_H

#include "report/figure.h"
#include "report/table.h"

/* A figure or a table as a file of its own. */
typedef struct {
    const char *name; /* "error-curve.svg"; unique in the page */
    lw_text content;
} lw_page_part;

/* Start from {0}. */
typedef struct {
    lw_text title, body;
    const char *closing; /* the end tag of the list or the row of figures that is open */
    bool folded;
    lw_page_part *parts;
    int64_t count, capacity;
    lw_pool pool;
} lw_page;

/* The first thing on a page. */
void lw_page_title(lw_page *page, const char *format, ...) LW_PRINTF(2, 3);

/* The one sentence that a reader should take away, set large. */
void lw_page_verdict(lw_page *page, const char *format, ...) LW_PRINTF(2, 3);

void lw_page_heading(lw_page *page, const char *format, ...) LW_PRINTF(2, 3);

/* A heading whose section is folded until the reader opens it. */
void lw_page_fold(lw_page *page, const char *format, ...) LW_PRINTF(2, 3);
void lw_page_paragraph(lw_page *page, const char *format, ...) LW_PRINTF(2, 3);

/* Items that follow one another form a list, and so do warnings. */
void lw_page_item(lw_page *page, const char *format, ...) LW_PRINTF(2, 3);
void lw_page_warning(lw_page *page, const char *format, ...) LW_PRINTF(2, 3);

/* Lines as a terminal would show them. */
void lw_page_code(lw_page *page, const char *lines);

/* Shows the table, and frees it. `name` is that of its file, without ".csv". */
void lw_page_table(lw_page *page, lw_table table, const char *name);

/* Likewise. Figures that follow one another stand side by side, as far as their widths allow. */
void lw_page_figure(lw_page *page, lw_figure *figure);

/* Appends the whole document, or sets out->failed. */
void lw_page_finish(lw_page *page, lw_text *out);
void lw_page_free(lw_page *page);

#endif
