#include "report/page.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "report/markup.h"

static const char style[] = {
#include "page.css.inc"
};
static const char script[] = {
#include "page.js.inc"
};

/* Things of one kind that follow one another share an element; their end tag tells the kind. */
static const char end_items[] = "</ul>\n", end_warnings[] = "</ul>\n\n", end_figures[] = "</div>\n";

static void enter(lw_page *page, const char *opening, const char *closing) {
    if (page->closing == closing) return;
    lw_text_format(&page->body, "%s%s", page->closing ? page->closing : "", opening);
    page->closing = closing;
}

static void end_section(lw_page *page) {
    enter(page, "", NULL);
    if (page->folded) lw_text_format(&page->body, "</details>\n");
    page->folded = false;
}

void lw_page_add(lw_page *page, lw_page_element element, const char *format, ...) {
    static const struct {
        const char *opening, *closing, *list, *list_end;
    } tags[] = {
        [LW_PAGE_TITLE] = {"", ""},
        [LW_PAGE_VERDICT] = {"<p class=\"verdict\">", "</p>\n", ""},
        [LW_PAGE_HEADING] = {"<h2>", "</h2>\n"},
        [LW_PAGE_FOLD] = {"<details><summary>", "</summary>\n"},
        [LW_PAGE_SUBHEADING] = {"<h3>", "</h3>\n", ""},
        [LW_PAGE_PARAGRAPH] = {"<p>", "</p>\n", ""},
        [LW_PAGE_ITEM] = {"<li>", "</li>\n", "<ul>\n", end_items},
        [LW_PAGE_WARNING] = {"<li>", "</li>\n", "<ul class=\"warnings\">\n", end_warnings},
    };
    if (page->section && (element == LW_PAGE_HEADING || element == LW_PAGE_FOLD))
        element = LW_PAGE_SUBHEADING;
    lw_text *out = element == LW_PAGE_TITLE ? &page->title : &page->body;
    if (element == LW_PAGE_TITLE) out->length = 0;
    if (element == LW_PAGE_HEADING || element == LW_PAGE_FOLD) end_section(page);
    if (tags[element].list) enter(page, tags[element].list, tags[element].list_end);
    page->folded |= element == LW_PAGE_FOLD;
    LW_LOCAL_TEXT(text);
    LW_TEXT_FROM_ARGUMENTS(&text, format);
    lw_text_format(out, "%s", tags[element].opening);
    lw_markup_text(out, text.failed ? "" : text.data);
    lw_text_format(out, "%s", tags[element].closing);
    out->failed |= text.failed;
}

void lw_page_code(lw_page *page, const char *lines) {
    enter(page, "", NULL);
    lw_text_format(&page->body, "<pre>");
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        lw_markup_text(&page->body, lw_pool_format(&page->pool, "%.*s", length, lines));
        lw_text_format(&page->body, "\n");
        lines += length + (lines[length] == '\n');
    }
    lw_text_format(&page->body, "</pre>\n");
}

static bool has_part(const lw_page *page, const char *name) {
    for (int64_t i = 0; i < page->count; i++)
        if (strcmp(page->parts[i].name, name) == 0) return true;
    return false;
}

/* The name may come from a user's layer, so only its ASCII letters and digits reach the file's. */
static lw_page_part *add_part(lw_page *page, const char *words, const char *extension) {
    char stem[64];
    int length = 0;
    if (page->section) words = lw_pool_format(&page->pool, "%.24s %s", page->section, words);
    for (const char *at = words; at && *at && length < LW_COUNT(stem) - 1; at++) {
        if (*at > 0 && isalnum((unsigned char)*at))
            stem[length++] = *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at;
        else if (length > 0 && stem[length - 1] != '-')
            stem[length++] = '-';
    }
    stem[length - (length > 0 && stem[length - 1] == '-')] = '\0';
    const char *base = *stem ? stem : "part";
    const char *name = lw_pool_format(&page->pool, "%s.%s", base, extension);
    for (int copy = 2; name && has_part(page, name); copy++)
        name = lw_pool_format(&page->pool, "%s-%d.%s", base, copy, extension);
    if (!name || !lw_reserve(&page->parts, &page->capacity, page->count + 1, sizeof *page->parts)) {
        page->body.failed = true;
        return NULL;
    }
    page->parts[page->count] = (lw_page_part){name};
    return &page->parts[page->count++];
}

static void add_table(lw_page *page, const lw_table *table, const char *name) {
    lw_text *out = &page->body;
    lw_page_part *part = add_part(page, name ? name : "table", "csv");
    if (!part) return;
    lw_table_csv(table, &part->content);
    enter(page, "", NULL);
    lw_text_format(out, "<div class=\"table\"><div class=\"scroll\" tabindex=\"0\">");
    lw_table_html(table, out);
    lw_text_format(out,
                   "</div><a class=\"save\" download=\"%s\" "
                   "href=\"data:text/csv;charset=utf-8;base64,",
                   part->name);
    lw_markup_base64(out, part->content.data, part->content.length);
    lw_text_format(out, "\">Save CSV</a></div>\n");
    out->failed |= part->content.failed;
}

static void add_figure(lw_page *page, const lw_figure *figure) {
    lw_text *out = &page->body;
    const char *words = figure->name ? figure->name : figure->title;
    lw_page_part *part = add_part(page, words ? words : "figure", "svg");
    if (!part) return;
    lw_figure_svg(figure, &part->content);
    enter(page, "<div class=\"figures\">\n", end_figures);
    lw_text_format(out, "<figure class=\"%s\" data-file=\"%s\">",
                   figure->legend_only                         ? "legend"
                   : figure->width > 600                       ? "wide"
                   : figure->width > 0 && figure->width <= 300 ? "small"
                   : figure->width > 0 && figure->width <= 380 ? "third"
                                                               : "half",
                   part->name);
    lw_text_append(out, part->content.data, part->content.length);
    if (figure->caption) {
        lw_text_format(out, "<figcaption>");
        lw_markup_text(out, figure->caption);
        lw_text_format(out, "</figcaption>");
    }
    lw_text_format(out, "</figure>\n");
    out->failed |= part->content.failed;
}

void lw_page_table(lw_page *page, lw_table table, const char *name) {
    add_table(page, &table, name);
    lw_table_free(&table);
}

void lw_page_figure(lw_page *page, lw_figure *figure) {
    add_figure(page, figure);
    lw_figure_free(figure);
}

void lw_page_finish(lw_page *page, lw_text *out) {
    const char *title = page->title.data ? page->title.data : "layerwise";
    end_section(page);
    lw_text_format(out,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                   "<link rel=\"icon\" href=\"data:,\">\n<title>%s</title>\n<style>\n%s</style>\n"
                   "</head>\n<body>\n<main>\n<h1>%s</h1>\n",
                   title, style, title);
    lw_text_append(out, page->body.data, page->body.length);
    lw_text_format(out,
                   "<footer>Made by layerwise " LW_VERSION "</footer>\n</main>\n"
                   "<script>\n%s</script>\n</body>\n</html>\n",
                   script);
    out->failed |= page->title.failed || page->body.failed || page->pool.failed;
}

void lw_page_free(lw_page *page) {
    for (int64_t i = 0; i < page->count; i++) free(page->parts[i].content.data);
    free(page->parts);
    free(page->title.data);
    free(page->body.data);
    lw_pool_free(&page->pool);
    *page = (lw_page){0};
}
