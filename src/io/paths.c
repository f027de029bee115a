#include "io/paths.h"

#include <dirent.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

bool lw_path_stat(const char *path, struct stat *about) {
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, about) : stat(path, about)) == 0;
}

bool lw_path_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

const char *lw_path_split(lw_pool *pool, const char *name, const char **key) {
    struct stat about;
    char *path = lw_pool_format(pool, "%s", name);
    *key = NULL;
    if (!path || lw_path_stat(path, &about)) return path;
    for (char *colon = path; (colon = strchr(colon, ':')); *colon++ = ':') {
        *colon = '\0';
        if (!lw_path_stat(path, &about)) continue;
        *key = colon[1] ? colon + 1 : NULL;
        break;
    }
    return path;
}

const char *lw_path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static size_t without(const char *path, size_t length, const char *endings) {
    for (size_t tail; (tail = strcspn(endings, " ")); endings += tail + (endings[tail] == ' '))
        if (length > tail && strncasecmp(path + length - tail, endings, tail) == 0)
            return length - tail;
    return length;
}

size_t lw_path_stem_length(const char *path, const char *extensions) {
    return without(path, without(path, strlen(path), ".gz"), extensions);
}

bool lw_path_has_extension(const char *path, const char *extensions) {
    return lw_path_stem_length(path, extensions) < lw_path_stem_length(path, "");
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strncmp(entry->d_name, "~$", 2) != 0;
}

static int naturally(const struct dirent **a, const struct dirent **b) {
    return lw_natural_compare((*a)->d_name, (*b)->d_name);
}

lw_status lw_folder_list(const char *path, lw_pool *pool, lw_names *files, lw_error *err) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, naturally);
    if (count < 0) return lw_fail_system(err, path, "read the folder");
    const char **paths = LW_NEW(pool, const char *, count);
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        if (paths) paths[i] = lw_pool_format(pool, "%s%s%s", path, slash, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    *files = (lw_names){paths, count};
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}
