#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/write/csv_field.h"
#include "report/markup.h"

enum { BAR_BLOCKS = 12, BAR_PIXELS = 110 };

static int64_t columns_of(const lw_table *table) {
    int64_t count = (int64_t)strlen(table->alignment);
    return LW_MAX(count, 1);
}

void lw_table_cell(lw_table *table, const char *format, ...) {
    lw_text cell = {0};
    LW_TEXT_FROM_ARGUMENTS(&cell, format);
    if (cell.failed ||
        !lw_reserve(&table->cells, &table->capacity, table->count + 1, sizeof(lw_cell))) {
        table->failed = true;
        free(cell.data);
        return;
    }
    table->cells[table->count++] = (lw_cell){LW_CELL_TEXT, cell.data};
}

void lw_table_header(lw_table *table, const char *titles) {
    for (;; titles++) {
        int length = (int)strcspn(titles, "|");
        lw_table_cell(table, "%.*s", length, titles);
        titles += length;
        if (!*titles) return;
    }
}

void lw_table_column(lw_table *table, char alignment, const char *title) {
    lw_text_append(&table->own_alignment, &alignment, 1);
    table->failed |= table->own_alignment.failed;
    table->alignment = table->failed ? "l" : table->own_alignment.data;
    lw_table_cell(table, "%s", title);
}

static void describe_last(lw_table *table, int kind, double value, double spread) {
    if (table->failed) return;
    lw_cell *cell = &table->cells[table->count - 1];
    *cell = (lw_cell){kind, cell->text, value, spread};
}

void lw_table_figure(lw_table *table, double value, double spread, int decimals) {
    if (isnan(value))
        lw_table_cell(table, "-");
    else if (isnan(spread))
        lw_table_cell(table, "%.*f", decimals, value);
    else
        lw_table_cell(table, "%.*f ± %.*f", decimals, value, decimals, spread);
    describe_last(table, LW_CELL_FIGURE, value, spread);
}

void lw_table_estimate(lw_table *table, double value, double error, int decimals) {
    lw_table_figure(table, value, error, decimals);
    if (!table->failed) table->cells[table->count - 1].is_error = true;
}

void lw_table_flag(lw_table *table, char sign) {
    if (!table->failed && table->count > 0) table->cells[table->count - 1].flag = sign;
}

void lw_table_bar(lw_table *table, double share) {
    static const char block[] = "█", bar[] = "████████████";
    share = fmin(fmax(share, 0), 1);
    lw_table_cell(table, "%.*s", (int)(lround(BAR_BLOCKS * share) * strlen(block)), bar);
    describe_last(table, LW_CELL_BAR, share, NAN);
}

void lw_table_mark(lw_table *table) {
    if (table->failed || table->count == 0) return;
    int64_t last = table->count - 1;
    table->cells[last - last % columns_of(table)].marked = true;
}

void lw_table_record(lw_table *table, const json_t *record, const lw_table_field *fields) {
    for (const lw_table_field *field = fields; field->title; field++) {
        const json_t *value = lw_json_at(record, "%s", field->path);
        double number = lw_json_number(value);
        if (field->hidden) continue;
        if (field->is_text)
            lw_table_cell(table, "%s", json_is_string(value) ? json_string_value(value) : "-");
        else if (field->format)
            lw_table_cell(table, isnan(number) ? "-" : field->format, number);
        else
            lw_table_figure(table, number, NAN, field->decimals);
    }
}

lw_table lw_table_of(const json_t *records, const lw_table_field *fields) {
    lw_table table = {0};
    for (const lw_table_field *field = fields; field->title; field++)
        if (!field->hidden) lw_table_column(&table, field->is_text ? 'l' : 'r', field->title);
    LW_JSON_EACH(i, record, records) lw_table_record(&table, record, fields);
    return table;
}

void lw_table_free(lw_table *table) {
    for (int64_t i = 0; i < table->count; i++) free(table->cells[i].text);
    free(table->own_alignment.data);
    free(table->cells);
    *table = (lw_table){0};
}

/* Puts the cell's printable form in `shown`, and returns its length in characters. */
static int64_t show(const lw_cell *cell, lw_text *shown) {
    shown->length = 0;
    if (cell->flag) lw_text_format(shown, "%c ", cell->flag);
    lw_text_printable(shown, cell->text);
    return shown->failed ? 0 : lw_markup_length(shown->data);
}

