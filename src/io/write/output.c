#include "io/write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

enum { MOST_WRITERS = 10000 }; /* of one path at once */

static bool is_named(int descriptor, const char *name) {
    struct stat held, named;
    return fstat(descriptor, &held) == 0 && lstat(name, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* A writer locks its temporary file, so one that is not locked was left by a killed process. */
static void remove_abandoned(const char *name) {
    int descriptor = open(name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && is_named(descriptor, name)) unlink(name);
    close(descriptor);
}

/* Fails with EEXIST if another writer has the name, or took the file for abandoned before it was
 * locked. A file system without locks is no failure: nothing is removed there. */
static FILE *create_locked(const char *name) {
    FILE *stream = fopen(name, "wbxe");
    if (!stream) return NULL;
    bool taken = flock(fileno(stream), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!taken && is_named(fileno(stream), name)) return stream;
    fclose(stream);
    errno = EEXIST;
    return NULL;
}

/* Beside the target, since a rename cannot cross file systems. */
static lw_status open_temporary(lw_output *output, lw_error *err) {
    for (int attempt = 0; attempt < MOST_WRITERS; attempt++) {
        lw_text name = {0};
        lw_text_format(&name, "%s.lw%d.tmp", output->target, attempt);
        if (name.failed) return lw_fail_memory(err);
        free(output->temporary);
        output->temporary = name.data;
        remove_abandoned(name.data);
        output->stream = create_locked(name.data);
        if (output->stream) return LW_OK;
        if (errno != EEXIST) break;
    }
    return lw_fail_system(err, output->path, "write the file");
}

lw_status lw_output_open(lw_output *output, const char *path, lw_error *err) {
    *output = (lw_output){.path = path};
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (exists && !S_ISREG(about.st_mode)) {
        output->stream = fopen(path, "wbe");
        return output->stream ? LW_OK : lw_fail_system(err, path, "write the file");
    }
    /* A rename would replace even a file that its owner has protected. */
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return lw_fail_system(err, path, "write the file");
    output->target = exists ? realpath(path, NULL) : strdup(path);
    lw_status status =
        output->target ? open_temporary(output, err) : lw_fail_system(err, path, "write the file");
    if (status != LW_OK) return lw_output_close(output, status, err);
    if (exists) fchmod(fileno(output->stream), about.st_mode & 0777);
    return LW_OK;
}

/* Renames or removes the temporary file while it is still open, and so locked. */
static lw_status rename_or_remove(const lw_output *output, lw_status status, lw_error *err) {
    int descriptor = fileno(output->stream);
    if (status == LW_OK && fsync(descriptor) != 0)
        status = lw_fail_system(err, output->path, "write the file");
    if (!is_named(descriptor, output->temporary))
        return status != LW_OK
                   ? status
                   : lw_fail_in(err, LW_ERR_IO, output->path,
                                "another program removed the file while it was being written");
    if (status == LW_OK && rename(output->temporary, output->target) != 0)
        status = lw_fail_system(err, output->path, "replace the file");
    if (status != LW_OK) unlink(output->temporary);
    return status;
}

lw_status lw_output_close(lw_output *output, lw_status status, lw_error *err) {
    FILE *stream = output->stream;
    if (stream) {
        if (status == LW_OK && (fflush(stream) != 0 || ferror(stream)))
            status = lw_fail_system(err, output->path, "write the file");
        if (output->temporary) status = rename_or_remove(output, status, err);
        fclose(stream);
    }
    free(output->target);
    free(output->temporary);
    *output = (lw_output){0};
    return status;
}

lw_status lw_output_write(const char *path, const void *data, int64_t size, lw_error *err) {
    lw_output output;
    LW_TRY(lw_output_open(&output, path, err));
    fwrite(data, 1, size, output.stream);
    return lw_output_close(&output, LW_OK, err);
}

lw_status lw_output_check(const char *path, lw_error *err) {
    struct stat about;
    if (stat(path, &about) == 0 && S_ISFIFO(about.st_mode)) return LW_OK;
    lw_output output;
    LW_TRY(lw_output_open(&output, path, err));
    bool full = output.temporary && write(fileno(output.stream), "", 1) < 0;
    lw_status status = full ? lw_fail_system(err, path, "write the file") : LW_OK;
    lw_output_close(&output, LW_ERR_CANCELLED, NULL);
    return status;
}
