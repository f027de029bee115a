/* A folder as layers: its files of the kinds that are read, in natural order. */
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "io/reading.h"

enum { FILE_LIMIT = 10000 };

/* Hidden files, and the locks that office programs leave, are nobody's data. */
static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strncmp(entry->d_name, "~$", 2) != 0;
}

static int naturally(const struct dirent **a, const struct dirent **b) {
    return lw_natural_compare((*a)->d_name, (*b)->d_name);
}

static bool may_be_layer(const char *path, const char *name) {
    struct stat about;
    size_t length = strlen(name), stem = lw_stem_length(name);
    bool known = (stem < length && strcmp(name + stem, ".gz") != 0) || strstr(name, "-ubyte") ||
                 strstr(name, ".idx") || lw_glob_matches("*.pt", name) ||
                 lw_glob_matches("*.pth", name) || lw_glob_matches("*.pkl", name);
    return known && strncasecmp(name, "readme", 6) != 0 && stat(path, &about) == 0 &&
           !S_ISDIR(about.st_mode);
}

static lw_status add_file(lw_reading *reading, const char *path, lw_error *err) {
    lw_item item = {0};
    bool shared = false;
    LW_TRY(lw_source_open(reading, path, &item.source, err));
    for (const lw_item *other = reading->beside; other < reading->beside + reading->beside_count;
         other++) {
        if (other->source == item.source && !other->key) return LW_OK;
        shared |= other->source == item.source;
    }
    lw_status status = item.source->format ? lw_entries_add_layers(reading, item, err)
                                           : lw_columns_add_layer(reading, item, err);
    /* The labels' file need hold no layer. If it is faulty, reading the labels will say so. */
    return shared && status == LW_ERR_DATA && err->line == 0 ? LW_OK : status;
}

lw_status lw_folder_add_layers(lw_reading *reading, const char *path, lw_error *err) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, naturally);
    if (count < 0) return lw_fail_system(err, path, "read the folder");
    lw_status status = LW_OK;
    if (count > FILE_LIMIT)
        status = lw_fail_in(err, LW_ERR_DATA, path,
                            "the folder has more than %d files, and each would be a layer; stack "
                            "files that are samples into one array",
                            FILE_LIMIT);
    int64_t before = reading->layer_count, skipped = 0;
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/", *example = NULL;
    for (int i = 0; i < count; i++) {
        const char *file =
            lw_pool_format(&reading->pool, "%s%s%s", path, slash, entries[i]->d_name);
        if (status == LW_OK && !file) status = lw_fail_memory(err);
        if (status == LW_OK && may_be_layer(file, entries[i]->d_name))
            status = add_file(reading, file, err);
        else if (skipped++ == 0)
            example = file;
        free(entries[i]);
    }
    free(entries);
    LW_TRY(status);
    if (reading->layer_count == before)
        return lw_fail_in(err, LW_ERR_DATA, path,
                          "the folder has no file of layers (.npy, .npz, .safetensors, .mat, .h5, "
                          ".csv, ...); folders inside it are not searched");
    if (skipped == 0) return LW_OK;
    return lw_reading_note(
        reading,
        skipped == 1 ? lw_json_format("skipped %s, which is no array file", example)
                     : lw_json_format("skipped %s and %" PRId64 " more that are no array files",
                                      example, skipped - 1),
        err);
}
