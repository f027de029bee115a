#include "io/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/text.h"

/* Beside the target, since a rename cannot cross file systems. */
static lw_status open_temporary(lw_output *output, lw_error *err) {
    for (int attempt = 0; !output->stream; attempt++) {
        lw_text name = {0};
        lw_text_format(&name, "%s.%ld-%d.tmp", output->target, (long)getpid(), attempt);
        if (name.failed) return lw_fail_memory(err);
        free(output->temporary);
        output->temporary = name.data;
        output->stream = fopen(name.data, "wbxe");
        if (!output->stream && errno != EEXIST)
            return lw_fail_system(err, output->path, "write the file");
    }
    return LW_OK;
}

lw_status lw_output_open(lw_output *output, const char *path, lw_error *err) {
    *output = (lw_output){.path = path};
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (exists && !S_ISREG(about.st_mode)) {
        output->stream = fopen(path, "wbe");
        return output->stream ? LW_OK : lw_fail_system(err, path, "write the file");
    }
    output->target = exists ? realpath(path, NULL) : strdup(path);
    lw_status status =
        output->target ? open_temporary(output, err) : lw_fail_system(err, path, "write the file");
    if (status != LW_OK) return lw_output_close(output, status, err);
    if (exists) fchmod(fileno(output->stream), about.st_mode & 0777);
    return LW_OK;
}

lw_status lw_output_close(lw_output *output, lw_status status, lw_error *err) {
    FILE *stream = output->stream;
    if (stream) {
        if (status == LW_OK && (fflush(stream) != 0 || ferror(stream) ||
                                (output->temporary && fsync(fileno(stream)) != 0)))
            status = lw_fail_system(err, output->path, "write the file");
        if (fclose(stream) != 0 && status == LW_OK)
            status = lw_fail_system(err, output->path, "write the file");
        if (output->temporary && status == LW_OK && rename(output->temporary, output->target) != 0)
            status = lw_fail_system(err, output->path, "replace the file");
        if (output->temporary && status != LW_OK) unlink(output->temporary);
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
    lw_output_close(&output, LW_ERR_CANCELLED, NULL);
    return LW_OK;
}
