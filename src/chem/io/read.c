/* From paths to molecules: folders, the choice of a reader, units and names. */
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <layerwise/read.h>

#include "chem/io/parse.h"
#include "chem/io/read.h"
#include "data/layers.h"
#include "io/bytes.h"

static const char *const text_endings[] = {".xyz", ".extxyz", ".exyz", ".allxyz",
                                           ".sdf", ".sd",     ".mol",  NULL};
static const char *const array_endings[] = {".mat", ".npz", ".h5", ".hdf5", NULL};

static size_t less_ending(const char *name, size_t length, const char *const *endings) {
    for (; *endings; endings++) {
        size_t ending = strlen(*endings);
        if (length > ending && strncasecmp(name + length - ending, *endings, ending) == 0)
            return length - ending;
    }
    return length;
}

static size_t less_gz(const char *name) {
    return less_ending(name, strlen(name), (const char *[]){".gz", NULL});
}

static bool ends_in(const char *name, const char *const *endings) {
    return less_ending(name, less_gz(name), endings) < less_gz(name);
}

const char *lw_molecule_stem(const char *path, int *length) {
    size_t end = less_ending(path, less_gz(path), text_endings), start = 0;
    for (size_t i = 0; end < strlen(path) && i < end; i++)
        if (path[i] == '/' || path[i] == '\\') start = i + 1;
    *length = (int)LW_MIN(end - start, 1 << 20);
    return path + start;
}

static int64_t own_name(const lw_molecules *set, int64_t index) {
    static const char *const keys[] = {"name", "mol_id", "id", "title", "label"};
    if (set->records[index].name) return set->records[index].name;
    for (int i = 0; i < LW_COUNT(keys); i++) {
        const char *value = lw_molecule_property(set, index, keys[i]);
        if (value && *value) return value - set->text.data;
    }
    return 0;
}

/* A comment line serves as a name, unless it is there to hold numbers. */
static int64_t title(const lw_molecules *set, int64_t index) {
    double number;
    const char *comment = lw_molecule_property(set, index, "comment");
    bool usable = comment && !strchr(comment, ':') &&
                  !(strchr(comment, '.') && lw_parse_number(comment, &number));
    return usable ? comment - set->text.data : 0;
}

/* The part of a path that names its molecules. */
typedef struct {
    const char *start;
    int length;
} label;

static label stem_of(const char *path) {
    label stem;
    const char *slash = strrchr(path, '/');
    stem.start = lw_molecule_stem(slash ? slash + 1 : path, &stem.length);
    return stem;
}

/* The lengths of what all paths start and end with, in whole folders. */
typedef struct {
    size_t head, tail;
} margins;

/* Whether the paths differ only in their folders, as runs/a/xtbopt.xyz and runs/b/xtbopt.xyz do. */
static bool are_namesakes(const char *const *paths, int64_t count, margins *shared) {
    if (count < 2) return false;
    size_t first = strlen(paths[0]), shortest = first, head = first, tail = first;
    for (int64_t i = 1; i < count; i++) {
        size_t length = strlen(paths[i]), same = 0;
        while (same < head && paths[i][same] == paths[0][same]) same++;
        head = same;
        tail = LW_MIN(tail, length);
        for (same = 0; same < tail && paths[i][length - 1 - same] == paths[0][first - 1 - same];)
            same++;
        tail = same;
        shortest = LW_MIN(shortest, length);
    }
    while (head && paths[0][head - 1] != '/') head--;
    while (tail && paths[0][first - tail] != '/') tail--;
    *shared = (margins){head, tail};
    return tail > 0 && head + tail < shortest;
}

static label own_folder(const char *path, margins shared) {
    return (label){path + shared.head,
                   (int)LW_MIN(strlen(path) - shared.head - shared.tail, 1 << 20)};
}