void lw_table_text(const lw_table *table, lw_text *out) {
    int64_t columns = columns_of(table), *widths = calloc(columns, sizeof *widths);
    int64_t owed = 0; /* blanks are written only when something follows them */
    LW_LOCAL_TEXT(shown);
    for (int64_t i = 0; widths && i < table->count; i++) {
        int64_t width = show(&table->cells[i], &shown);
        widths[i % columns] = LW_MAX(widths[i % columns], width);
    }
    for (int64_t i = 0; widths && i < table->count; i++) {
        int64_t column = i % columns, slack = widths[column] - show(&table->cells[i], &shown);
        bool right = table->alignment[column] == 'r';
        if (right) owed += slack;
        if (shown.length > 0 && !shown.failed) {
            lw_text_format(out, "%*s%s", (int)owed, "", shown.data);
            owed = 0;
        }
        owed += (right ? 0 : slack) + 2;
        if (column == columns - 1) {
            lw_text_format(out, "\n");
            owed = 0;
        }
    }
    out->failed |= !widths || table->failed || shown.failed;
    free(widths);
}

void lw_table_print(lw_table table, lw_text *out) {
    lw_table_text(&table, out);
    lw_table_free(&table);
}

static void html_content(const lw_cell *cell, lw_text *out) {
    const char *spread = cell->kind == LW_CELL_FIGURE ? strchr(cell->text, ' ') : NULL;
    if (cell->flag) lw_text_format(out, "<b>%c</b> ", cell->flag);
    if (cell->kind == LW_CELL_BAR)
        lw_text_format(out, "<span class=\"bar\" style=\"width:%.0fpx\"></span>",
                       BAR_PIXELS * cell->value);
    else if (spread)
        lw_text_format(out, "%.*s<small>%s</small>", (int)(spread - cell->text), cell->text,
                       spread);
    else
        lw_markup_text(out, cell->text);
}

void lw_table_html(const lw_table *table, lw_text *out) {
    int64_t columns = columns_of(table);
    lw_text_format(out, "<table><thead>\n");
    for (int64_t i = 0; i < table->count; i++) {
        const char *tag = i < columns ? "th" : "td";
        if (i % columns == 0)
            lw_text_format(out, "<tr%s>", table->cells[i].marked ? " class=\"marked\"" : "");
        lw_text_format(out, "<%s%s>", tag,
                       table->alignment[i % columns] == 'r' ? " class=\"r\"" : "");
        html_content(&table->cells[i], out);
        lw_text_format(out, "</%s>%s%s", tag, i % columns == columns - 1 ? "</tr>\n" : "",
                       i == columns - 1 ? "</thead><tbody>\n" : "");
    }
    lw_text_format(out, "</tbody></table>");
    out->failed |= table->failed;
}

static void csv_figure(double value, lw_text *out) {
    if (!isnan(value)) lw_number_format(out, value, false);
}

/* `spreads` names the column of the spreads, or is NULL where there is none. */
static void csv_cell(const lw_cell *cell, bool is_header, const char *spreads, lw_text *out) {
    if (cell->kind == LW_CELL_FIGURE)
        csv_figure(cell->value, out);
    else
        lw_csv_text(out, cell->text);
    if (!spreads) return;
    lw_text_format(out, ",");
    if (is_header) {
        LW_LOCAL_TEXT(title);
        lw_text_format(&title, "%s %s", cell->text, spreads);
        lw_csv_text(out, title.data);
        out->failed |= title.failed;
    } else if (cell->kind == LW_CELL_FIGURE) {
        csv_figure(cell->spread, out);
    }
}

void lw_table_csv(const lw_table *table, lw_text *out) {
    int64_t columns = columns_of(table);
    struct {
        bool bars;
        const char *spreads;
    } *holds = calloc(columns, sizeof *holds);
    out->failed |= !holds || table->failed;
    for (int64_t i = 0; holds && i < table->count; i++) {
        const lw_cell *cell = &table->cells[i];
        holds[i % columns].bars |= cell->kind == LW_CELL_BAR;
        if (cell->kind == LW_CELL_FIGURE && !isnan(cell->spread))
            holds[i % columns].spreads = cell->is_error ? "se" : "sd";
    }
    const char *gap = "";
    for (int64_t i = 0; holds && i < table->count; i++) {
        if (!holds[i % columns].bars) {
            lw_text_format(out, "%s", gap);
            csv_cell(&table->cells[i], i < columns, holds[i % columns].spreads, out);
            gap = ",";
        }
        if (i % columns < columns - 1) continue;
        lw_text_format(out, "\n");
        gap = "";
    }
    free(holds);
}
