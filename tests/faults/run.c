#include "tests/faults/run.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/command.h"
#include "tests/faults/heap.h"

size_t __sanitizer_get_current_allocated_bytes(void);
int __lsan_do_recoverable_leak_check(void);
int __real_main(int count, const char **words);
lw_status __real_cli_parse(int count, const char **words, cli_call *call, lw_error *err);
void __real_cli_call_free(cli_call *call);

double clock_tick;
static _Atomic int64_t ticks;
static lw_error *programs_error, last_error;

/* The program's first and last calls show its lw_error, of which it prints only the words. */
lw_status __wrap_cli_parse(int count, const char **words, cli_call *call, lw_error *err) {
    programs_error = err;
    return __real_cli_parse(count, words, call, err);
}

void __wrap_cli_call_free(cli_call *call) {
    last_error = *programs_error;
    __real_cli_call_free(call);
}

/* These three make runs quick and alike. */
double __wrap_omp_get_wtime(void) {
    return clock_tick * (double)ticks++;
}

double __wrap_lw_memory_available(void) {
    return 4e9;
}

int __wrap_fsync(__attribute__((unused)) int descriptor) {
    return 0;
}

uint64_t hash_of_file(const char *path) {
    static unsigned char block[1 << 16];
    uLong sum = 0;
    int file = open(path, O_RDONLY);
    if (file < 0) return 0;
    for (ssize_t size; (size = read(file, block, sizeof block)) > 0;) sum = crc32(sum, block, size);
    close(file);
    return sum + 1;
}

/* A word out/NAME, where NAME exists, finds it there as an earlier run left it. */
static void lay_out_files(const char **words) {
    for (; *words; words++)
        if (strncmp(*words, "out/", 4) == 0 && link(*words + 4, *words) != 0) continue;
}

static void collect_files(bool keep, outcome *result) {
    DIR *folder = opendir("out");
    if (!folder) abort();
    result->file_count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.') continue;
        if (result->file_count == MOST_FILES) abort();
        written *file = &result->files[result->file_count++];
        char path[sizeof file->name + 4];
        snprintf(file->name, sizeof file->name, "%s", entry->d_name);
        snprintf(path, sizeof path, "out/%s", entry->d_name);
        file->hash = hash_of_file(path);
        if (keep) rename(path, file->name);
        unlink(path);
    }
    closedir(folder);
}

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < 16; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static FILE *capture(char *text, size_t size) {
    FILE *stream = fmemopen(text, size, "w");
    if (!stream) abort();
    setbuf(stream, NULL);
    *text = '\0';
    return stream;
}

static int call(const char **words) {
    int count = 0;
    while (words[count]) count++;
    if (count != 2 || strcmp(words[1], "binding") != 0) return __real_main(count, words);
    if (call_as_binding(&last_error) == LW_OK) return EXIT_SUCCESS;
    fputs(last_error.cause, stderr);
    return EXIT_FAILURE;
}

void run_command(const char **words, void (*start)(void), bool keep, outcome *result) {
    FILE *real_output = stdout, *real_errors = stderr;
    lay_out_files(words);
    stdout = capture(result->printed, sizeof result->printed);
    stderr = capture(result->complaint, sizeof result->complaint);
    size_t held = __sanitizer_get_current_allocated_bytes();
    int descriptors = open_descriptors();
    ticks = 0;
    start();
    result->exit_status = call(words);
    heap_rest();
    result->err = last_error;
    /* The search for leaks is slow, so it runs only on suspicion. libzip 1.7 loses some bytes of
     * its own when it cannot start to inflate. */
    result->leaked = open_descriptors() != descriptors ||
                     (__sanitizer_get_current_allocated_bytes() > held && start != heap_rest &&
                      !heap_failed_in("/libzip.") && __lsan_do_recoverable_leak_check());
    fclose(stdout);
    fclose(stderr);
    stdout = real_output;
    stderr = real_errors;
    collect_files(keep, result);
}