/* A molecule that has a file to itself goes by the file's name, and also answers to its own. */
static void give_names(label name, int64_t first, lw_molecules *set) {
    bool alone = set->count == first + 1;
    int64_t source = set->text.length;
    lw_text_format(&set->text, "%.*s%c", name.length, name.start, '\0');
    for (int64_t i = first; i < set->count && !set->text.failed; i++) {
        int64_t own = own_name(set, i);
        if (!own) own = title(set, i);
        if (!own && !alone) {
            own = set->text.length;
            lw_text_format(&set->text, "%.*s#%" PRId64 "%c", name.length, name.start, i - first + 1,
                           '\0');
        }
        if (set->text.failed) return;
        set->records[i].source = source;
        set->records[i].name = alone ? source : own;
        set->records[i].alias = alone ? own : 0;
    }
}

static lw_status read_text(const char *path, lw_molecules *set, lw_error *err) {
    lw_array *bytes;
    LW_TRY(lw_bytes_read(path, &bytes, err));
    lw_status status = lw_parse_molecules(bytes->data, bytes->rows, path, set, err);
    lw_array_free(bytes);
    return status;
}

static lw_status read_arrays(const char *path, int *units, lw_molecules *set, lw_error *err) {
    lw_layers *arrays;
    LW_TRY(lw_layers_read(&path, 1, NULL, &arrays, err));
    lw_status status = lw_unpack_molecules(arrays, path, set, err);
    lw_layers_free(arrays);
    if (*units != LW_UNITS_USUAL) return status;
    *units = LW_BOHR_UNITS;
    lw_note(&set->notes, "%s: R is taken to be in Bohr, as in qm7.mat", path);
    return status;
}

static lw_status read_file(const char *path, label name, int units, lw_molecules *set,
                           lw_error *err) {
    int64_t first = set->count, first_atom = set->atom_count;
    LW_TRY(ends_in(path, array_endings) ? read_arrays(path, &units, set, err)
                                        : read_text(path, set, err));
    if (units == LW_BOHR_UNITS) lw_molecules_from_bohr(set, first_atom);
    give_names(name, first, set);
    return LW_OK;
}

static int is_molecule_file(const struct dirent *entry) {
    return entry->d_name[0] != '.' && ends_in(entry->d_name, text_endings);
}

static int naturally(const struct dirent **a, const struct dirent **b) {
    return lw_natural_compare((*a)->d_name, (*b)->d_name);
}

static lw_status read_folder(const char *path, int units, lw_molecules *set, lw_error *err) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_molecule_file, naturally);
    if (count < 0) return lw_fail_system(err, path, "read the folder");
    lw_status status =
        count ? LW_OK : lw_fail_in(err, LW_ERR_DATA, path, "the folder has no .xyz or .sdf file");
    lw_text file = {0};
    for (int i = 0; i < count; i++) {
        file.length = 0;
        lw_text_format(&file, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                       entries[i]->d_name);
        if (status == LW_OK)
            status = file.failed ? lw_fail_memory(err)
                                 : read_file(file.data, stem_of(file.data), units, set, err);
        free(entries[i]);
    }
    free(entries);
    free(file.data);
    return status;
}

lw_status lw_molecules_read(const char *const *paths, int64_t count, const lw_options *options,
                            lw_molecules **molecules, lw_error *err) {
    int units;
    LW_TRY(lw_molecules_begin(options, &units, molecules, err));
    lw_status status = LW_OK;
    margins shared;
    bool namesakes = are_namesakes(paths, count, &shared);
    for (int64_t i = 0; status == LW_OK && i < count; i++) {
        struct stat about;
        bool folder = stat(paths[i], &about) == 0 && S_ISDIR(about.st_mode);
        label name = namesakes ? own_folder(paths[i], shared) : stem_of(paths[i]);
        status = folder ? read_folder(paths[i], units, *molecules, err)
                        : read_file(paths[i], name, units, *molecules, err);
    }
    return lw_molecules_finish(molecules, status, units, err);
}
