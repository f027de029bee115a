/* The files of a reading. Labels and features may share one, which may be a pipe, so each is opened
 * and parsed once. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "data/cells.h"
#include "io/reading.h"

static bool find_file(const char *path, struct stat *about) {
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, about) : stat(path, about)) == 0;
}

const char *lw_split_name(lw_pool *pool, const char *name, const char **key) {
    struct stat about;
    char *path = lw_pool_format(pool, "%s", name);
    *key = NULL;
    if (!path || find_file(path, &about)) return path;
    for (char *colon = path; (colon = strchr(colon, ':')); *colon++ = ':') {
        *colon = '\0';
        if (!find_file(path, &about)) continue;
        *key = colon[1] ? colon + 1 : NULL;
        break;
    }
    return path;
}

lw_status lw_source_open(lw_reading *reading, const char *path, lw_source **source, lw_error *err) {
    struct stat about;
    if (!find_file(path, &about)) return lw_fail_system(err, path, "open the file");
    if (S_ISDIR(about.st_mode))
        return lw_fail_in(err, LW_ERR_DATA, path, "this is a folder; name one file in it");
    for (int64_t i = 0; i < reading->source_count; i++) {
        *source = reading->sources[i];
        if ((*source)->device == about.st_dev && (*source)->inode == about.st_ino) return LW_OK;
    }
    lw_source *made = *source = LW_NEW(&reading->pool, lw_source, 1);
    if (!made || !lw_reserve(&reading->sources, &reading->source_capacity,
                             reading->source_count + 1, sizeof made))
        return lw_fail_memory(err);
    *made = (lw_source){about.st_dev, about.st_ino};
    LW_TRY(lw_bytes_read(path, &made->bytes, err));
    made->format = lw_format_of(made->bytes);
    reading->sources[reading->source_count++] = made;
    return LW_OK;
}

lw_status lw_reading_note(lw_reading *reading, json_t *sentence, lw_error *err) {
    if (sentence) lw_note(&reading->notes, "%s", json_string_value(sentence));
    json_decref(sentence);
    return sentence ? LW_OK : lw_fail_memory(err);
}

lw_status lw_reading_add(lw_reading *reading, lw_source *source, lw_array *array, lw_error *err) {
    if (!lw_reserve(&reading->layers, &reading->layer_capacity, reading->layer_count + 1,
                    sizeof(lw_item))) {
        lw_array_free(array);
        return lw_fail_memory(err);
    }
    reading->layers[reading->layer_count++] = (lw_item){source, array->key, array};
    return LW_OK;
}

const char *lw_value_for(lw_string_list terms, const char *file, const char *key,
                         const char *name) {
    const char *general = NULL, *named = NULL, *slash = strrchr(file, '/');
    lw_phrase title = lw_array_title(&(lw_array){.file = file, .key = key}, "");
    for (int64_t i = 0; i < terms.count; i++) {
        char *term = terms.items[i], *equals = strrchr(term, '=');
        if (!equals) {
            general = term;
            terms.used[i] = true;
            continue;
        }
        *equals = '\0';
        size_t length = strlen(term);
        bool in_folder = length && strncmp(file, term, length) == 0 &&
                         (file[length] == '/' || term[length - 1] == '/');
        if (in_folder || lw_glob_matches(term, file) || lw_glob_matches(term, title.text) ||
            lw_glob_matches(term, slash ? slash + 1 : NULL) || lw_glob_matches(term, key) ||
            lw_glob_matches(term, name)) {
            named = equals + 1;
            terms.used[i] = true;
        }
        *equals = '=';
    }
    return named ? named : general;
}

static bool recurs(const lw_cells *cells, int64_t row) {
    const char *text = lw_cells_text(cells, row, 0);
    for (int64_t i = row + 1; text && i < cells->array->rows; i++)
        if (lw_cells_text(cells, i, 0) && strcmp(lw_cells_text(cells, i, 0), text) == 0)
            return true;
    return false;
}

/* Among words alone, a heading is one that does not come again. The layers' rows settle it, where
 * they are known; otherwise the word below it must be one that does. */
