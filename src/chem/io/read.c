/* From paths to molecules: folders, the choice of a reader, units and names. */
#include <inttypes.h>
#include <stdlib.h>

#include <layerwise/read.h>

#include "chem/io/read.h"
#include "data/layers.h"
#include "io/bytes.h"
#include "io/paths.h"

static const char TEXT_EXTENSIONS[] = ".xyz .extxyz .exyz .allxyz .sdf .sd .mol";
static const char ARRAY_EXTENSIONS[] = ".mat .npz .h5 .hdf5";

lw_span lw_molecule_stem(const char *path) {
    size_t end = lw_path_stem_length(path, TEXT_EXTENSIONS), start = 0;
    for (size_t i = 0; path[end] && i < end; i++)
        if (path[i] == '/' || path[i] == '\\') start = i + 1;
    return (lw_span){path + start, LW_MIN(end - start, 1 << 20)};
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

/* A molecule that has a file to itself goes by the file's name, and also answers to its own. */
static void give_names(lw_span name, int64_t first, lw_molecules *set) {
    bool alone = set->count == first + 1;
    int64_t source = set->text.length;
    lw_text_format(&set->text, "%.*s%c", (int)name.length, name.text, '\0');
    for (int64_t i = first; i < set->count && !set->text.failed; i++) {
        int64_t own = own_name(set, i);
        if (!own) own = title(set, i);
        if (!own && !alone) {
            own = set->text.length;
            lw_text_format(&set->text, "%.*s#%" PRId64 "%c", (int)name.length, name.text,
                           i - first + 1, '\0');
        }
        if (set->text.failed) return;
        set->records[i].source = source;
        set->records[i].name = alone ? source : own;
        set->records[i].alias = alone ? own : 0;
    }
}

/* A molfile's fourth line names its version; the oldest name none, but end as all do. */
static bool is_sdf(const char *text, int64_t length) {
    size_t head = LW_MIN(length, 1 << 12);
    return memmem(text, head, " V2000", 6) || memmem(text, head, " V3000", 6) ||
           memmem(text, head, "M  END", 6);
}

lw_status lw_parse_molecules(const char *text, int64_t length, const char *path, lw_molecules *set,
                             lw_error *err) {
    lw_lines lines = {text, text + length, path, lw_molecules_keep(set, path)};
    if (memchr(text, '\0', length))
        return lw_fail_in(err, LW_ERR_FORMAT, path,
                          "not an XYZ or SDF file in UTF-8; if it is in UTF-16, save it again");
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) lines.next += 3;
    int64_t before = set->count;
    lw_status status = (is_sdf(text, length) ? lw_parse_sdf : lw_parse_xyz)(&lines, set, err);
    free(lines.line.data);
    if (lines.line.failed || set->text.failed) return lw_fail_memory(err);
    if (status == LW_OK && set->count == before)
        return lw_fail_in(err, LW_ERR_FORMAT, path, "the file holds no molecule");
    return status;
}

static lw_status read_arrays(const char *path, int *units, lw_molecules *set, lw_error *err) {
    lw_layers *arrays;
    lw_options *options = lw_options_create();
    /* Ids are one more property of the molecules. */
    lw_status status = options ? lw_options_set(options, "id", "none", err) : lw_fail_memory(err);
    if (status == LW_OK) status = lw_layers_read(&path, 1, options, &arrays, err);
    lw_options_free(options);
    LW_TRY(status);
    bool flat = false;
    status = lw_unpack_molecules(arrays, path, &flat, set, err);
    lw_layers_free(arrays);
    if (flat || *units != LW_UNITS_USUAL) return status;
    *units = LW_BOHR_UNITS;
    lw_note(&set->notes, "%s: R is taken to be in Bohr, as in qm7.mat", path);
    return status;
}

static lw_status read_file(const char *path, lw_span name, lw_molecules *set, lw_error *err) {
    int units = set->reading.units;
    int64_t first = set->count, first_atom = set->atom_count;
    LW_LOCAL_ARRAY(bytes);
    bool arrays = lw_path_has_extension(path, ARRAY_EXTENSIONS);
    LW_TRY(arrays ? read_arrays(path, &units, set, err) : lw_bytes_read(path, &bytes, err));
    if (!arrays) LW_TRY(lw_parse_molecules(bytes->data, bytes->rows, path, set, err));
    if (units == LW_BOHR_UNITS) lw_molecules_from_bohr(set, first_atom);
    give_names(name, first, set);
    return LW_OK;
}

static lw_status read_folder(const char *path, lw_molecules *set, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_names files = {0};
    int64_t count = 0;
    LW_TRY(lw_folder_list(path, &pool, &files, err));
    for (int64_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        if (!lw_path_has_extension(file, TEXT_EXTENSIONS)) continue;
        LW_TRY(read_file(file, lw_molecule_stem(lw_path_base(file)), set, err));
        count++;
    }
    if (count) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, path, "the folder has no .xyz or .sdf file");
}

lw_status lw_molecules_read(const char *const *paths, int64_t count, const lw_options *options,
                            lw_molecules **molecules, lw_error *err) {
    LW_TRY(lw_molecules_begin(options, molecules, err));
    lw_status status = LW_OK;
    margins shared;
    bool namesakes = are_namesakes(paths, count, &shared);
    for (int64_t i = 0; status == LW_OK && i < count; i++) {
        lw_span name = lw_molecule_stem(lw_path_base(paths[i]));
        if (namesakes)
            name = (lw_span){paths[i] + shared.head,
                             LW_MIN(strlen(paths[i]) - shared.head - shared.tail, 1 << 20)};
        status = lw_path_is_folder(paths[i]) ? read_folder(paths[i], *molecules, err)
                                             : read_file(paths[i], name, *molecules, err);
    }
    return lw_molecules_finish(molecules, status, err);
}
