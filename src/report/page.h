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
    const char *section; /* while set, headings are of a lower rank, and files' names start so */
    lw_page_part *parts;
    int64_t count, capacity;
    lw_pool pool;
} lw_page;

typedef enum {
    LW_PAGE_TITLE,   /* the first thing on a page */
    LW_PAGE_VERDICT, /* the one sentence that a reader should take away, set large */
    LW_PAGE_HEADING,
    LW_PAGE_FOLD, /* a heading whose section is folded until the reader opens it */
    LW_PAGE_SUBHEADING,
    LW_PAGE_PARAGRAPH,
    LW_PAGE_ITEM, /* items that follow one another form a list, and so do warnings */
    LW_PAGE_WARNING,
} lw_page_element;

void lw_page_add(lw_page *page, lw_page_element element, const char *format, ...) LW_PRINTF(3, 4);

#define lw_page_title(page, ...) lw_page_add(page, LW_PAGE_TITLE, __VA_ARGS__)
#define lw_page_verdict(page, ...) lw_page_add(page, LW_PAGE_VERDICT, __VA_ARGS__)
#define lw_page_heading(page, ...) lw_page_add(page, LW_PAGE_HEADING, __VA_ARGS__)
#define lw_page_fold(page, ...) lw_page_add(page, LW_PAGE_FOLD, __VA_ARGS__)
#define lw_page_paragraph(page, ...) lw_page_add(page, LW_PAGE_PARAGRAPH, __VA_ARGS__)
#define lw_page_item(page, ...) lw_page_add(page, LW_PAGE_ITEM, __VA_ARGS__)
#define lw_page_warning(page, ...) lw_page_add(page, LW_PAGE_WARNING, __VA_ARGS__)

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