static lw_status has_heading(const lw_reading *reading, const lw_sheet *sheet, bool *headed,
                             lw_error *err) {
    int64_t rows = sheet->values->rows;
    bool once = true, classes = false;
    for (int64_t j = 0; rows > 1 && rows != reading->rows && once && j < sheet->values->columns &&
                        j < LW_SAMPLE_FEWEST;
         j++) {
        lw_array *column;
        LW_TRY(lw_sheet_text(sheet, &j, 1, &column, err));
        lw_cells cells = {column, column->data};
        once = !recurs(&cells, 0);
        classes |= rows == reading->rows + 1 || recurs(&cells, 1);
        lw_array_free(column);
    }
    *headed = once && classes;
    return LW_OK;
}

/* A spreadsheet's row of totals would otherwise pass for a sample. */
static bool ends_in_totals(const lw_sheet *sheet) {
    static const char *const words[] = {"total", "totals", "grand total", "sum", "mean", NULL};
    const lw_place *row = sheet->places + sheet->place_count - 1;
    while (row->column > 0) row--;
    lw_span first;
    return sheet->values->columns > 1 && lw_field_cut(&sheet->layout.body, row->at, &first) &&
           lw_field_is_among(first, words);
}

static lw_status note_layout(lw_reading *reading, const lw_sheet *sheet, bool guessed,
                             lw_error *err) {
    const lw_layout *layout = &sheet->layout;
    const char *file = sheet->values->file;
    if (layout->skipped)
        LW_TRY(lw_reading_note(reading,
                               lw_json_format("%s: the data starts on line %" PRId64
                                              ", below a title or remarks",
                                              file, layout->body.line),
                               err));
    if (ends_in_totals(sheet))
        LW_TRY(lw_reading_note(reading,
                               lw_json_format("%s: line %" PRId64
                                              " is read as data; remove it if it sums up the rest",
                                              file, sheet->values->lines[sheet->values->rows - 1]),
                               err));
    if (!layout->numeric_header && !guessed) return LW_OK;
    return lw_reading_note(reading,
                           lw_json_format("%s: took line %" PRId64
                                          " for a header; --header no reads it as data",
                                          file, layout->header.line),
                           err);
}

lw_status lw_source_parse(lw_reading *reading, lw_source *source, lw_error *err) {
    lw_sheet *sheet = &source->sheet;
    if (sheet->values) return LW_OK;
    const lw_read_settings *settings = &reading->settings;
    const char *header = lw_value_for(reading->headers, source->bytes->file, NULL, NULL);
    lw_table_hints hints = {.header = header ? lw_header_word(header) : LW_HEADER_GUESS,
                            .names = reading->names.data};
    hints.named_csv = lw_glob_matches("*.[ctCT][sS][vV]*", source->bytes->file);
    if (settings->separator >= 0) hints.separator = ",;\t| \n"[settings->separator];
    if (settings->decimal >= 0) hints.decimal = ".,"[settings->decimal];
    bool headed = false;
    lw_status status = lw_sheet_read(source->bytes, &hints, sheet, err);
    if (status == LW_OK && sheet->layout.only_words)
        status = has_heading(reading, sheet, &headed, err);
    if (status == LW_OK && headed) {
        lw_sheet_free(sheet);
        hints.header = LW_HEADER_YES;
        status = lw_sheet_read(source->bytes, &hints, sheet, err);
    }
    if (status == LW_OK) return note_layout(reading, sheet, headed, err);
    lw_sheet_free(sheet);
    return status;
}

lw_header_choice lw_header_word(const char *word) {
    if (strcasecmp(word, "yes") == 0 || strcasecmp(word, "true") == 0) return LW_HEADER_YES;
    if (strcasecmp(word, "no") == 0 || strcasecmp(word, "false") == 0) return LW_HEADER_NO;
    return LW_HEADER_GUESS;
}
