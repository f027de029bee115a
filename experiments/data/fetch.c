#include "experiments/data/fetch.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "experiments/data/catalogue.h"
#include "experiments/data/folder.h"
#include "experiments/data/programs.h"
#include "io/write/make_folder.h"
#include "io/write/output.h"

typedef struct {
    const char *data, *mirror;
} settings;

const lw_setting lw_data_list_table[] = {
    {"data", LW_SET_STRING, offsetof(settings, data), "DIR", NULL,
     "the folder of data sets (default: ~/.cache/layerwise/data)"},
    {0},
};

const lw_setting lw_fetch_table[] = {
    {"folder", LW_SET_GROUP, .group = lw_data_list_table},
    {"mirror", LW_SET_STRING, offsetof(settings, mirror), "URL", NULL,
     "ask this server, which is laid out as that folder, and not the publishers"},
    {0},
};

static bool begins_with(const char *path, const char *magic) {
    char head[16] = "";
    FILE *file = fopen(path, "re");
    bool found = file && fread(head, 1, strlen(magic), file) > 0 && strcmp(head, magic) == 0;
    if (file) fclose(file);
    return found;
}

/* `origin` is what a failure names, and `advice` ends its message. */
static lw_status check(const lw_published_file *file, const char *path, const char *origin,
                       const char *advice, lw_phrase *digest, lw_error *err) {
    LW_TRY(lw_sha256(path, digest, err));
    if (file->sha256 && strcmp(digest->text, file->sha256) != 0)
        return lw_fail_in(err, LW_ERR_DATA, origin,
                          "its SHA-256 begins %.16s, and that of the published file %.16s; %s",
                          digest->text, file->sha256, advice);
    if (!file->sha256 && !begins_with(path, file->magic))
        return lw_fail_in(err, LW_ERR_DATA, origin, "this is another kind of file than %s; %s",
                          file->path, advice);
    return LW_OK;
}

static lw_status download(const lw_published_file *file, const char *url, const char *path,
                          lw_job *job, lw_phrase *digest, lw_error *err) {
    lw_output output;
    LW_TRY(lw_output_open(&output, path, err));
    lw_job_stage(job, file->path, file->bytes);
    lw_status status =
        lw_download(url, file->sha256 ? file->bytes : 10 * file->bytes, output.stream, job, err);
    if (status == LW_OK && fflush(output.stream) != 0)
        status = lw_fail_system(err, path, "write the file");
    if (status == LW_OK)
        status = check(file, output.temporary, url,
                       "nothing was kept, so try again or name a --mirror", digest, err);
    return lw_output_close(&output, status, err);
}

/* Tries each address in turn, and leaves the one that served in `*url`. */
static lw_status download_any(const lw_published_file *file, const char *path, lw_job *job,
                              lw_pool *pool, const char **url, lw_phrase *digest, lw_error *err) {
    const char *mirror = ((const settings *)job->settings)->mirror;
    char *folder = lw_pool_format(pool, "%.*s", (int)(strrchr(path, '/') - path), path);
    *url = !mirror ? file->urls[0]
                   : lw_pool_format(pool, "%s%s%s", mirror,
                                    mirror[strlen(mirror) - 1] == '/' ? "" : "/", file->path);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_folder_make(folder, err));
    lw_status status = download(file, *url, path, job, digest, err);
    if (mirror || !file->urls[1] || (status != LW_ERR_IO && status != LW_ERR_DATA)) return status;
    return download(file, *url = file->urls[1], path, job, digest, err);
}

