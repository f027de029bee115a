#include "experiments/data/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

enum { DIGITS = 64 };

typedef struct {
    const char *name;
    pid_t id;
    int output, messages; /* its standard output and error */
} child;

/* `input` is the file for its standard input. */
static lw_status start(const char *const *arguments, const char *input, child *c, lw_error *err) {
    int output[2] = {-1, -1}, messages[2] = {-1, -1};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) return lw_fail_memory(err);
    int code = pipe2(output, O_CLOEXEC) || pipe2(messages, O_CLOEXEC) ? errno : 0;
    if (!code) code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input, O_RDONLY, 0);
    if (!code) code = posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    if (!code) code = posix_spawn_file_actions_adddup2(&actions, messages[1], STDERR_FILENO);
    if (!code)
        code = posix_spawnp(&c->id, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    *c = (child){arguments[0], c->id, output[0], messages[0]};
    const int unused[] = {output[1], messages[1], code ? output[0] : -1, code ? messages[0] : -1};
    for (int i = 0; i < LW_COUNT(unused); i++)
        if (unused[i] >= 0) close(unused[i]);
    if (!code) return LW_OK;
    return lw_fail(err, LW_ERR_IO, "cannot run the program %s: %s%s", c->name, strerror(code),
                   code == ENOENT ? "; install it" : "");
}

/* Waits for the program, or stops it if `status` is a failure, which is then returned. */
static lw_status finish(const child *c, const char *subject, lw_status status, lw_error *err) {
    char message[200] = "";
    int outcome = 0;
    if (status != LW_OK) kill(c->id, SIGTERM);
    close(c->output);
    while (waitpid(c->id, &outcome, 0) < 0 && errno == EINTR) continue;
    if (read(c->messages, message, sizeof message - 1) > 0) message[strcspn(message, "\n")] = '\0';
    close(c->messages);
    if (status != LW_OK || outcome == 0) return status;
    return lw_fail_in(err, LW_ERR_IO, subject, "%s",
                      *message ? message : "the transfer was stopped");
}

static lw_status copy(const child *c, const char *url, int64_t limit, FILE *out, lw_job *job,
                      lw_error *err) {
    char block[1 << 16];
    for (int64_t total = 0, count = 0;; count = 0) {
        bool ready = poll(&(struct pollfd){c->output, POLLIN}, 1, 100) > 0;
        if (ready) count = read(c->output, block, sizeof block);
        if (!lw_job_advance(job, LW_MIN(LW_MAX(0, count), job->total - LW_MIN(total, job->total))))
            return lw_fail_cancelled(err);
        if (ready && count == 0) return LW_OK;
        if (count < 0 && errno != EINTR) return lw_fail_system(err, url, "read the download");
        if (count <= 0) continue;
        if ((total += count) > limit)
            return lw_fail_in(err, LW_ERR_DATA, url,
                              "this is larger than the data set, which has at most %lld bytes",
                              (long long)limit);
        if (fwrite(block, 1, count, out) != (size_t)count)
            return lw_fail_system(err, url, "store the download");
    }
}

lw_status lw_download(const char *url, int64_t limit, FILE *out, lw_job *job, lw_error *err) {
    const char *const arguments[] = {"curl",
                                     "--disable",
                                     "--fail",
                                     "--silent",
                                     "--show-error",
                                     "--location",
                                     "--globoff",
                                     "--proto",
                                     "=http,https",
                                     "--connect-timeout",
                                     "30",
                                     "--speed-limit",
                                     "1",
                                     "--speed-time",
                                     "60",
                                     "--url",
                                     url,
                                     NULL};
    child curl = {0};
    LW_TRY(start(arguments, "/dev/null", &curl, err));
    return finish(&curl, url, copy(&curl, url, limit, out, job, err), err);
}

lw_status lw_sha256(const char *path, lw_phrase *digest, lw_error *err) {
    child summer = {0};
    if (access(path, R_OK) != 0) return lw_fail_system(err, path, "read the file");
    LW_TRY(start((const char *const[]){"sha256sum", NULL}, path, &summer, err));
    *digest = (lw_phrase){""};
    while (read(summer.output, digest->text, sizeof digest->text - 1) < 0 && errno == EINTR)
        continue;
    digest->text[DIGITS] = '\0';
    return finish(&summer, path, LW_OK, err);
}
