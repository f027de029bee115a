/* Labels and features may share a file, which may be a pipe, so each is opened and parsed once. */
#include "io/reader.h"

#include <strings.h>

lw_status lw_reader_open(lw_reader *reader, const char *path, lw_input_file **source,
                         lw_error *err) {
    struct stat about;
    if (!lw_path_stat(path, &about)) return lw_fail_system(err, path, "open the file");
    if (S_ISDIR(about.st_mode))
        return lw_fail_in(err, LW_ERR_DATA, path, "this is a folder; name one file in it");
    for (int64_t i = 0; i < reader->source_count; i++) {
        *source = reader->sources[i];
        if ((*source)->device == about.st_dev && (*source)->inode == about.st_ino) return LW_OK;
    }
    lw_input_file *made = *source = LW_NEW(&reader->pool, lw_input_file, 1);
    if (!made || !lw_reserve(&reader->sources, &reader->source_capacity, reader->source_count + 1,
                             sizeof made))
        return lw_fail_memory(err);
    *made = (lw_input_file){about.st_dev, about.st_ino};
    LW_TRY(lw_bytes_read(path, &made->bytes, err));
    made->format = lw_format_of(made->bytes);
    reader->sources[reader->source_count++] = made;
    return LW_OK;
}

lw_status lw_reader_add(lw_reader *reader, lw_input_file *source, lw_array *array, lw_error *err) {
    if (!lw_reserve(&reader->layers, &reader->layer_capacity, reader->layer_count + 1,
                    sizeof(lw_read_item))) {
        lw_array_free(array);
        return lw_fail_memory(err);
    }
    reader->layers[reader->layer_count++] = (lw_read_item){source, array->key, array};
    return LW_OK;
}

const char *lw_value_for(lw_string_list terms, const char *file, const char *key,
                         const char *name) {
    const char *general = NULL, *named = NULL;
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
            lw_glob_matches(term, lw_path_base(file)) || lw_glob_matches(term, key) ||
            lw_glob_matches(term, name)) {
            named = equals + 1;
            terms.used[i] = true;
        }
        *equals = '=';
    }
    return named ? named : general;
}

static bool recurs(const lw_array *column, int64_t row) {
    const char *const *texts = column->data;
    for (int64_t i = row + 1; texts[row] && i < column->rows; i++)
        if (texts[i] && strcmp(texts[i], texts[row]) == 0) return true;
    return false;
}

/* Among words alone, a heading is one that does not come again. The layers' rows decide it, where
 * they are known; otherwise the word below it must be one that does. */
static lw_status has_heading(const lw_reader *reader, const lw_text_table *table, bool *headed,
                             lw_error *err) {
    int64_t rows = table->values->rows;
    bool once = true, classes = false;
    for (int64_t j = 0; rows > 1 && rows != reader->rows && once && j < table->values->columns &&
                        j < LW_SAMPLE_FEWEST;
         j++) {
        lw_array *column;
        LW_TRY(lw_text_table_strings(table, &j, 1, &column, err));
        once = !recurs(column, 0);
        classes |= rows == reader->rows + 1 || recurs(column, 1);
        lw_array_free(column);
    }
    *headed = once && classes;
    return LW_OK;
}

lw_status lw_reader_parse(lw_reader *reader, lw_input_file *source, lw_error *err) {
    lw_text_table *table = &source->table;
    if (table->values) return LW_OK;
    const lw_read_settings *settings = &reader->settings;
    const char *header = lw_value_for(reader->headers, source->bytes->file, NULL, NULL);
    lw_table_hints hints = {.header = header ? lw_header_word(header) : LW_HEADER_GUESS,
                            .names = reader->names.data};
    hints.named_csv = lw_glob_matches("*.[ctCT][sS][vV]*", source->bytes->file);
    if (settings->separator >= 0) hints.separator = ",;\t| \n"[settings->separator];
    if (settings->decimal >= 0) hints.decimal = ".,"[settings->decimal];
    bool headed = false;
    lw_status status = lw_text_table_read(source->bytes, &hints, table, err);
    if (status == LW_OK && table->layout.only_words)
        status = has_heading(reader, table, &headed, err);
    if (status == LW_OK && headed) {
        lw_text_table_free(table);
        hints.header = LW_HEADER_YES;
        status = lw_text_table_read(source->bytes, &hints, table, err);
        table->layout.doubtful_header = true;
    }
    if (status == LW_OK)
        lw_text_table_notes(table, &reader->notes);
    else
        lw_text_table_free(table);
    return status;
}

lw_header_choice lw_header_word(const char *word) {
    if (strcasecmp(word, "yes") == 0 || strcasecmp(word, "true") == 0) return LW_HEADER_YES;
    if (strcasecmp(word, "no") == 0 || strcasecmp(word, "false") == 0) return LW_HEADER_NO;
    return LW_HEADER_GUESS;
}