static lw_status fetch_file(const lw_published_set *set, const lw_published_file *file,
                            const char *folder, lw_job *job, lw_result *result, lw_error *err) {
    LW_LOCAL_POOL(pool);
    const char *path = lw_pool_format(&pool, "%s/%s", folder, file->path), *url = NULL;
    lw_phrase digest;
    if (!path) return lw_fail_memory(err);
    if (access(path, F_OK) == 0)
        LW_TRY(check(file, path, path, "it was left as it is, so move it away to fetch it anew",
                     &digest, err));
    else
        LW_TRY(download_any(file, path, job, &pool, &url, &digest, err));
    json_t *entry = lw_json_add(json_object_get(result->json, "files"),
                                json_pack("{ss ss sb}", "set", set->name, "sha256", digest.text,
                                          "verified", file->sha256 != NULL),
                                &result->failed);
    lw_json_set(entry, "path", lw_json_string(path), &result->failed);
    lw_json_set(entry, "url", lw_json_string(url), &result->failed);
    if (!file->sha256)
        lw_result_note(result,
                       "no checksum of %s is known, so it is not verified; its SHA-256 is %s",
                       file->path, digest.text);
    return LW_OK;
}

static bool is_chosen(const lw_published_set *set, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (strcasecmp(names[i], set->name) == 0 || strcasecmp(names[i], "all") == 0) return true;
    return false;
}

static lw_status fetch_sets(const char *const *names, int count, const char *folder, lw_job *job,
                            lw_result *result, lw_error *err) {
    const char *mirror = ((const settings *)job->settings)->mirror;
    if (mirror && strncasecmp(mirror, "http://", 7) != 0 && strncasecmp(mirror, "https://", 8) != 0)
        return lw_fail(err, LW_ERR_ARGUMENT, "--mirror must begin with http:// or https://");
    for (int i = 0; i < count; i++) {
        const lw_published_set *set = lw_published_sets;
        while (set->name && !is_chosen(set, &names[i], 1)) set++;
        if (!set->name)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "there is no data set '%.100s'; 'data list' names them", names[i]);
    }
    lw_result_set(result, "files", json_array());
    for (const lw_published_set *set = lw_published_sets; set->name; set++)
        for (const lw_published_file *file = set->files; file->path && is_chosen(set, names, count);
             file++)
            LW_TRY(fetch_file(set, file, folder, job, result, err));
    return LW_OK;
}

static void list_sets(lw_data_folder *folder, lw_result *result) {
    json_t *sets = lw_result_set(result, "sets", json_array());
    for (const lw_published_set *set = lw_published_sets; set->name; set++) {
        bool present = true;
        for (const lw_published_file *file = set->files; file->path; file++)
            present &= lw_data_find(folder, file->path) != NULL;
        lw_json_add(sets,
                    json_pack("{ss ss sb sb}", "name", set->name, "title", set->title, "present",
                              present, "has_checksum", set->files->sha256 != NULL),
                    &result->failed);
    }
    result->failed |= folder->pool.failed;
}

/* Without `names` it lists. */
static lw_status run(const char *const *names, int count, const lw_options *options,
                     lw_result **result, lw_error *err) {
    lw_job job;
    settings given;
    *result = NULL;
    LW_TRY(lw_job_begin(&job, options, names ? lw_fetch_table : lw_data_list_table, &given, err));
    __attribute__((cleanup(lw_data_close))) lw_data_folder folder = {given.data};
    if (!folder.path || !*folder.path) folder.path = lw_data_default_folder(&folder.pool);
    lw_status status =
        folder.path ? lw_result_create("data_sets", &job, result, err) : lw_fail_memory(err);
    if (status == LW_OK) lw_result_set(*result, "folder", lw_json_string(folder.path));
    if (status == LW_OK && !names) list_sets(&folder, *result);
    if (status == LW_OK && names)
        status = fetch_sets(names, count, folder.path, &job, *result, err);
    lw_job_end(&job);
    return lw_result_finish(result, status, err);
}

lw_status lw_data_fetch(const char *const *names, int count, const lw_options *options,
                        lw_result **result, lw_error *err) {
    return run(names, count, options, result, err);
}

lw_status lw_data_list(const lw_options *options, lw_result **result, lw_error *err) {
    return run(NULL, 0, options, result, err);
}
